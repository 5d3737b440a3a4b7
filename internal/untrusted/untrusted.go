// Package untrusted has the type of a listing in which a page's words stand among our own.
package untrusted

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// boundary parts two pieces. Nothing outside this package can put one in, but for the page scripts' JSON.
const boundary = "\x00"

// Text remembers where each of a page's texts begins and ends, so that they are screened one by one:
// neighbours in a list do not make a sentence. It is comparable, and its zero value is empty.
type Text struct{ marked string }

// Of is one text that a page wrote.
func Of(written string) Text {
	return Text{boundary + strings.ReplaceAll(written, boundary, "") + boundary}
}

// Sprintf puts our own words around Texts, which keep their pieces.
func Sprintf(format string, args ...any) Text {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(Text); ok {
			args[i] = text.marked
		}
	}
	return Text{fmt.Sprintf(format, args...)}
}

// Append is Sprintf after t.
func (t Text) Append(format string, args ...any) Text {
	return Text{t.marked + Sprintf(format, args...).marked}
}

// Lines joins texts with line breaks.
func Lines(lines []Text) Text {
	marked := make([]string, len(lines))
	for i, line := range lines {
		marked[i] = line.marked
	}
	return Text{strings.Join(marked, "\n")}
}

// Indent puts spaces before the text.
func (t Text) Indent(depth int) Text { return Text{strings.Repeat(" ", depth) + t.marked} }

// Item returns the text of a list's item without its indentation and dash, and the depth of that indentation.
func (t Text) Item() (_ Text, depth int) {
	rest := strings.TrimLeft(t.marked, " ")
	return Text{strings.TrimPrefix(rest, "- ")}, len(t.marked) - len(rest)
}

// Cut keeps at most so many characters.
func (t Text) Cut(characters int) Text { return Text{fmt.Sprintf("%.*s", characters, t.marked)} }

// IsEmpty reports whether it has no characters.
func (t Text) IsEmpty() bool { return strings.Trim(t.marked, boundary) == "" }

// Length counts its characters.
func (t Text) Length() int {
	return utf8.RuneCountInString(t.marked) - strings.Count(t.marked, boundary)
}

// Size is no less than its number of bytes.
func (t Text) Size() int { return len(t.marked) }

// String is the text as it reads, unscreened.
func (t Text) String() string { return strings.ReplaceAll(t.marked, boundary, "") }

// Screened is String, with screen applied to each piece.
func (t Text) Screened(screen func(piece string) string) string {
	var text strings.Builder
	for piece := range strings.SplitSeq(t.marked, boundary) {
		text.WriteString(screen(piece))
	}
	return text.String()
}

// UnmarshalText takes a line from the page scripts, which put a NUL on each side of a page's text and none in it.
func (t *Text) UnmarshalText(line []byte) error {
	t.marked = string(line)
	return nil
}

// Marker sets texts off from our own words for a model. A page cannot know its tag, so it cannot close that.
type Marker struct{ tag string }

// NewMarker has a random tag.
func NewMarker() Marker { return Marker{"untrusted-" + strings.ToLower(rand.Text()[:10])} }

// Enclose puts the tags around a text.
func (m Marker) Enclose(text string) string { return fmt.Sprintf("<%s>\n%s\n</%[1]s>", m.tag, text) }
