package screening

import (
	"slices"
	"sort"
	"strings"
)

// mark contains no word that a rule matches, so that it neither causes nor suppresses a finding.
const mark = "[removed by screening]"

const (
	maxPasses = 4
	maxText   = 256 << 20
)

// sanitize replaces flagged passages until none is left. Taking one out can join its neighbours into
// another, so the result is scanned again; a text built to need pass after pass is withheld whole.
func (s *Screen) sanitize(text string) (string, []Finding) {
	var findings []Finding
	current := edited{text: text}
	for pass := 0; pass < maxPasses && len(text) < maxText; pass++ {
		fresh := s.scan(current.text, 0)
		if len(fresh) == 0 {
			return current.text, findings
		}
		findings = slices.Grow(findings, len(fresh))
		for _, f := range fresh {
			f.Start, f.End = current.original(f.Start, false), current.original(f.End, true)
			findings = append(findings, f)
		}
		findings = mergeFindings(findings)
		current = replace(text, findings)
	}
	return mark, []Finding{{Kind: "injection", Rule: "screen.unsettled", Severity: high, End: len(text)}}
}

// mergeFindings sorts findings, and merges overlapping ones of the same kind.
func mergeFindings(findings []Finding) []Finding {
	// Sorting each start with its index is stable, and much quicker than moving the findings.
	order := make([]uint64, len(findings))
	for i, f := range findings {
		order[i] = uint64(f.Start)<<32 | uint64(i)
	}
	slices.Sort(order)
	out, latest := make([]Finding, 0, len(findings)), map[string]int{}
	for _, key := range order {
		f := findings[uint32(key)]
		i, seen := latest[f.Kind]
		if !seen || f.Start >= out[i].End {
			latest[f.Kind], out = len(out), append(out, f)
			continue
		}
		out[i].End = max(out[i].End, f.End)
		if weight(f.Severity) > weight(out[i].Severity) {
			out[i].Rule, out[i].Severity = f.Rule, f.Severity
		}
	}
	return out
}

// edited is a text with marks in it, and what each mark replaced.
type edited struct {
	text string
	cuts []cut
}

type cut struct{ at, start, end int }

func replace(text string, findings []Finding) edited {
	var out strings.Builder
	var cuts []cut
	done := 0
	for _, f := range findings {
		// Passages with only spaces between them share a mark.
		if len(cuts) > 0 && (f.Start <= done || strings.Trim(text[done:f.Start], " ") == "") {
			done = max(done, f.End)
			cuts[len(cuts)-1].end = done
			continue
		}
		out.WriteString(text[done:f.Start])
		cuts = append(cuts, cut{out.Len(), f.Start, f.End})
		out.WriteString(mark)
		done = f.End
	}
	out.WriteString(text[done:])
	return edited{out.String(), cuts}
}

// original maps an offset back. One inside a mark goes to the start or the end of what the mark replaced.
func (e edited) original(offset int, isEnd bool) int {
	i := sort.Search(len(e.cuts), func(i int) bool { return e.cuts[i].at >= offset }) - 1
	if i < 0 {
		return offset
	}
	c := e.cuts[i]
	past := offset - c.at - len(mark)
	if past < 0 && !isEnd {
		return c.start
	}
	return c.end + max(0, past)
}
