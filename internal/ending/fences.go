package ending

import (
	"slices"
	"strings"
)

// A page closes a code block that its source leaves open, and may render one later than the text after it. Only the
// stream shows either.

// fenced returns the stream texts that have a code fence, in the form in which the page script gives code: without
// white space, and without the > that begins each line of a quotation.
func (r *trafficReader) fenced(binary bool) (sources []string) {
	for _, s := range r.states {
		f := s.last
		if f.Partial || isBinary(f.Data) != binary || !isStream(f) && !s.carries {
			continue
		}
		if s.fencedLength != len(f.Data) {
			s.fencedLength, s.fenced = len(f.Data), fencedTexts(f.Data, binary)
		}
		sources = append(sources, s.fenced...)
	}
	return sources
}

func fencedTexts(data []byte, binary bool) (sources []string) {
	add := func(text string) {
		if text = strings.ReplaceAll(text, "~~~", "```"); strings.Contains(text, "```") {
			sources = append(sources, strings.ReplaceAll(strings.Join(strings.Fields(text), ""), ">", ""))
		}
	}
	if binary {
		add(string(data))
		return sources
	}
	for _, pieces := range stringsOf(data) {
		add(strings.Join(pieces, ""))
	}
	return sources
}

// lacksCode reports whether the page shows only the start of a code block that is in the stream.
func (r *trafficReader) lacksCode(p Page) bool {
	return slices.ContainsFunc(p.Code, func(block CodeBlock) bool { return isPartial(block, r.fenced(false)) })
}

// stopsInFence reports whether the page ends in a code block that the stream opens and never closes.
func (r *trafficReader) stopsInFence(p Page) bool {
	if !p.EndsInCode || len(p.Code) == 0 {
		return false
	}
	block := p.Code[len(p.Code)-1]
	// In a binary stream the framing follows the text, so a closing fence may be anywhere after it.
	return isUnclosed(block, r.fenced(false)) || slices.ContainsFunc(r.fenced(true), func(source string) bool {
		end := strings.LastIndex(source, block.End)
		return end >= 0 && opens(block, source) && !strings.Contains(source[end+len(block.End):], "``")
	})
}

// isPartial reports whether code is in a fenced block, and nowhere at the end of one.
func isPartial(block CodeBlock, sources []string) bool {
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

// opens reports whether a fence, and perhaps a language's name, comes just before the block's start.
func opens(block CodeBlock, source string) bool {
	const longestLanguage = 20
	return slices.ContainsFunc(strings.Split(source, "```")[1:], func(after string) bool {
		start, _, _ := strings.Cut(block.Start, "```")
		return strings.Contains(after[:min(len(after), longestLanguage+len(start))], start)
	})
}
