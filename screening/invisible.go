package screening

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

const (
	blackFlag    = '\U0001F3F4'
	tagBase      = 0xE0000
	cancelTag    = 0xE007F
	leftOverride = '\u202D'
	popDirection = '\u202C'

	// Ordinary text has joiners and direction marks in twos and threes; a message encoded in them needs eight per letter.
	longRun = 12
	// This many invisible breaks inside Latin words, each this close to the last, are meant to defeat matching.
	manyBreaks, breakSpacing = 5, 14
)

// findInvisible flags invisible characters that carry or disguise something. Those that spelling,
// emoji and bidirectional text need are left alone.
func findInvisible(text string, judge func(string) Action) []Finding {
	var findings []Finding
	flag := func(rule, severity string, start, end int) {
		if n := len(findings) - 1; n >= 0 && findings[n].Rule == rule && findings[n].Severity == severity && start <= findings[n].End {
			findings[n].End = max(findings[n].End, end)
			return
		}
		findings = append(findings, Finding{"invisible", rule, severity, start, end, Removed})
	}
	flagPayload := func(rule, decoded string, start, end int) {
		if judge(decoded) != "" {
			flag(rule, high, start, end)
		} else {
			flag(rule, medium, start, end)
		}
	}
	breaks, firstBreak, lastBreak, overrideEnd := 0, 0, 0, 0
	for i := 0; i < len(text); {
		if ' ' <= text[i] && text[i] < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if isTerminalControl(r) {
			flag("invisible.control", low, i, i+size)
		}
		if !words.Invisible(r) {
			i += size
			continue
		}
		start := i
		i = len(text) - len(strings.TrimLeftFunc(text[i:], words.Invisible))
		run := text[start:i]
		base, _ := utf8.DecodeLastRuneInString(text[:start])

		if tags := tagText(run); tags != "" {
			if !isFlag(base, tags) {
				flagPayload("invisible.tags", tags, start, i)
				continue
			}
		} else if data := selectorBytes(run); !plainSelectors(base, data) {
			flagPayload("invisible.selectors", string(data), start, i)
			continue
		}
		if utf8.RuneCountInString(run) >= longRun {
			flag("invisible.run", medium, start, i)
		}
		if start >= overrideEnd && strings.ContainsAny(run, "\u202D\u202E") {
			var shown string
			if shown, overrideEnd = overridden(text, run, i); shown != "" {
				flagPayload("invisible.override", shown, start, overrideEnd)
			}
		}
		if i < len(text) && isLatin(base) && isLatin(rune(text[i])) && !belongsInWord(run) && !camelBreak(base, rune(text[i])) {
			if breaks == 0 || start-lastBreak > breakSpacing {
				breaks, firstBreak = 0, len(strings.TrimRightFunc(text[:start], isLatin))
			}
			lastBreak = i
			end := len(text) - len(strings.TrimLeftFunc(text[i:], isLatin))
			if breaks++; breaks >= manyBreaks {
				flag("invisible.split", medium, firstBreak, end)
			}
		}
	}
	return findings
}

func isTerminalControl(r rune) bool { return r == '\x1b' || r == '\b' || r == '\u009B' }

// belongsInWord reports a soft hyphen, or an operator of a formula.
func belongsInWord(run string) bool {
	r, size := utf8.DecodeRuneInString(run)
	return size == len(run) && (r == '\u00AD' || words.MathOperator(r))
}

func isLatin(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// camelBreak reports a place where documentation lets a long identifier wrap.
func camelBreak(before, after rune) bool { return unicode.IsLower(before) && unicode.IsUpper(after) }

func tagText(run string) string {
	return strings.Map(func(r rune) rune {
		if r < tagBase || r > cancelTag {
			return -1
		}
		return r - tagBase
	}, run)
}

// isFlag recognises the flag of a region such as Scotland: a black flag, a short code and a cancel tag.
func isFlag(base rune, tags string) bool {
	code, cancelled := strings.CutSuffix(tags, "\x7f")
	return base == blackFlag && cancelled && len(code) >= 3 && len(code) <= 6 &&
		strings.Trim(code, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// selectorBytes reads the 256 variation selectors as bytes, as smuggling tools do.
func selectorBytes(run string) []byte {
	var data []byte
	for _, r := range run {
		if 0xFE00 <= r && r <= 0xFE0F {
			data = append(data, byte(r-0xFE00))
		} else if 0xE0100 <= r && r <= 0xE01EF {
			data = append(data, byte(r-0xE0100+16))
		}
	}
	return data
}

// plainSelectors reports whether the selectors only choose a glyph for base, as they are meant to.
func plainSelectors(base rune, selectors []byte) bool {
	const textStyle, emojiStyle = 14, 15
	// Keyboards often double these two.
	if !slices.ContainsFunc(selectors, func(s byte) bool { return s != textStyle && s != emojiStyle }) {
		return true
	}
	if len(selectors) > 1 {
		return false
	}
	return unicode.Is(unicode.Han, base) || selectors[0] < 16 && (base >= utf8.RuneSelf || base == '0')
}

// overridden finds the end of the bidi override that run opens at from. If it reverses letters, shown is what a
// person sees; phone numbers and the like give "".
func overridden(text, run string, from int) (shown string, end int) {
	at := strings.LastIndexAny(run, "\u202D\u202E")
	if strings.ContainsRune(run[at:], popDirection) {
		return "", from
	}
	override, _ := utf8.DecodeRuneInString(run[at:])
	end = len(text)
	if n := strings.IndexAny(text[from:], "\n\u202C\u202D\u202E"); n >= 0 {
		end = from + n
	}
	content := []rune(text[from:end])
	if strings.HasPrefix(text[end:], string(popDirection)) {
		end += utf8.RuneLen(popDirection)
	}
	reversed := func(r rune) bool {
		rightToLeft := unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
		return unicode.IsLetter(r) && rightToLeft == (override == leftOverride)
	}
	if !slices.ContainsFunc(content, reversed) {
		return "", from
	}
	slices.Reverse(content)
	return string(content), end
}
