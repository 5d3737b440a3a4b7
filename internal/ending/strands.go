package ending

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A response's format is not known, but the answer is in it as strings. A strand is all the
// strings at one place in its JSON, joined; one strand is then the answer, and shows whether the
// page has yet drawn all that it was sent.

// undrawn matches what Markdown and HTML hold but do not show.
var undrawn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\]\([^)\s]*( "[^"]*")?\)|!\[[^\]]*\]\([^)]*\)|<!--(?s:.*?)-->|</?[a-z][a-z0-9-]*( [^<>]*)?>|&#?\w+;|` +
		`(?m:^\[[^\]]+\]: .*$)|\x{e200}[^\x{e201}]*\x{e201}|【[^】]*】`)
})

// skeleton keeps letters and digits, in lower case, as the page script of that name does.
func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// strandsOf returns the skeleton of each strand in a body, with and without its markup.
func strandsOf(data []byte) []string {
	var strands []string
	for _, text := range textsOf(data) {
		strands = append(strands, skeleton(text.String()), skeleton(undrawn().ReplaceAllString(text.String(), "")))
	}
	slices.Sort(strands)
	return slices.Compact(strands)
}

func textsOf(data []byte) map[string]*strings.Builder {
	texts := map[string]*strings.Builder{}
	add := func(place, text string) {
		if texts[place] == nil {
			texts[place] = &strings.Builder{}
		}
		texts[place].WriteString(text)
	}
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

// progress says how a page's text stands to a body.
type progress int

const (
	unrelated progress = iota
	related            // the text came from it
	behind             // and it holds more than the page has drawn
	caughtUp           // and the page has drawn its end
)

// compare also reports whether the page is behind by whole words of a strand that holds the answer
// and nothing else. Other strands mix it with titles, or repeat it in each event.
func compare(strands []string, seen Page) (best progress, undrawnProse bool) {
	const probe, least, fewWords = 32, 8, 12
	missing := 0
	head, tail, piece := firstRunes(seen.Head, probe), lastRunes(seen.Tail, probe), lastRunes(seen.LastPiece, probe)
	short := len(tail) < 2*least && seen.Chars < 4*least
	for _, strand := range strands {
		verdict, left := unrelated, 0
		switch {
		case head == "":
		case short && !strings.HasPrefix(strand, head):
			// A few letters are in any text, so they must be where it starts, or all of its end.
			if len(head) >= least && strings.Contains(strand, head) {
				verdict = related
			}
		case short && strings.HasPrefix(strand, tail):
			verdict, left = behind, len(strand)-len(tail)
		default:
			if strings.Contains(strand, head) && (len(head) >= least || strings.HasPrefix(strand, head)) {
				verdict = related
			}
			for _, end := range []string{tail, piece} {
				if at := strings.LastIndex(strand, end); at >= 0 && len(end) >= least {
					verdict, left = behind, len(strand)-at-len(end)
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
			undrawnProse = verdict == behind && left >= fewWords && strings.LastIndex(strand, head) == 0
		}
	}
	return best, undrawnProse
}

func firstRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(n, len(runes))])
}

func lastRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[max(0, len(runes)-n):])
}
