package markdown

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"
)

// render replaces the converter's rules where they alter what was written: they pad list numbers,
// re-encode queries, lose the prefix of quoted code and damage a heading that ends in "#".
func render(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	var out string
	switch n.Data {
	case inlineLiteral:
		out = attr(n, "markdown")
	case blockLiteral:
		out = block(attr(n, "markdown"))
	case "br":
		out = "\n"
	case "sub", "sup":
		out = around(children(ctx, n), "<"+n.Data+">", "</"+n.Data+">")
	case "a":
		out = link(children(ctx, n), attr(n, "href"))
	case "img":
		out = image(attr(n, "alt"), attr(n, "src"))
	case "h1", "h2", "h3", "h4", "h5", "h6":
		out = block(around(strings.TrimSpace(children(ctx, n)), strings.Repeat("#", int(n.Data[1]-'0'))+" ", ""))
	case "blockquote":
		if quoted := tidy(children(ctx, n)); quoted != "" {
			out = block("> " + indent(quoted, "> "))
		}
	case "ul", "ol":
		out = list(ctx, n)
	case "table":
		out = table(ctx, n)
	default:
		return converter.RenderTryNext
	}
	_, _ = w.WriteString(out) // always a buffer
	return converter.RenderSuccess
}

func children(ctx converter.Context, n *html.Node) string {
	var buf bytes.Buffer
	ctx.RenderChildNodes(ctx, &buf, n)
	return buf.String()
}

func block(s string) string { return "\n\n" + s + "\n\n" }

// around puts content on one line between two marks, and leaves its outer spacing outside them.
func around(content, before, after string) string {
	inner := strings.TrimSpace(content)
	if inner == "" {
		return content
	}
	lead, trail, _ := strings.Cut(content, inner)
	lines := strings.FieldsFunc(inner, func(r rune) bool { return r == '\n' })
	return lead + before + strings.Join(lines, " ") + after + trail
}

func link(content, href string) string {
	if href == "" {
		return content
	}
	return around(balanced(content), "[", "]("+href+")")
}

func image(alt, src string) string {
	alt = literalMasker.Replace(escape(strings.Join(strings.Fields(alt), " "), false))
	if src == "" {
		return alt
	}
	return "![" + balanced(alt) + "](" + src + ")"
}

var bracketEscaper = strings.NewReplacer("[", `\[`, "]", `\]`)

// balanced escapes a label's brackets only if they would end it early.
func balanced(label string) string {
	depth := 0
	for i := 0; i < len(label) && depth >= 0; i++ {
		switch label[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
	}
	if depth != 0 {
		return bracketEscaper.Replace(label)
	}
	return label
}

func list(ctx converter.Context, n *html.Node) string {
	number, err := strconv.Atoi(cmp.Or(attr(n, "start"), "1"))
	if err != nil || number < 0 {
		number = 1
	}
	var items []string
	for item := range n.ChildNodes() {
		var buf bytes.Buffer
		ctx.RenderNodes(ctx, &buf, item)
		content := tidy(buf.String())
		if content == "" && item.Data != "li" {
			continue
		}
		marker := "- "
		if n.Data == "ol" {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		if content != "" {
			items = append(items, marker+indent(content, strings.Repeat(" ", len(marker))))
		}
	}
	// A list that starts at another number cannot interrupt a paragraph.
	if len(items) > 0 && n.Parent.Data == "li" && (n.Data == "ul" || strings.HasPrefix(items[0], "1. ")) {
		return "\n" + strings.Join(items, "\n") + "\n\n"
	}
	return block(strings.Join(items, "\n"))
}

// tidy trims s and leaves at most one blank line in a row. Code is safe, as its newlines are masked.
func tidy(s string) string {
	var out strings.Builder
	blank := false
	for line := range strings.SplitSeq(strings.TrimSpace(s), "\n") {
		wasBlank := blank
		if blank = strings.TrimSpace(line) == ""; !blank {
			if wasBlank {
				out.WriteByte('\n')
			}
			out.WriteString(line + "\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// indent puts prefix before every line but the first, and no trailing space on an empty one.
func indent(s, prefix string) string {
	for _, newline := range []string{"\n", hardNewline} {
		lines := strings.Split(s, newline)
		for i := 1; i < len(lines); i++ {
			if lines[i] == "" {
				lines[i] = strings.TrimRight(prefix, " ")
			} else {
				lines[i] = prefix + lines[i]
			}
		}
		s = strings.Join(lines, newline)
	}
	return s
}
