package markdown

import (
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const activeTagPattern = `(?i)<(?:!--|(?:script|style)\b|[a-z][a-z0-9]*[\s/][^<>]*?\b(?:src|srcset|href|style|data|action|on[a-z]+)\s*=)`

// The reader is usually a model, for which a backslash is noise. So prose is escaped only where it would become a
// heading, a code fence, a link or an active tag when the Markdown is rendered.
var (
	blockOpener = lazy.Regexp("^(\\s*)(#{1,6}\\s|```|~~~)")
	linkOpener  = lazy.Regexp(`(?i)\]\((\s*<?(?:[a-z]+:[^\s:]|//))`)
	activeTag   = lazy.Regexp(activeTagPattern)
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

// Raw text is Markdown that a page shows unrendered. It is kept as written, except that active tags and links outside
// its code are escaped.
var (
	fenceOpener  = lazy.Regexp("^( {0,3})(?:(`{3,})[^`]*$|(~{3,}))")
	spanOrActive = lazy.Regexp("\\\\[\\\\`]|``+|`[^`\n]+`+|" + activeTagPattern + `|\]\(\s*<?[a-z][a-z0-9+.-]*[:&]`)
	webLink      = lazy.Regexp(`(?i)(\W)(https?|mailto):$`)
)

func escapeRaw(text string) string {
	var out, prose strings.Builder
	var margin, fence string
	inHTML := false // where a renderer sees no fence
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		if fence != "" && (bare == "" || strings.HasPrefix(line, margin)) {
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
			out.WriteString(line)
			continue
		}
		fence, inHTML = "", inHTML || strings.HasPrefix(bare, "<")
		prose.WriteString(line)
		if opener := fenceOpener().FindStringSubmatch(line); opener != nil && !inHTML {
			margin, fence = opener[1], opener[2]+opener[3]
			out.WriteString(escapeActive(prose.String()))
			prose.Reset()
		}
	}
	return out.String() + escapeActive(prose.String())
}

func escapeActive(prose string) string {
	return spanOrActive().ReplaceAllStringFunc(prose, func(found string) string {
		switch {
		case found[0] == '<':
			return `\` + found
		case found[0] == ']' && !webLink().MatchString(found):
			return `]\` + found[1:]
		case found[0] == '`' && strings.HasSuffix(found, "``"): // not a span, as its ends differ
			return activeTag().ReplaceAllString(found, `\$0`)
		}
		return found
	})
}
