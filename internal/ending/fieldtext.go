package ending

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// A response's format is not known, but the answer is in it as strings. A field text is all the strings at one path of
// its JSON, joined. One field text is then the answer, and shows whether the page has rendered all that it was sent.

// hiddenMarkup matches the parts of Markdown and HTML that are not displayed.
var hiddenMarkup = pattern(`(?-im)\]\([^)\s]*( "[^"]*")?\)|!\[[^\]]*\]\([^)]*\)|<!--(?s:.*?)-->|</?[a-z][a-z0-9-]*( [^<>]*)?>|&#?\w+;|` +
	`(?m:^\[[^\]]+\]: .*$)|\x{e200}[^\x{e201}]*\x{e201}|【[^】]*】`)

// normalize keeps letters and digits, in lower case, as the page script of that name does.
func normalize(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

type fieldText struct {
	text string
	// starts has the offset in text of each string that it was joined from.
	starts []int
	// isID says that it is one long run of letters and digits, which begins as a short answer does only by chance.
	isID bool
}

// endsWithStrings reports whether its last strings are exactly text.
func (f fieldText) endsWithStrings(text string) bool {
	_, isStart := slices.BinarySearch(f.starts, len(f.text)-len(text))
	return isStart && text != "" && strings.HasSuffix(f.text, text)
}

var identifier = pattern(`\A[\w-]{12,}\z`)

// fieldTextsOf returns each field text of a body, normalized, with and without its markup.
func fieldTextsOf(data []byte) (fieldTexts []fieldText) {
	for _, pieces := range stringsOf(data) {
		var text strings.Builder
		starts, source := make([]int, len(pieces)), strings.Join(pieces, "")
		for i, piece := range pieces {
			starts[i] = text.Len()
			text.WriteString(normalize(piece))
		}
		fieldTexts = append(fieldTexts, fieldText{text.String(), starts, identifier().MatchString(pieces[0]) && strings.ContainsAny(pieces[0], "0123456789")})
		if shown := hiddenMarkup().ReplaceAllString(source, ""); shown != source {
			fieldTexts = append(fieldTexts, fieldText{text: normalize(shown)})
		}
	}
	slices.SortStableFunc(fieldTexts, func(a, b fieldText) int { return strings.Compare(a.text, b.text) })
	return fieldTexts
}

// stringsOf returns the strings of a body by their path.
func stringsOf(data []byte) map[string][]string {
	texts := map[string][]string{}
	add := func(place, text string) { texts[place] = append(texts[place], text) }
	if !addJSON(data, "", add) || len(texts) == 0 {
		framed := false
		for line := range bytes.Lines(data) {
			payload, isEvent := bytes.CutPrefix(line, []byte("data:"))
			// Some protocols put a number or a tag before each value.
			start := bytes.IndexAny(payload[:min(len(payload), 12)], `{["`)
			switch {
			case start >= 0 && addJSON(payload[start:], strings.TrimSpace(string(payload[:start])), add):
				framed = true
			case isEvent && !bytes.Contains(payload, []byte("[DONE]")):
				framed = true
				add("data", string(payload))
			}
		}
		if !framed || !bytes.ContainsAny(data[:min(len(data), 12)], `{[":`) {
			add("text", string(data))
		}
	}
	return texts
}

func addJSON(data []byte, place string, add func(place, text string)) bool {
	var value any
	if json.Unmarshal(data, &value) != nil {
		return false
	}
	addValue(value, strings.TrimRight(place, "0123456789"), add)
	return true
}

func addValue(value any, place string, add func(place, text string)) {
	switch v := value.(type) {
	case string:
		add(place, v)
		if len(v) > 2 && (v[0] == '[' || v[0] == '{') {
			addJSON([]byte(v), place+"/json", add)
		}
	case []any:
		for _, item := range v {
			addValue(item, place+"/", add)
		}
	case map[string]any:
		// Thinking and answer often share a field and differ by a type beside it.
		kind, _ := v["type"].(string)
		for key, item := range v {
			addValue(item, place+"/"+kind+":"+key, add)
		}
	}
}

// progress says how much of a body the page has rendered.
type progress int

const (
	unrelated progress = iota
	related            // the text came from it
	behind             // and it has more than the page has rendered
	caughtUp           // and the page has rendered its end
)

// compare returns the page's progress. It also reports whether the page is behind by whole words of a field text that
// has only the answer. Other field texts mix it with titles, or repeat it in each event.
func compare(fieldTexts []fieldText, seen Page) (best progress, unrenderedProse bool) {
	const probe, least, fewWords = 32, 8, 12
	missing := 0
	head, tail, piece := firstRunes(seen.Head, probe), lastRunes(seen.Tail, probe), lastRunes(seen.LastPiece, probe)
	short := len(tail) < 2*least && seen.Chars < 4*least
	for _, field := range fieldTexts {
		text, verdict, left := field.text, unrelated, 0
		begins := strings.HasPrefix(text, head) && (!field.isID || len(head) >= least)
		switch {
		case head == "":
		case short && begins && strings.HasPrefix(text, tail):
			verdict, left = behind, len(text)-len(tail)
		case short && field.endsWithStrings(tail):
			verdict = caughtUp
		case short && !begins:
			// A few letters are in any text, so they must be where it starts, or all of its last strings.
			if len(head) >= least && strings.Contains(text, head) {
				verdict = related
			}
		default:
			if strings.Contains(text, head) && (len(head) >= least || begins) {
				verdict = related
			}
			for _, end := range []string{tail, piece} {
				if at := strings.LastIndex(text, end); at >= 0 && len(end) >= least {
					verdict, left = behind, len(text)-at-len(end)
					break
				}
			}
		}
		switch {
		case verdict == behind && left == 0:
			verdict = caughtUp
		case verdict == behind && !seen.EndsInProse:
			verdict = related // a formula or a citation is drawn unlike its source
		}
		if verdict > best || verdict == best && left < missing {
			best, missing = verdict, left
			unrenderedProse = verdict == behind && left >= fewWords && strings.LastIndex(text, head) == 0
		}
	}
	return best, unrenderedProse
}

func firstRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(n, len(runes))])
}

func lastRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[max(0, len(runes)-n):])
}

// hadArrived reports whether a stream had brought the end of the page's text by a time. A few letters are in any text.
func hadArrived(p Page, streams []traffic.Stream, by time.Time) bool {
	const probe, least = 32, 12
	end := lastRunes(p.Tail, probe)
	return len(end) >= least && slices.ContainsFunc(streams, func(f traffic.Stream) bool {
		return slices.ContainsFunc(fieldTextsOf(f.DataBy(by)), func(field fieldText) bool { return strings.Contains(field.text, end) })
	})
}
