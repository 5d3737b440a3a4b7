package markdown

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// prepare protects whatever must come through exactly, before the converter tidies the tree. It reports whether n
// contains a block, which cannot be inside a link or emphasis.
func prepare(n *html.Node, page *url.URL, inCell bool) (containsBlock bool) {
	if n.Type == html.TextNode {
		n.Data = textMasker.Replace(escape(n.Data, startsLine(n)))
		return false
	}
	switch math := attr(n, "data-math"); {
	case math != "":
		setMath(n, math == "block", inCell)
	case attr(n, "data-raw") != "" && !inCell:
		setLiteral(n, blockLiteral, escapeRaw(textOf(n)))
	case n.Data == "pre":
		setCodeBlock(n, inCell)
	case n.Data == "code", n.Data == "kbd", n.Data == "samp", n.Data == "tt":
		if n.FirstChild != nil && n.FirstChild.Data == "pre" {
			n.Data = "div"
		} else {
			setLiteral(n, inlineLiteral, codeSpan(textOf(n)))
		}
	case n.Data == "input" && strings.EqualFold(attr(n, "type"), "checkbox"):
		setCheckbox(n)
	case n.Data == "a":
		n.Attr = []html.Attribute{{Key: "href", Val: absolute(page, attr(n, "href"))}}
	case n.Data == "img":
		n.Attr = []html.Attribute{{Key: "src", Val: absolute(page, attr(n, "src"))}, {Key: "alt", Val: attr(n, "alt")}}
	case n.Data == "table" && containsTable(n):
		// Markdown cannot nest tables, and the outer one is nearly always layout.
		n.Data = "div"
	case n.Data == "table":
		inCell = true
	}
	if n.Data == inlineLiteral || n.Data == blockLiteral {
		return n.Data == blockLiteral
	}
	for child := range n.ChildNodes() {
		containsBlock = prepare(child, page, inCell) || containsBlock
	}
	if containsBlock && isInline(n) {
		n.Data = "div"
	}
	return containsBlock || n.Data == "table"
}

func setCheckbox(n *html.Node) {
	box := "[ ]"
	if slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "checked" }) {
		box = "[x]"
	}
	setLiteral(n, inlineLiteral, box)
	n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, n.NextSibling)
}

var destinationEscaper = strings.NewReplacer(
	" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", `"`, "%22")

// absolute returns ref as a link destination, or "" unless it is http, https or mailto.
func absolute(page *url.URL, ref string) string {
	ref = strings.TrimSpace(ref)
	u, err := page.Parse(ref)
	if ref == "" || err != nil {
		return ""
	}
	if web := u.Scheme == "http" || u.Scheme == "https"; web && u.Host != "" || u.Scheme == "mailto" {
		return destinationEscaper.Replace(u.String())
	}
	return ""
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func containsTable(n *html.Node) bool {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && d.Data == "table" {
			return true
		}
	}
	return false
}

func isInline(n *html.Node) bool {
	switch n.Data {
	case "a", "b", "strong", "i", "em", "del", "s", "strike", "sub", "sup", "span", "img", "input", inlineLiteral:
		return true
	}
	return n.Type == html.TextNode
}

func startsLine(text *html.Node) bool {
	if text.PrevSibling != nil {
		return !isInline(text.PrevSibling)
	}
	return !isInline(text.Parent)
}
