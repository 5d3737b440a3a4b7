package markdown

import (
	"strings"

	"golang.org/x/net/html"
)

// A literal is an element of ours that carries finished Markdown past the converter.
const (
	inlineLiteral = "x-inline"
	blockLiteral  = "x-block"
)

func setLiteral(n *html.Node, name, markdown string) {
	n.Data, n.DataAtom = name, 0
	n.Attr = []html.Attribute{{Key: "markdown", Val: literalMasker.Replace(markdown)}}
	n.FirstChild, n.LastChild = nil, nil
	if markdown != "" {
		// With some text inside, the spaces on both sides are kept.
		n.AppendChild(&html.Node{Type: html.TextNode, Data: "x"})
	}
}

func setMath(n *html.Node, display, inCell bool) {
	tex := strings.TrimSpace(textOf(n))
	switch {
	case tex == "":
		setLiteral(n, inlineLiteral, "")
	case !display:
		setLiteral(n, inlineLiteral, "$"+strings.ReplaceAll(tex, "\n", " ")+"$")
	case inCell:
		setLiteral(n, blockLiteral, "$$"+strings.ReplaceAll(tex, "\n", " ")+"$$")
	default:
		setLiteral(n, blockLiteral, "$$"+tex+"$$")
	}
}

func setCodeBlock(n *html.Node, inCell bool) {
	// The last newline belongs to the fence, as in every Markdown renderer's output.
	code := strings.TrimSuffix(textOf(n), "\n")
	if inCell {
		lines := strings.Split(code, "\n")
		for i, line := range lines {
			lines[i] = codeSpan(line)
		}
		setLiteral(n, blockLiteral, strings.Join(lines, "\n"))
		return
	}
	fence := strings.Repeat("`", max(3, longestBackticks(code)+1))
	setLiteral(n, blockLiteral, fence+language(n)+"\n"+code+"\n"+fence)
}

func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	code = strings.ReplaceAll(code, "\n", " ")
	first, last := code[0], code[len(code)-1]
	if first == '`' || last == '`' || first == ' ' && last == ' ' && strings.Trim(code, " ") != "" {
		code = " " + code + " "
	}
	ticks := strings.Repeat("`", longestBackticks(code)+1)
	return ticks + code + ticks
}

func longestBackticks(code string) int {
	longest, run := 0, 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// language takes only a short plain name, since a class is text that the human does not see.
func language(pre *html.Node) string {
	classes := attr(pre, "class")
	for child := range pre.ChildNodes() {
		classes = attr(child, "class") + " " + classes
		if child.Type == html.ElementNode {
			break
		}
	}
	for class := range strings.FieldsSeq(classes) {
		name, ok := strings.CutPrefix(class, "language-")
		if ok && len(name) <= 24 && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789+#._-") == "" {
			return name
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		} else if d.Data == "br" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
