// Package terminal writes text for a person, escaped so that a page's text cannot control their terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
)

// Text escapes control characters other than newlines and tabs.
func Text(text string) string {
	return escape(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

// Line also escapes line breaks and invisible characters, so that a field cannot forge other fields or lines.
func Line(text string) string {
	return escape(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) })
}

func escape(text string, unsafe func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress is one line that is rewritten on a terminal. Elsewhere it prints a line for each new stage.
type Progress struct {
	Out io.Writer
	// Steps prints each new message on a line of its own, on a terminal too.
	Steps bool
	stage string
}

// Show replaces the line. A message's stage is the text before its first colon.
func (p *Progress) Show(message string) {
	line := []rune(Line(message))
	if p.Steps {
		if message != p.stage {
			p.stage = message
			_, _ = fmt.Fprintln(p.Out, " ", string(line))
		}
	} else if Is(p.Out) {
		if width, _, err := term.GetSize(int(p.Out.(*os.File).Fd())); err == nil && width > 1 {
			line = line[:min(len(line), width-1)]
		}
		_, _ = fmt.Fprintf(p.Out, "\r\x1b[K%s", string(line))
	} else if stage, _, _ := strings.Cut(message, ":"); stage != p.stage {
		p.stage = stage
		_, _ = fmt.Fprintln(p.Out, string(line))
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	if Is(p.Out) && !p.Steps {
		_, _ = fmt.Fprint(p.Out, "\r\x1b[K")
	}
}

// JSON escapes the control and invisible characters that an encoder leaves in its strings.
func JSON(encoded []byte) string {
	var out strings.Builder
	for _, r := range string(encoded) {
		if !unicode.In(r, unicode.Cc, unicode.Cf) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
