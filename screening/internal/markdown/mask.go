package markdown

import "strings"

// The converter rewrites some characters wherever they are. They are masked as NUL and a letter, which parsed HTML cannot contain.
const hardNewline = "\x00n"

var (
	textMasker    = strings.NewReplacer("<", "\x00l", ">", "\x00g", "\uF002", "\x00f")
	literalMasker = strings.NewReplacer("\n", hardNewline, "\r", "\x00r", "\uF002", "\x00f")
	unmasker      = strings.NewReplacer("\x00l", "<", "\x00g", ">", "\x00f", "\uF002", "\x00r", "\r", hardNewline, "\n")
)
