package dom

import (
	"slices"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/untrusted"
)

// Difference summarises how a tree has changed. Each line begins with + if it is new, ~ for an element that
// has changed or moved, or "gone:". Those come last, and have a budget of their own.
type Difference struct {
	Lines []Line
	// MoreNew and MoreGone count the lines that did not fit.
	MoreNew, MoreGone int
}

const (
	newBudget  = 3000
	goneBudget = 400
)

var refInLine = lazy.Regexp(`\[ref=e\d+\]`)

// content is a line without its indentation and dash.
func content(line Line) Line {
	item, _ := line.Item()
	return item
}

// Compare returns the difference between two trees. It reports a dragged element's new place, because a plain diff
// could as well report that its neighbours had moved.
func Compare(before, after Tree, dragged Line) Difference {
	ref := RefIn(dragged)
	isIt := func(line Line) bool { return ref != "" && RefIn(line) == ref }
	from, to := slices.IndexFunc(before.Lines, isIt), slices.IndexFunc(after.Lines, isIt)
	if from < 0 || to < 1 || from > 0 && content(before.Lines[from-1]) == content(after.Lines[to-1]) {
		return compare(before, after)
	}
	moved := []Line{untrusted.Sprintf("~ %s", content(after.Lines[to])), untrusted.Sprintf("  It now follows %s", content(after.Lines[to-1]))}
	before.Lines, after.Lines = slices.Delete(slices.Clone(before.Lines), from, from+1), slices.Delete(slices.Clone(after.Lines), to, to+1)
	d := compare(before, after)
	d.Lines = append(moved, d.Lines...)
	return d
}

func compare(before, after Tree) (d Difference) {
	gone, added := diffLines(before.Lines, after.Lines)
	if before.Cut || after.Cut {
		// The two snapshots were cut at different places, which is not a change.
		gone, added = withoutTail(gone, len(before.Lines)), withoutTail(added, len(after.Lines))
	}
	goneRefs, newRefs := refsAt(before.Lines, gone), refsAt(after.Lines, added)
	left, outer := newBudget, 0
	for n, i := range added {
		line := after.Lines[i]
		item, depth := line.Item()
		if n == 0 || added[n-1] != i-1 || depth < outer {
			outer = depth
		}
		mark := "+ "
		if goneRefs[RefIn(line)] {
			mark = "~ "
		}
		if left -= Length(item) + 2 + depth - outer; left < 0 {
			d.MoreNew++
		} else {
			d.Lines = append(d.Lines, untrusted.Sprintf("%s%s", mark, item.Indent(depth-outer)))
		}
	}
	left = goneBudget
	for _, i := range gone {
		if line := before.Lines[i]; newRefs[RefIn(line)] {
			continue
		} else if left -= Length(content(line)); left < 0 {
			d.MoreGone++
		} else {
			d.Lines = append(d.Lines, untrusted.Sprintf("gone: %s", content(line)))
		}
	}
	return d
}

func refsAt(lines []Line, at []int) map[string]bool {
	refs := map[string]bool{}
	for _, i := range at {
		refs[RefIn(lines[i])] = true
	}
	delete(refs, "")
	return refs
}

func withoutTail(at []int, length int) []int {
	for len(at) > 0 && at[len(at)-1] == length-1 {
		at, length = at[:len(at)-1], length-1
	}
	return at
}

// diffLines returns the indexes of the lines outside a longest common subsequence, which it finds as an increasing
// subsequence of matched indexes.
func diffLines(a, b []Line) (onlyA, onlyB []int) {
	start, endA, endB := 0, len(a), len(b)
	for start < endA && start < endB && content(a[start]) == content(b[start]) {
		start++
	}
	for start < endA && start < endB && content(a[endA-1]) == content(b[endB-1]) {
		endA, endB = endA-1, endB-1
	}
	places := map[Line][]int{}
	for i := start; i < endA; i++ {
		places[content(a[i])] = append(places[content(a[i])], i)
	}
	type match struct {
		inA, inB int
		before   *match
	}
	var best []*match // the run of each length that ends earliest in a
	for j := start; j < endB; j++ {
		candidates := places[content(b[j])]
		// A very common line is matched in order, or the work would be quadratic.
		if len(candidates) > 32 {
			candidates, places[content(b[j])] = candidates[:1], candidates[1:]
		}
		for _, i := range slices.Backward(candidates) {
			n, _ := slices.BinarySearchFunc(best, i, func(m *match, i int) int { return m.inA - i })
			m := &match{inA: i, inB: j}
			if n > 0 {
				m.before = best[n-1]
			}
			if n == len(best) {
				best = append(best, m)
			} else if best[n].inA > i {
				best[n] = m
			}
		}
	}
	sharedA, sharedB := map[int]bool{}, map[int]bool{}
	if len(best) > 0 {
		for m := best[len(best)-1]; m != nil; m = m.before {
			sharedA[m.inA], sharedB[m.inB] = true, true
		}
	}
	rest := func(end int, shared map[int]bool) (only []int) {
		for i := start; i < end; i++ {
			if !shared[i] {
				only = append(only, i)
			}
		}
		return only
	}
	return rest(endA, sharedA), rest(endB, sharedB)
}
