// Package secrets finds keys, tokens and passwords in outgoing text, and keeps them out of what is logged or stored.
package secrets

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Finding is one secret. Printing it shows only its kind.
type Finding struct {
	Kind  string // the id of the rule
	value string
	// encoded is the value as it was written, if that was percent-encoded. Encoders differ in what they escape.
	encoded string
}

func (f Finding) String() string { return f.Kind }

// Findings lists each secret once.
type Findings []Finding

// Kinds names the kinds of secret, each once.
func (found Findings) Kinds() (kinds []string) {
	for _, f := range found {
		if !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// InText returns the secrets in a text, also those that are percent-encoded.
func InText(text string) Findings {
	var s scan
	s.text(text, text)
	if decoded := percentDecoded(text); decoded != text {
		s.text(decoded, text)
	}
	return s.found
}

// InFile returns the secrets in a file's bytes. It does not unpack archives or documents.
func InFile(ctx context.Context, name string, data []byte) (Findings, error) {
	const piece, overlap = 1 << 20, 32 << 10
	s := scan{fileName: name}
	for _, r := range rules().Rules {
		if r.Regex == "" && r.appliesTo(s.fileName) {
			s.add(Finding{Kind: r.ID})
		}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	for ; err == nil; err = ctx.Err() {
		text := string(data[:min(len(data), piece)])
		if s.text(text, text); len(data) <= piece {
			return s.found, nil
		}
		data = data[piece-overlap:]
	}
	return nil, err
}

type scan struct {
	fileName string
	found    Findings
	seen     map[Finding]bool
	kinds    map[string]string // by value
}

func (s *scan) add(f Finding) {
	if s.seen == nil {
		s.seen, s.kinds = map[Finding]bool{}, map[string]string{}
	}
	if !s.seen[f] {
		s.seen[f], s.kinds[f.value], s.found = true, f.Kind, append(s.found, f)
	}
}

func (s *scan) text(text, original string) {
	const shortest = 12 // no secret with its keyword is shorter
	if len(text) < shortest {
		return
	}
	set := rules()
	for i, windows := range set.windows(text) {
		r := set.Rules[i]
		if len(windows) == 0 || !r.appliesTo(s.fileName) {
			continue
		}
		if r.spansLines() {
			windows = []window{{0, len(text)}}
		}
		for _, w := range windows {
			for _, groups := range r.compiled().FindAllStringSubmatch(text[w.start:w.end], -1) {
				if secret := r.secretIn(groups); secret != "" {
					s.add(Finding{Kind: r.ID, value: strings.Clone(secret)})
				}
			}
		}
	}
	s.pasted(text, original)
}

type window struct{ start, end int }

// windows returns, for each rule, the stretches of text around its keywords. They do not overlap.
func (set *ruleSet) windows(text string) [][]window {
	all := make([][]window, len(set.Rules))
	for at := 0; at+1 < len(text); at++ {
		first, second := lower(text[at]), lower(text[at+1])
		if !set.starts[int(first)<<8|int(second)] {
			continue
		}
		for _, word := range set.byStart[[2]byte{first, second}] {
			if end := at + len(word.text); end <= len(text) && lower(text[end-1]) == word.text[len(word.text)-1] && strings.EqualFold(text[at:end], word.text) {
				all[word.rule] = widen(all[word.rule], text, at, end+set.Rules[word.rule].reach)
			}
		}
	}
	return all
}

// widen adds the window from start to end, extended to the whitespace on either side.
func widen(windows []window, text string, start, end int) []window {
	floor := 0
	if last := len(windows) - 1; last >= 0 {
		floor = windows[last].end
	}
	if end = min(end, len(text)); end <= floor {
		return windows
	}
	for start > floor && text[start] > ' ' {
		start--
	}
	for end < len(text) && text[end] > ' ' {
		end++
	}
	if floor > 0 && start <= floor {
		windows[len(windows)-1].end = end
		return windows
	}
	return append(windows, window{start, end})
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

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
			// A password has symbols that JSON escapes, and may have no long run.
			inJSON, _ := json.Marshal(f.value)
			quoted := strconv.Quote(f.value)
			parts = append(parts, f.value, url.PathEscape(f.value), url.QueryEscape(f.value), string(inJSON[1:len(inJSON)-1]), quoted[1:len(quoted)-1])
		}
		if f.encoded != "" {
			parts = append(parts, f.encoded)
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
	for _, part := range slices.Compact(parts) {
		pairs = append(pairs, part, Placeholder)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func isSeparator(r rune) bool {
	return (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}
