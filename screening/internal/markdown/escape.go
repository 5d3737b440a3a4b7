package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// The reader is usually a model, for which a backslash is noise. So prose is escaped only where it would become a
// heading, a code fence, a link or an active tag when the Markdown is rendered.
var (
	blockOpener = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(\\s*)(#{1,6}\\s|```|~~~)") })
	linkOpener  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\]\((\s*<?(?:[a-z]+:[^\s:]|//))`) })
	activeTag   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<(?:!--|(?:script|style)\b|[a-z][a-z0-9]*[\s/][^<>]*?\b(?:src|srcset|href|style|data|action|on[a-z]+)\s*=)`)
	})
)

func escape(text string, atLineStart bool) string {
	if atLineStart && strings.ContainsAny(text, "#`~") {
		text = blockOpener().ReplaceAllString(text, `$1\$2`)
	}
	if strings.Contains(text, "](") {
		text = linkOpener().ReplaceAllString(text, `]\($1`)
	}
	if strings.Contains(text, "<") {
		text = activeTag().ReplaceAllString(text, `\$0`)
	}
	return text
}
