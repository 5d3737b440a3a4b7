// Package markdown turns untrusted HTML into Markdown that reads as a person would have typed it.
package markdown

import (
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
)

// Convert sanitizes source and converts it. Links are resolved against baseURL, which may be empty.
func Convert(source, baseURL string) (string, error) {
	doc, err := html.Parse(strings.NewReader(sanitizer().Sanitize(strings.ToValidUTF8(source, "\uFFFD"))))
	if err != nil {
		return "", fmt.Errorf("read the HTML: %w", err)
	}
	page, err := url.Parse(baseURL)
	if err != nil {
		// A browser accepts addresses that Go does not; only relative links are lost.
		page = &url.URL{}
	}
	prepare(doc, page, false)
	out, err := newConverter().ConvertNode(doc)
	if err != nil {
		return "", fmt.Errorf("convert the HTML: %w", err)
	}
	return unmasker.Replace(string(out)), nil
}

var sanitizer = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowNoAttrs().OnElements(strings.Fields(`
		p div br hr h1 h2 h3 h4 h5 h6 blockquote pre code kbd samp tt b strong i em del s strike sub sup
		ul ol li dl dt dd table caption thead tbody tfoot tr th td figure figcaption details summary
		article aside section nav main header footer address form fieldset legend`)...)
	p.AllowAttrs("href").OnElements("a")
	p.AllowAttrs("src", "alt").OnElements("img")
	p.AllowAttrs("class").OnElements("pre", "code")
	p.AllowAttrs("data-math").OnElements("span", "div")
	p.AllowAttrs("data-raw").OnElements("pre")
	p.AllowAttrs("start").OnElements("ol")
	p.AllowAttrs("colspan", "rowspan", "align").OnElements("th", "td")
	p.AllowAttrs("type", "checked").OnElements("input")
	p.SkipElementsContent("template", "textarea", "select")
	return p
})

// A converter sorts its own tables while it runs, so none is shared between calls.
func newConverter() *converter.Converter {
	c := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithHorizontalRule("---")),
			strikethrough.NewStrikethroughPlugin(),
		),
	)
	c.Register.TagType(inlineLiteral, converter.TagTypeInline, converter.PriorityEarly)
	for _, name := range []string{blockLiteral, "caption", "tr", "td", "th", "summary", "legend"} {
		c.Register.TagType(name, converter.TagTypeBlock, converter.PriorityEarly)
	}
	c.Register.Renderer(render, converter.PriorityEarly)
	return c
}

// The converter rewrites some characters wherever they are. They are masked as NUL and a letter, which parsed HTML cannot contain.
const hardNewline = "\x00n"

var (
	textMasker    = strings.NewReplacer("<", "\x00l", ">", "\x00g", "\uF002", "\x00f")
	literalMasker = strings.NewReplacer("\n", hardNewline, "\r", "\x00r", "\uF002", "\x00f")
	unmasker      = strings.NewReplacer("\x00l", "<", "\x00g", ">", "\x00f", "\uF002", "\x00r", "\r", hardNewline, "\n")
)
