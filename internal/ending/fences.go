package ending

import (
	"slices"
	"strings"
)

// A page closes a code block that its source leaves open, and may draw one later than the text after
// it. Only the stream shows either.

// fenced returns a stream's texts that have a fence, as the page script gives code: without white
// space, and without the marks of a quotation, which begin each line of code inside one.
func (r *feedReader) fenced() (sources []string) {
	f := r.decisive
	if f.Partial || isBinary(f.Data) || !r.isSource(f) {
		return nil
	}
	s := r.states[f.ID]
	if s.fencedLength != len(f.Data) {
		s.fencedLength, s.fenced = len(f.Data), nil
		for _, text := range textsOf(f.Data) {
			if source := strings.ReplaceAll(text.String(), "~~~", "```"); strings.Contains(source, "```") {
				s.fenced = append(s.fenced, strings.ReplaceAll(strings.Join(strings.Fields(source), ""), ">", ""))
			}
		}
	}
	return s.fenced
}

// lacksCode reports whether the page shows a code block that, in the stream, goes on.
func (r *feedReader) lacksCode(p Page) bool {
	return slices.ContainsFunc(p.Code, func(block CodeBlock) bool { return goesOn(block, r.fenced()) })
}

// stopsInFence reports whether the page ends in a code block that the stream opens and never closes.
func (r *feedReader) stopsInFence(p Page) bool {
	return p.EndsInCode && len(p.Code) > 0 && isUnclosed(p.Code[len(p.Code)-1], r.fenced())
}

// goesOn reports whether code is in a fenced block, and nowhere at the end of one.
func goesOn(block CodeBlock, sources []string) bool {
	ends := func(source string) bool {
		return strings.Contains(source, block.End+"```") || strings.HasSuffix(source, block.End)
	}
	return !slices.ContainsFunc(sources, ends) &&
		slices.ContainsFunc(sources, func(source string) bool { return opens(block, source) && strings.Contains(source, block.End) })
}

func isUnclosed(block CodeBlock, sources []string) bool {
	// A stream that repeats all of the text in each event has a fence after any code, so only its very end counts.
	return slices.ContainsFunc(sources, func(source string) bool { return opens(block, source) && strings.HasSuffix(source, block.End) }) &&
		!slices.ContainsFunc(sources, func(source string) bool { return strings.HasSuffix(source, block.End+"```") })
}

// opens reports whether a fence, and perhaps a language's name, stands just before the block's start.
func opens(block CodeBlock, source string) bool {
	const longestLanguage = 20
	return slices.ContainsFunc(strings.Split(source, "```")[1:], func(after string) bool {
		start, _, _ := strings.Cut(block.Start, "```")
		return strings.Contains(after[:min(len(after), longestLanguage+len(start))], start)
	})
}
