package screening

import (
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/screening/internal/markdown"
)

// Page is a page, or part of one, whose visibility was judged in a browser.
type Page struct {
	// HTML contains only what is visible. Maths is TeX inside an element with data-math="inline" or "block".
	// Markdown that the page shows unrendered is inside a pre with data-raw="true".
	HTML string
	// URL is the base for relative links.
	URL string
	// Hidden is the text that was left out of HTML.
	Hidden []Hidden
}

// Hidden is text that the page contains but a person does not see.
type Hidden struct {
	Text string
	// How is display, visibility, opacity, tiny, colour, offscreen, clipped, zero-size or aria.
	How string
	// Interface is set for what looks like ordinary hidden interface: a screen-reader label, a closed menu.
	Interface bool
}

// Page converts p to Markdown and screens it. Hidden text is judged and never returned.
func (s *Screen) Page(p Page) (Result, error) {
	text, err := markdown.Convert(p.HTML, p.URL)
	if err != nil {
		return Result{}, err
	}
	return s.result(text, s.screenHidden(p.Hidden)), nil
}

// screenHidden returns at most one finding for each hidden-text rule, however many pieces match it.
func (s *Screen) screenHidden(hidden []Hidden) []Finding {
	var flagged, concealed bool
	for _, h := range hidden {
		if len(h.Text) >= maxText || len(s.scan(h.Text, 0)) > 0 {
			flagged = true
		} else if h.concealed() {
			concealed = true
		}
	}
	var findings []Finding
	if flagged {
		findings = append(findings, Finding{Kind: "hidden_text", Rule: "hidden.flagged", Severity: high, Action: Removed})
	}
	if concealed {
		findings = append(findings, Finding{Kind: "hidden_text", Rule: "hidden.concealed", Severity: medium, Action: Removed})
	}
	return s.dropDisabled(findings)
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
