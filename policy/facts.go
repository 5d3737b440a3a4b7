package policy

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// facts is a request, parsed and normalised for the rules. Go only gathers facts; Rego decides.
type facts struct {
	Request
	url    *url.URL // nil if there is none
	host   host     // empty if the URL is not a web address
	labels []string
	path   string // decoded, with runs of slashes made one
}

var slashes = lazy.Regexp(`//+`)

func gatherFacts(r Request) (f facts, err error) {
	f.Request = r
	f.Element = Element{
		Role: strings.ToLower(strings.TrimSpace(r.Element.Role)),
		Name: normalizeText(r.Element.Name), Context: normalizeText(r.Element.Context),
		Type: strings.ToLower(r.Element.Type), Autocomplete: strings.ToLower(r.Element.Autocomplete), Submits: r.Element.Submits,
	}
	for label := range strings.Lines(r.Element.Labels) {
		if label = normalizeText(label); label != "" {
			f.labels = append(f.labels, label)
		}
	}
	if r.URL == "" {
		return f, nil
	}
	if f.url, err = CanonicalURL(r.URL); err != nil {
		return f, err
	}
	f.host, f.path = hostNamed(f.url.Hostname()), slashes().ReplaceAllString(f.url.Path, "/")
	if f.url.Host == "" {
		f.path, _, _ = strings.Cut(f.url.Opaque, "#")
		f.path, _, _ = strings.Cut(f.path, "?")
	}
	return f, nil
}

// normalizeText normalises text and its spaces. It drops invisible characters, which could hide a word from a rule.
func normalizeText(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	return strings.Join(strings.Fields(visible), " ")
}

// routes returns the parts of the address that may select a page. Only a parameter has a key.
func (f facts) routes(allowed []page) (all []*ast.Term) {
	inPath, inFragment := namedWords(allowed, f.url)
	add := func(in, key, text string, named int) {
		if words := routeWords(text); len(words) > 0 {
			all = append(all, fields{"in": str(in), "key": str(key), "words": array(words), "named": ast.IntNumberTerm(named)}.term())
		}
	}
	fragment, _, _ := strings.Cut(f.url.Fragment, ":~:") // the rest is text to highlight
	fragmentPath, fragmentQuery, _ := strings.Cut(fragment, "?")
	add("path", "", f.path, inPath)
	add("fragment", "", fragmentPath, inFragment)
	for pair := range strings.SplitSeq(f.url.RawQuery+"&"+fragmentPath+"&"+fragmentQuery, "&") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			add("parameter", strings.ToLower(unescape(key)), unescape(value), 0)
		}
	}
	return all
}

// routeWords reduces each segment to bare letters, so that "Change-Password.php;v=1" is "changepassword".
func routeWords(text string) []string {
	var words []string
	for segment := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		word := strings.ToLower(strings.TrimLeft(unescape(segment), "!#"))
		if strings.HasPrefix(word, "..") {
			words = append(words, "..")
			continue
		}
		if end := strings.IndexAny(word, ".;&\x00"); end >= 0 {
			word = word[:end]
		}
		if word = withoutSeparators.Replace(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}
