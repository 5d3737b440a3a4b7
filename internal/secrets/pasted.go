package secrets

import (
	"cmp"
	"strings"
)

// The kinds of secret that are known by where they stand, since they have no shape of their own.
const (
	kindAWS        = "aws-secret-access-key"
	kindConnection = "connection-password"
	kindPassword   = "env-password"
	kindSecret     = "env-secret"
)

// longestValue bounds the search for a value's end, so that a text without spaces takes linear time.
const longestValue = 512

// spot is where a secret stands in a text. Its zero value is no secret.
type spot struct {
	kind       string
	start, end int
}

// pasted finds the secrets in settings and connection addresses. The text is the original, or that percent-decoded.
func (s *scan) pasted(text, original string) {
	source := encodedText{text: original}
	for at := 1; at < len(text); at++ {
		var found spot
		switch b := text[at]; {
		case !anchors[b]:
			continue
		case b == '@':
			found = passwordInDriverAddress(text, at)
		case strings.HasPrefix(text[at:], "://"):
			found = passwordInURL(text, at)
		default:
			found = secretInSetting(text, at)
		}
		if found.kind == "" {
			continue
		}
		at = max(at, found.end)
		f := Finding{Kind: found.kind, value: strings.Clone(text[found.start:found.end])}
		if len(original) != len(text) {
			if written := original[source.offsetOf(found.start):source.offsetOf(found.end)]; written != f.value {
				f.encoded = strings.Clone(written)
			}
		}
		// A token that a rule knows by its shape keeps that rule's more exact kind.
		f.Kind = cmp.Or(s.kinds[f.value], f.Kind)
		s.add(f)
	}
}

type byteSet [256]bool

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

var (
	anchors   = setOf("=:@")
	nameBytes = setOf(letters + digits + "_.-")
	quotes    = setOf("\"'`")
	blanks    = setOf(" \t")
)

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// skip returns the end of the run of members that begins at an offset.
func (set *byteSet) skip(text string, at int) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}

// skipBack returns the start of the run of members that ends at an offset.
func (set *byteSet) skipBack(text string, at int) int {
	for at > 0 && set[text[at-1]] {
		at--
	}
	return at
}

// wordEnd returns the offset of the first space, escaped line break or stop byte, or start if there is none in reach.
func wordEnd(text string, start int, stops string) int {
	for at := start; at-start <= longestValue; at++ {
		if at == len(text) || text[at] <= ' ' || strings.IndexByte(stops, text[at]) >= 0 || isEscapedBreak(text[at:]) {
			return at
		}
	}
	return start
}

func isEscapedBreak(text string) bool {
	return len(text) > 1 && text[0] == '\\' && strings.IndexByte(`nr"`, text[1]) >= 0
}
