package yamlfile

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Nearest returns the name in among that word is most likely a misspelling of, or "" if none is near.
func Nearest(word string, among []string) string {
	typed := []rune(fold(word))
	best, least := "", max(1, len(typed)/3)+1
	for _, name := range among {
		want := []rune(fold(name))
		if len(typed) > 2*len(want) {
			continue
		}
		if d := edlib.OSADamerauLevenshteinDistance(string(typed), string(want)); d < least && d < len(want) {
			best, least = name, d
		}
	}
	if best != "" || len(typed) < 4 {
		return best
	}
	for _, name := range among {
		if strings.HasPrefix(fold(name), string(typed)) {
			return name
		}
	}
	return ""
}

// Canonical returns the name in among that equals word, ignoring case, _ and -, or "".
func Canonical(word string, among []string) string {
	for _, name := range among {
		if fold(name) == fold(word) {
			return name
		}
	}
	return ""
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }
