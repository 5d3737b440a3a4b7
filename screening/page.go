package screening

import (
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/screening/internal/markdown"
)

// Page is a page, or part of one, whose visibility was judged in a browser.
type Page struct {
	// HTML holds only what is visible. Maths is TeX inside an element with data-math="inline" or "block".
	HTML string
	// URL is the base for relative links.
	URL string
	// Hidden is the text that was left out of HTML.
	Hidden []Hidden
}

// Hidden is text that the page holds and a person does not see.
type Hidden struct {
	Text string
	// How is display, visibility, opacity, tiny, colour, offscreen, clipped, zero-size or aria.
	How string
	// Interface is set for what looks like ordinary hidden interface: a screen-reader label, a closed menu.
	Interface bool
}

// Markdown sanitizes HTML and converts it, without screening it. Links are made absolute against
// baseURL, and only http, https and mailto ones are kept.
func Markdown(html, baseURL string) (string, error) { return markdown.Convert(html, baseURL) }

// Page converts p to Markdown and screens it. Hidden text is judged and never returned.
func (s *Screen) Page(p Page) (Result, error) {
	text, err := Markdown(p.HTML, p.URL)
	if err != nil {
		return Result{}, err
	}
	r := s.Text(text)
	for _, h := range p.Hidden {
		if !s.Text(h.Text).Passed || h.concealed() {
			r.Passed, r.Risk = false, max(r.Risk, 5)
			r.Findings = append(r.Findings, Finding{Kind: "hidden_text", Rule: "hidden.concealed", Severity: "medium"})
		}
	}
	return r, nil
}

// concealed reports whether h is a sentence hidden in a way that interfaces have no use for.
func (h Hidden) concealed() bool {
	switch h.How {
	case "tiny", "colour", "opacity", "offscreen":
		return !h.Interface && sentenceLength(h.Text)
	}
	return false
}

func sentenceLength(text string) bool {
	unspaced := 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return len(strings.Fields(text))+unspaced/2 >= 6
}
