package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"
)

// maxPadding bounds the empty cells added to a row, so that spans cannot blow up the output.
const maxPadding = 64

var cellEscaper = strings.NewReplacer("|", `\|`, "\n\n", "<br>", "\n", "<br>", hardNewline, "<br>")

var alignedRules = map[string]string{"center": ":---:", "right": "---:"}

// A grid collects a table's cells, with empty ones where a span reaches.
type grid struct {
	rows       [][]string
	align      []string
	hasHeader  bool
	takenUntil [maxPadding]int // for each column, the first row that no rowspan covers
}

func table(ctx converter.Context, n *html.Node) string {
	var g grid
	var caption string
	for part := range n.ChildNodes() {
		if part.Data == "caption" {
			caption += block(children(ctx, part))
			continue
		}
		for row := range part.ChildNodes() {
			g.addRow(ctx, row)
		}
	}
	return caption + block(g.String())
}

func (g *grid) addRow(ctx converter.Context, tr *html.Node) {
	var row []string
	for cell := range tr.ChildNodes() {
		if cell.Type != html.ElementNode {
			continue
		}
		for len(row) < maxPadding && g.takenUntil[len(row)] > len(g.rows) {
			row = append(row, "")
		}
		first := len(row)
		row = append(row, cellEscaper.Replace(tidy(children(ctx, cell))))
		for len(row) < min(first+span(cell, "colspan"), maxPadding) {
			row = append(row, "")
		}
		for column := first; column < min(len(row), maxPadding); column++ {
			g.takenUntil[column] = len(g.rows) + span(cell, "rowspan")
		}
		for len(g.align) < len(row) {
			g.align = append(g.align, attr(cell, "align"))
		}
		if len(g.rows) == 0 {
			// The last cell decides: a header may start with an empty td, and a data row with a th.
			g.hasHeader = cell.Data == "th" || tr.Parent.Data == "thead"
		}
	}
	if row != nil {
		g.rows = append(g.rows, row)
	}
}

func span(cell *html.Node, key string) int {
	n, _ := strconv.Atoi(attr(cell, key))
	return min(max(n, 1), 1000)
}

func (g *grid) String() string {
	if len(g.rows) == 0 {
		return ""
	}
	width := len(g.align)
	var out strings.Builder
	write := func(cells []string, padTo int) {
		out.WriteString("| " + strings.Join(cells, " | ") + " |" + strings.Repeat("  |", max(0, padTo-len(cells))) + "\n")
	}
	header, body := []string{""}, g.rows
	if g.hasHeader {
		header, body = g.rows[0], g.rows[1:]
	}
	write(header, width)
	rule := make([]string, width)
	for i, align := range g.align {
		rule[i] = cmp.Or(alignedRules[align], "---")
	}
	write(rule, width)
	for _, row := range body {
		write(row, min(width, maxPadding))
	}
	return out.String()
}
