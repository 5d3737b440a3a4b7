package debug

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/screening"
)

// dialect is a language with its browser library.
type dialect struct {
	extension string
	// quote gives a string literal on one line, which is also safe in a line comment.
	quote func(string) string
	// member converts a capitalised identifier to a member's name.
	member func(string) string
	// call gives the library's call that finds a hop's element in that way, or "" if there is none.
	call  func(role string, hop analyze.Hop, way analyze.Way) string
	write func(pageObject) string
}

var dialects = map[string]dialect{"go": rodDialect, "typescript": playwrightDialect}

// pageObject is the model that a dialect writes as code. Its text from the page passes screening unchanged.
type pageObject struct {
	name, address string
	members       []member
}

type member struct {
	name, comment string
	steps         []memberStep
	byPosition    bool
}

type memberStep struct{ call, opens string }

// modeller builds a page object only from text that screening would not change, as a changed locator would find
// nothing.
type modeller struct {
	dialect
	screen   *screening.Screen
	findings []screening.Finding
	taken    map[string]bool
}

func (m *modeller) passes(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		screened := m.screen.Text(text)
		for _, f := range screened.Findings {
			// A flagged text is left out of the page object, even if the screen would keep it.
			f.Action = screening.Removed
			m.findings = append(m.findings, f)
		}
		return !screened.Passed
	})
}

func (m *modeller) model(name, title, address string, controls []analyze.Control) pageObject {
	if name == "" {
		if name = identifier(strings.TrimSuffix(m.wordsOf(title), "Page"), "Page"); name == "Page" || !m.passes(name) {
			name = "WebPage"
		}
	}
	if !m.passes(address, m.quote(address)) {
		parsed, err := url.Parse(address)
		if address = "about:blank"; err == nil && m.passes(parsed.Host) {
			address = parsed.Scheme + "://" + parsed.Host + "/"
		}
	}
	object := pageObject{name: name, address: m.quote(address)}
	for _, control := range controls {
		if next, reached := m.locate(control); reached {
			next.name, next.comment = m.nameFor(control), m.commentFor(control, next.byPosition)
			object.members = append(object.members, next)
		}
	}
	return object
}

// locate takes, for each hop, the first way that the library supports and that passes screening.
func (m *modeller) locate(control analyze.Control) (found member, reached bool) {
	for _, hop := range control.Hops {
		i := slices.IndexFunc(hop.Ways, func(way analyze.Way) bool {
			call := m.call(control.Role, hop, way)
			return call != "" && m.passes(way.Selector, way.Text, call)
		})
		if i < 0 {
			return found, false
		}
		found.steps = append(found.steps, memberStep{m.call(control.Role, hop, hop.Ways[i]), hop.Opens})
		found.byPosition = found.byPosition || hop.Ways[i].By == "place"
	}
	return found, true
}

// nameFor gives a name that contains the role, and so is never a keyword or one of the object's own.
func (m *modeller) nameFor(control analyze.Control) string {
	role := capitalised(control.Role)
	base := m.member(identifier(cmp.Or(m.wordsOf(control.Name), m.wordsOf(control.Hint)), role))
	if !m.passes(base) {
		base = m.member(role)
	}
	name := base
	for n := 2; m.taken[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	m.taken[name] = true
	return name
}

func (m *modeller) commentFor(control analyze.Control, byPosition bool) string {
	comment := "the " + control.Role
	if label := m.quote(control.Name); control.Name != "" && m.passes(control.Name, label) {
		comment += " " + label
	}
	if byPosition {
		comment += ", by its position"
	}
	return comment
}

// wordsOf joins a text's first words, keeping only the letters that both languages allow in an identifier.
func (m *modeller) wordsOf(text string) (joined string) {
	const maxWords, longestWord = 5, 20
	if !m.passes(text) {
		return ""
	}
	words := strings.FieldsFunc(text, func(r rune) bool {
		isLetter := r <= 0xFFFF && unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lo) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
		return !isLetter && (r < '0' || r > '9')
	})
	for _, word := range words[:min(len(words), maxWords)] {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		letters := []rune(word)
		joined += capitalised(string(letters[:min(len(letters), longestWord)]))
	}
	return joined
}

// identifier puts the kind last, unless the words cannot begin an exported name.
func identifier(words, kind string) string {
	if first, _ := utf8.DecodeRuneInString(words); !unicode.IsUpper(first) {
		return kind + words
	}
	return strings.TrimSuffix(words, kind) + kind
}

func capitalised(word string) string { return withFirst(unicode.ToUpper, word) }

func withFirst(change func(rune) rune, word string) string {
	first, size := utf8.DecodeRuneInString(word)
	if size == 0 {
		return ""
	}
	return string(change(first)) + word[size:]
}
