// Package yamlfile reads the YAML files that people write by hand. It forgives spelling
// that cannot change the meaning, and names the file and line of anything else.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Decode reads data, the content of the file called name, into the struct that into points to.
// Fields absent from the file are left untouched, and so are those with no value, except that
// a list with no value is an empty list. The error of a field's UnmarshalText gains its line.
func Decode(name string, data []byte, into any) error {
	root, err := parse(replaceNoBreakSpaces(data))
	if err == nil && root != nil {
		root, err = new(shaper).shape(root, reflect.TypeOf(into), "the file")
	}
	if err == nil && root != nil {
		err = root.Decode(into)
	}
	return withPosition(name, err)
}

// Documents returns a file's non-empty documents, for a format that Decode cannot describe. They stay within the
// limit on values even with all aliases expanded.
func Documents(name string, data []byte) ([]*yaml.Node, error) {
	documents, err := parseAll(replaceNoBreakSpaces(data))
	var (
		roots []*yaml.Node
		s     shaper
	)
	for _, doc := range documents {
		roots, err = append(roots, doc.Content[0]), cmp.Or(err, s.count(doc, 0))
	}
	return roots, withPosition(name, err)
}

func withPosition(name string, err error) error {
	if err == nil {
		return nil
	}
	var at *lineError
	if !errors.As(err, &at) {
		at = explain(err)
	}
	return fmt.Errorf("%s:%d: %w", name, at.line, at.cause)
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return e.cause.Error() }

func errorAt(n *yaml.Node, format string, args ...any) error {
	return &lineError{n.Line, fmt.Errorf(format, args...)}
}

// layout is the start of a line: its indentation, its list dashes, and a key with its colon.
var layout = lazy.Regexp(`(?m)^\x{FEFF}?[ \x{A0}]*(?:-[ \x{A0}]+)*(?:(?:[\w.-]+|"[^"\n]*"|'[^'\n]*'):[ \x{A0}]+)?`)

// replaceNoBreakSpaces replaces the no-break spaces in the layout of text copied from a web page. Those inside a value may be
// intended, and stay.
func replaceNoBreakSpaces(data []byte) []byte {
	const noBreak = "\u00a0"
	if !bytes.Contains(data, []byte(noBreak)) || !utf8.Valid(data) {
		return data
	}
	return layout().ReplaceAllFunc(data, func(start []byte) []byte { return bytes.ReplaceAll(start, []byte(noBreak), []byte(" ")) })
}

// parse returns the file's only document, or nil if it has none.
func parse(data []byte) (*yaml.Node, error) {
	switch documents, err := parseAll(data); {
	case len(documents) > 1:
		return nil, errorAt(documents[1], "a second document starts here; remove the --- and keep one")
	case err != nil || len(documents) == 0:
		return nil, err
	default:
		return documents[0].Content[0], nil
	}
}

func parseAll(data []byte) (documents []*yaml.Node, err error) {
	for dec := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \r\n"), []byte("```")):
			return nil, &lineError{1, errors.New("the file starts with a Markdown fence; remove both lines of ```")}
		case err != nil:
			return documents, err
		case len(doc.Content) > 0 && !isNull(doc.Content[0]):
			documents = append(documents, &doc)
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

var libraryError = lazy.Regexp(`(?s)^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)

// parserHints maps a part of the parser's message to what its reader should look for.
var parserHints = []struct{ jargon, plain string }{
	{"tab character", "a tab is used for indentation; use spaces"},
	{"cannot start any token", "a line is indented with a tab, or a value starts with @, % or `; use spaces, and quote such a value"},
	{"mapping values are not allowed", `a ":" is out of place; check the indentation, and quote a value that holds ": "`},
	{"could not find expected ':'", `a key has no ": " after it`},
	{"expected ',' or ']'", `a list opened with "[" lacks a "," or its "]"; quote an item that holds brackets`},
	{"expected ',' or '}'", `a "{" lacks a "," or its "}"`},
	{"unexpected end of stream", "a quote is never closed"},
	{"unknown escape character", `a "\" in double quotes starts an escape; use single quotes`},
	{"expected key", "here or below, the indentation is uneven or a value needs quotes around all of it"},
	{"expected '-' indicator", "here or below, a list's items do not line up or one needs quotes around all of it"},
	{"expected node content", "a value is missing, or a bracket is never closed"},
	{"expected alphabetic or numeric", `a value that starts with "*" or "&" needs quotes`},
	{"unknown anchor", `a value that starts with "*" needs quotes`},
	{"UTF-8", "the file is not UTF-8 text; save it as UTF-8"},
	{"control characters", "the file holds control characters; save it as UTF-8 text"},
}

func explain(err error) *lineError {
	m := libraryError().FindStringSubmatch(err.Error())
	if m == nil {
		return &lineError{1, err}
	}
	line, _ := strconv.Atoi(m[1])
	line = max(line, 1) // the parser gives no number for the first line
	for _, w := range parserHints {
		if strings.Contains(m[2], w.jargon) {
			return &lineError{line, errors.New(w.plain)}
		}
	}
	return &lineError{line, errors.New(m[2])}
}
