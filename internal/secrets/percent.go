package secrets

import (
	"net/url"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

var (
	escapes   = lazy.Regexp(`(%[0-9A-Fa-f]{2})+`)
	hexDigits = setOf(digits + "abcdefABCDEF")
)

func percentDecoded(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(run string) string {
		decoded, _ := url.PathUnescape(run)
		return decoded
	})
}

// encodedText maps offsets in a percent-decoded text back to the text as it was written.
type encodedText struct {
	text        string
	at, decoded int
}

// offsetOf goes on from its last answer, so rising offsets cost one pass in all.
func (e *encodedText) offsetOf(decoded int) int {
	if decoded < e.decoded {
		e.at, e.decoded = 0, 0
	}
	for ; e.decoded < decoded; e.decoded++ {
		if rest := e.text[e.at:]; len(rest) > 2 && rest[0] == '%' && hexDigits[rest[1]] && hexDigits[rest[2]] {
			e.at += 2
		}
		e.at++
	}
	return e.at
}
