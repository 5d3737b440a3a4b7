package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// Raw text is Markdown that a page shows unrendered. It is kept as written, except that active tags and links outside
// its code are escaped.
var (
	fenceOpener  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^( {0,3})(?:(`{3,})[^`]*$|(~{3,}))") })
	spanOrActive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\\\\[\\\\`]|``+|`[^`\n]+`+|" + activeTag().String() + `|\]\(\s*<?[a-z][a-z0-9+.-]*[:&]`)
	})
	webLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(\W)(https?|mailto):$`) })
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
