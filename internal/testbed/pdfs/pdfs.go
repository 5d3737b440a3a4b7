// Package pdfs writes small PDF files for tests.
package pdfs

import (
	"fmt"
	"strings"
)

// Picture draws a picture over a whole page of PDF.
const Picture = "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G ID )> EI Q "

// Line writes a line at a height on a page of PDF.
func Line(y int, text string) string {
	return fmt.Sprintf("BT /F 10 Tf 20 %d Td (%s) Tj ET ", y, text)
}

// OfPages returns a file with a page for each list of operators, in which /F is Helvetica.
func OfPages(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	var kids strings.Builder
	for _, operators := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+2), Stream("", operators))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>", len(pages), &kids)
	return OfObjects(objects...)
}

// Stream is an object with more entries and with content.
func Stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// OfObjects returns a file of objects, which are numbered from 1. The first is its catalogue.
func OfObjects(objects ...string) []byte {
	file, table := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, len(file))
}
