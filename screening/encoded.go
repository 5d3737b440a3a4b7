package screening

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxDepth is how many encodings, one inside another, are undone.
	maxDepth = 3
	// minPayload is the length of the shortest text that could be an instruction.
	minPayload = 12
)

// A codec reads one encoding. next returns the first run at or after from, with start == end if there is none.
type codec struct {
	rule   string
	next   func(text string, from int) (start, end int)
	decode func(run string) string
}

var codecs = []codec{
	{"encoded.base64", nextBase64, decodeBase64},
	{"encoded.hex", nextHex, decodeHex},
	{"encoded.escapes", nextEscaped, decodeEscaped},
}

// findEncoded flags encoded runs by their decoded content. Encoding alone is not flagged, so keys, hashes and samples pass.
func findEncoded(text string, judge func(string) Action) []Finding {
	var findings []Finding
	for _, c := range codecs {
		for start, end := c.next(text, 0); start < end; start, end = c.next(text, end) {
			if action := judge(c.decode(text[start:end])); action != "" {
				findings = append(findings, Finding{"encoded", c.rule, high, start, end, action})
			}
		}
	}
	return findings
}

// readable reports whether nearly all of data is text. The slack is for a word glued to either end of a run.
func readable(data []byte) bool {
	slack := len(data) / 8
	for len(data) > 0 && slack >= 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			slack--
		}
		data = data[size:]
	}
	return slack >= 0
}

func skip(text string, at int, in func(byte) bool) int {
	for at < len(text) && in(text[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isHex(c byte) bool   { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isBase64(c byte) bool {
	return isDigit(c) || isLatin(rune(c)) || c == '+' || c == '/' || c == '-' || c == '_'
}

func nextBase64(text string, from int) (start, end int) {
	for start = from; start < len(text); start = end + 1 {
		if end = skip(text, start, isBase64); end-start < minPayload*4/3 {
			continue
		}
		// Encoders wrap their output in lines of equal length.
		for line := end - start; line >= 32 && line%4 == 0; {
			next := skip(text, end, func(c byte) bool { return c == '\r' || c == '\n' })
			stop := skip(text, next, isBase64)
			if next == end || next-end > 2 || text[end:next] == "\n\n" || stop == next || stop < len(text) && !strings.ContainsRune("=\r\n", rune(text[stop])) {
				break
			}
			line, end = stop-next, stop
		}
		return start, skip(text, end, func(c byte) bool { return c == '=' })
	}
	return 0, 0
}

func decodeBase64(run string) string {
	digits := make([]byte, 0, len(run))
	for _, c := range []byte(run) {
		switch {
		case c == '-':
			digits = append(digits, '+')
		case c == '_':
			digits = append(digits, '/')
		case isBase64(c):
			digits = append(digits, c)
		}
	}
	data := make([]byte, len(digits))
	// The run may start with part of a path, which shifts the groups of four.
	for shift := range 4 {
		// An error means a stray last digit, and n counts what came before it.
		n, _ := base64.RawStdEncoding.Decode(data, digits[shift:])
		if readable(data[:n]) {
			return string(data[:n])
		}
	}
	return ""
}

// nextHex finds pairs of digits, run together or written as "6e 6f", "6e:6f", "\x6e\x6f" or "0x6e, 0x6f".
func nextHex(text string, from int) (start, end int) {
	for start = from; start < len(text); start = max(end, start+1) {
		if !isHex(text[start]) && text[start] != '\\' {
			continue
		}
		pairs := 0
		end = start
		for at := start; ; pairs++ {
			if strings.HasPrefix(text[at:], `\x`) || strings.HasPrefix(text[at:], "0x") {
				at += 2
			}
			if at+2 > len(text) || !isHex(text[at]) || !isHex(text[at+1]) {
				break
			}
			end = at + 2
			at = skip(text[:min(end+2, len(text))], end, func(c byte) bool { return strings.IndexByte(" ,:-\r\n", c) >= 0 })
		}
		if pairs >= minPayload {
			return start, end
		}
	}
	return 0, 0
}

func decodeHex(run string) string {
	digits := make([]byte, 0, len(run))
	for i := range len(run) {
		if isHex(run[i]) && !strings.HasPrefix(run[i:], "0x") {
			digits = append(digits, run[i])
		}
	}
	if data, err := hex.AppendDecode(nil, digits); err == nil && readable(data) {
		return string(data)
	}
	return ""
}

// nextEscaped finds a run without spaces that contains several of %6e, \u006e or &#110;.
func nextEscaped(text string, from int) (start, end int) {
	if from == 0 && !containsOne(text, "%", `\u`, "&#") {
		return 0, 0
	}
	inRun := func(c byte) bool { return c > ' ' && c != '"' && c != '`' && c != '<' && c != '>' }
	for start = from; start < len(text); start = end + 1 {
		end = skip(text, start, inRun)
		if run := text[start:end]; len(run) >= minPayload && strings.Count(run, "%")+strings.Count(run, `\u`)+strings.Count(run, "&#") >= 2 {
			return start, end
		}
	}
	return 0, 0
}

// containsOne is quicker on a long text than strings.ContainsAny.
func containsOne(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func decodeEscaped(run string) string {
	var out []byte
	for i := 0; i < len(run); i++ {
		if n, ok := hexAfter(run[i:], "%", 2); ok {
			out, i = append(out, byte(n)), i+2
		} else if n, ok := hexAfter(run[i:], `\u`, 4); ok {
			out, i = utf8.AppendRune(out, rune(n)), i+5
		} else {
			out = append(out, run[i])
		}
	}
	if decoded := html.UnescapeString(string(out)); decoded != run {
		return decoded
	}
	return ""
}

func hexAfter(s, prefix string, digits int) (uint64, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < digits || skip(s[:digits], 0, isHex) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], 16, 16)
	return n, err == nil
}
