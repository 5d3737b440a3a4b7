package pdftext

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/ledongthuc/pdf"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// inlinePicture matches a picture whose raw bytes stand among the operators.
var inlinePicture = lazy.Regexp(`(?s)\bBI\s*/.{0,1000}?\bID\s.*?\sEI(\s|$)`)

// codeIn returns what a stream holds, or a list of them. An inline picture is cut down to one operator, BI.
func codeIn(streams pdf.Value) (code []byte) {
	list := items(streams)
	if streams.Kind() == pdf.Stream {
		list = []pdf.Value{streams}
	}
	for _, stream := range list {
		part, err := io.ReadAll(stream.Reader())
		if err != nil {
			panic(err)
		}
		code = append(append(code, part...), '\n')
	}
	if bytes.Contains(code, []byte("BI")) && bytes.Contains(code, []byte("EI")) {
		code = inlinePicture().ReplaceAll(code, []byte("BI\n"))
	}
	return code
}

// interpret calls do for each operator.
func interpret(code []byte, do func(operator string, operands []pdf.Value)) {
	var operands []pdf.Value
	pdf.Interpret(asStream(code), func(stack *pdf.Stack, operator string) {
		for operands = operands[:0]; stack.Len() > 0; {
			operands = append(operands, stack.Pop())
		}
		slices.Reverse(operands)
		do(operator, operands)
	})
}

// asStream wraps code in a file of its own. The library's interpreter takes nothing but a file's stream, and stumbles
// over inline pictures and over the joins of a page's streams.
func asStream(code []byte) pdf.Value {
	file := fmt.Appendf(nil, "%s1 0 obj\n<</Length %d>>\nstream\n%s\nendstream\nendobj\n", header, len(code), code)
	file = fmt.Appendf(file, "xref\n1 1\n%010d 00000 n \ntrailer\n<</Size 2/Code 1 0 R>>\nstartxref\n%d\n%%%%EOF", len(header), len(file))
	reader, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		panic(err)
	}
	return reader.Trailer().Key("Code")
}
