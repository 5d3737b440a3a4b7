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

// sanitize replaces the passages to be removed until none is left. Taking one out can join its neighbours into
// another, so the result is scanned again; a text built to need pass after pass is withheld whole.
func (s *Screen) sanitize(text string) (string, []Finding) {
	var removed, kept []Finding
	current := edited{text: text}
	for pass := 0; pass < maxPasses && len(text) < maxText; pass++ {
		fresh := spareCode(current.text, s.scan(current.text, 0))
		before := len(removed)
		removed = slices.Grow(removed, len(fresh))
		for _, f := range fresh {
			f.Start, f.End = current.original(f.Start, false), current.original(f.End, true)
			if f.Action == Removed {
				removed = append(removed, f)
			} else {
				kept = append(kept, f)
			}
		}
		if len(removed) == before && len(kept) == 0 {
			return current.text, removed
		} else if len(removed) == before {
			return current.text, mergeFindings(append(removed, kept...))
		}
		removed = mergeFindings(removed)
		current = replace(text, removed)
		kept = slices.DeleteFunc(kept, current.overlaps)
	}
	return mark, []Finding{{Kind: "injection", Rule: "screen.unsettled", Severity: high, End: len(text), Action: Removed}}
}

// mergeFindings sorts findings, and merges overlapping ones of the same kind and action.
func mergeFindings(findings []Finding) []Finding {
	// Sorting each start with its index is stable, and much quicker than moving the findings.
	order := make([]uint64, len(findings))
	for i, f := range findings {
		order[i] = uint64(f.Start)<<32 | uint64(i)
	}
	slices.Sort(order)
	out, byAction := make([]Finding, 0, len(findings)), map[Action]map[string]int{Removed: {}, Kept: {}}
	for _, key := range order {
		f := findings[uint32(key)]
		latest := byAction[f.Action]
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

// overlaps reports whether a mark replaced any of a finding's passage.
func (e edited) overlaps(f Finding) bool {
	i := sort.Search(len(e.cuts), func(i int) bool { return e.cuts[i].end > f.Start })
	return i < len(e.cuts) && e.cuts[i].start < f.End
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
