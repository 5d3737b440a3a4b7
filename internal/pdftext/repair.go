package pdftext

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// repaired writes a file again with true offsets and lengths, which careless programs get wrong and viewers forgive.
// It returns nil for a file with no plain trailer.
func repaired(file []byte) []byte {
	var (
		object   = regexp.MustCompile(`(?s)\b(\d{1,6})\s+(\d{1,5})\s+obj\b(.*?)\bendobj\b`)
		stream   = regexp.MustCompile(`(?s)^(.*?)>>\s*stream\r?\n(.*?)\r?\n?endstream\s*$`)
		pointers = regexp.MustCompile(`/(Prev|XRefStm|Size)\s+\d+`)
		trailer  []byte
	)
	for _, found := range regexp.MustCompile(`(?s)\btrailer\s*<<(.*?)startxref`).FindAllSubmatch(file, -1) {
		if bytes.Contains(found[1], []byte("/Root")) {
			trailer = pointers.ReplaceAll(found[1], nil)
		}
	}
	if trailer == nil {
		return nil
	}
	out, table := []byte(header), []byte(nil)
	for _, found := range object.FindAllSubmatch(file, -1) {
		body := found[3]
		if parts := stream.FindSubmatch(body); parts != nil { // of two equal keys, the last counts
			body = fmt.Appendf(nil, "%s/Length %d>>\nstream\n%s\nendstream", parts[1], len(parts[2]), parts[2])
		}
		table = fmt.Appendf(table, "%s 1 %d %s n\n", found[1], len(out), found[2])
		out = fmt.Appendf(out, "%s %s obj\n%s\nendobj\n", found[1], found[2], body)
	}
	// A later version of an object replaces an earlier one, and the library takes the first that is listed.
	entries := bytes.SplitAfter(table, []byte("\n"))
	slices.Reverse(entries)
	return fmt.Appendf(out, "xref\n%strailer\n<</Size 1000000 %s\nstartxref\n%d\n%%%%EOF", bytes.Join(entries, nil), trailer, len(out))
}
