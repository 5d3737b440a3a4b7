package adapter

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
)

// codePatience is for a page that draws its code blocks later than the text after them.
const codePatience = 8 * time.Second

var shownCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<pre><code[^>]*>([^<]*)</code></pre>`) })

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// lacksCode reports whether the page shows a code block that, in the stream, goes on.
func lacksCode(shown string, feeds []browser.Feed) bool {
	blocks := shownCode().FindAllStringSubmatch(shown, -1)
	if blocks == nil {
		return false
	}
	var sources []string
	for _, f := range feeds {
		for _, text := range textsOf(f.Data) {
			if strings.Contains(text.String(), "```") {
				sources = append(sources, withoutSpaces(text.String()))
			}
		}
	}
	return slices.ContainsFunc(blocks, func(block []string) bool { return stopsShort(withoutSpaces(html.UnescapeString(block[1])), sources) })
}

// stopsShort reports whether code stands at the start of a fenced block, and nowhere at the end of one.
func stopsShort(code string, sources []string) bool {
	const longestLanguage = 20
	begins := false
	for _, source := range sources {
		if strings.Contains(source, code+"```") || strings.HasSuffix(source, code) {
			return false
		}
		for i, block := range strings.Split(source, "```") {
			at := strings.Index(block[:min(len(block), longestLanguage+len(code))], code)
			begins = begins || i%2 == 1 && at >= 0
		}
	}
	return begins
}
