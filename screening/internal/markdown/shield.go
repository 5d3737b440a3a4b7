package markdown

import "strings"

// The converter rewrites some characters wherever they are. They pass through it as NUL and a letter,
// which parsed HTML cannot contain.
const hardNewline = "\x00n"

var (
	textShield    = strings.NewReplacer("<", "\x00l", ">", "\x00g", "\uF002", "\x00f")
	literalShield = strings.NewReplacer("\n", hardNewline, "\r", "\x00r", "\uF002", "\x00f")
	shieldRemover = strings.NewReplacer("\x00l", "<", "\x00g", ">", "\x00f", "\uF002", "\x00r", "\r", hardNewline, "\n")
)

func unshield(s string) string { return shieldRemover.Replace(s) }
