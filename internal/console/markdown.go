package console

import (
	"bytes"
	"html/template"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxRendered is the length past which a text is shown plain, as some Markdown takes quadratic time.
const maxRendered = 256 << 10

// With no parser for HTML, markup in a text stays text.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
			parser.WithASTTransformers(util.Prioritized(fitToPage{}, 100)),
		)),
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(html.WithHardWraps()),
	)
})

// sanitizer is a second line of defence, before the page's content security policy.
var sanitizer = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy().AllowURLSchemes("http", "https", "mailto").RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)
	p.AllowElements("p", "br", "hr", "h3", "h4", "h5", "h6", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")
	p.AllowAttrs("href").OnElements("a")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("align").Matching(regexp.MustCompile(`^(left|center|right)$`)).OnElements("th", "td")
	return p
})

// fitToPage turns each picture into a link, which loads nothing, and puts the headings in order under the page's own.
type fitToPage struct{}

func (fitToPage) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	const pageLevel = 2
	var (
		pictures []*ast.Image
		above    []int // the levels, as written, of the headings that the next is under
	)
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if picture, ok := n.(*ast.Image); ok && entering {
			pictures = append(pictures, picture)
		} else if heading, ok := n.(*ast.Heading); ok && entering {
			above = append(slices.DeleteFunc(above, func(level int) bool { return level >= heading.Level }), heading.Level)
			heading.Level = min(pageLevel+len(above), 6)
		}
		return ast.WalkContinue, nil
	})
	for _, picture := range pictures {
		link := ast.NewLink()
		link.Destination = picture.Destination
		link.AppendChild(link, ast.NewString([]byte("Picture: ")))
		for picture.HasChildren() {
			link.AppendChild(link, picture.FirstChild())
		}
		picture.Parent().ReplaceChild(picture.Parent(), picture, link)
	}
}

// renderMarkdown returns HTML in which nothing runs, and nothing loads.
func renderMarkdown(source string) template.HTML {
	var out bytes.Buffer
	if len(source) > maxRendered || markdown().Convert([]byte(source), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(source) + "</pre>")
	}
	return template.HTML(sanitizer().SanitizeBytes(out.Bytes()))
}
