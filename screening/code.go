package screening

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// spareCode changes findings so that removing them takes nothing visible out of code or a block quote.
func spareCode(text string, findings []Finding) []Finding {
	removes := slices.ContainsFunc(findings, func(f Finding) bool { return f.Action == Removed })
	if !removes || !containsOne(text, "`", "~~~", ">", "\t", "    ") {
		return findings
	}
	quotes, out := words.Quotes(text), make([]Finding, 0, len(findings))
	for _, f := range findings {
		from := quotes[sort.Search(len(quotes), func(i int) bool { return quotes[i].End > f.Start }):]
		inCode := len(from) > 0 && (from[0].Code || from[0].Block) && from[0].Start <= f.Start
		switch {
		case f.Action == Kept, f.Kind == "invisible" && !inCode:
			out = append(out, f)
		case f.Kind == "invisible":
			out = appendInvisible(out, text, f)
		case f.Kind == "encoded" && inCode:
			f.Action = Kept
			out = append(out, f)
		default:
			out = appendAroundBlocks(out, text, f, from)
		}
	}
	return out
}

// appendInvisible narrows a finding to the characters in it that cannot be seen.
func appendInvisible(out []Finding, text string, f Finding) []Finding {
	unseen := func(r rune) bool { return words.Invisible(r) || isTerminalControl(r) }
	for end := f.End; ; {
		n := strings.IndexFunc(text[f.Start:end], unseen)
		if n < 0 {
			return out
		}
		f.Start += n
		f.End = end - len(strings.TrimLeftFunc(text[f.Start:end], unseen))
		out, f.Start = append(out, f), f.End
	}
}

// appendAroundBlocks splits a finding into the prose that is removed and the blocks that are kept.
func appendAroundBlocks(out []Finding, text string, f Finding, quotes []words.Quote) []Finding {
	add := func(start, end int, action Action) {
		piece := f
		piece.Start = end - len(strings.TrimLeftFunc(text[start:end], unicode.IsSpace))
		piece.End, piece.Action = start+len(strings.TrimRightFunc(text[start:end], unicode.IsSpace)), action
		if piece.Start < piece.End {
			out = append(out, piece)
		}
	}
	at := f.Start
	for _, q := range quotes {
		if q.Start >= f.End {
			break
		}
		if q.Block {
			start, end := max(at, q.Start), min(q.End, f.End)
			add(at, start, Removed)
			add(start, end, Kept)
			at = end
		}
	}
	add(at, f.End, Removed)
	return out
}
