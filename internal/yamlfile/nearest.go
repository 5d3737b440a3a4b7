package yamlfile

import "strings"

// Nearest returns the name in among that word is most likely a misspelling of, or "" if none is near.
func Nearest(word string, among []string) string {
	typed := []rune(fold(word))
	best, least := "", max(1, len(typed)/3)+1
	for _, name := range among {
		want := []rune(fold(name))
		if len(typed) > 2*len(want) {
			continue
		}
		if d := distance(typed, want); d < least && d < len(want) {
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

// distance is the edit distance between a and b, with a swap of neighbours as one edit.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			replace := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			d[i][j] = min(replace, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
