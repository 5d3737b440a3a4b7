package secrets

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// Placeholder replaces a secret.
const Placeholder = "[secret removed]"

// Redact removes every secret that the rules find in a text.
func Redact(text string) string { return InText(text).Redact(text) }

// Redact removes these secrets from a text. It also removes their long alphanumeric runs, which survive when a secret
// is escaped, URL-encoded or wrapped.
func (found Findings) Redact(text string) string {
	var parts []string
	for _, f := range found {
		if f.value != "" {
			parts = append(parts, f.value, url.PathEscape(f.value), url.QueryEscape(f.value))
		}
		for run := range strings.FieldsFuncSeq(f.value, isSeparator) {
			if len(run) >= 16 || len(run) >= 8 && strings.ContainsAny(run, "0123456789") {
				parts = append(parts, run)
			}
		}
	}
	if len(parts) == 0 {
		return text
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, part := range parts {
		pairs = append(pairs, part, Placeholder)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func isSeparator(r rune) bool {
	return (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}
