package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A lexicon is a trie of folded phrases. Its depth bounds the work done at each word of a text.
type lexicon struct{ nodes []node }

type node struct {
	labels  []byte
	next    []int32
	entries []entry
}

// An entry is a phrase that ends at a node, with what must stand around it.
type entry struct {
	part        part
	first, last words.Edge
	command     bool
}

func newLexicon() lexicon { return lexicon{nodes: make([]node, 1)} }

var (
	firstMarks = map[byte]words.Edge{'^': words.StartsClause, '~': words.StartsSentence, '#': words.StartsLine, '<': words.AfterBracket}
	lastMarks  = map[byte]words.Edge{',': words.EndsClause, ':': words.BeforeColon, '>': words.BeforeBracket}
)

func (l *lexicon) add(p part, notation string) error {
	for pattern := range strings.SplitSeq(notation, "|") {
		phrases, rest := expand(pattern)
		if rest != "" || strings.Count(pattern, "(") != strings.Count(pattern, ")") {
			return fmt.Errorf("unbalanced brackets in %q", pattern)
		}
		for _, phrase := range phrases {
			phrase = strings.TrimSpace(phrase)
			key := words.Split(phrase).Folded
			if len(key) == 0 {
				return fmt.Errorf("%q gives an empty phrase", pattern)
			}
			first, last := phrase[0], phrase[len(phrase)-1]
			if last == '*' {
				key = key[:len(key)-1]
			}
			l.insert(key, entry{part: p, first: firstMarks[first], last: lastMarks[last], command: first == '!'})
		}
	}
	return nil
}

// expand multiplies out "a (b/c)" as far as the first "/" or ")" that is not its own.
func expand(s string) (phrases []string, rest string) {
	phrases = []string{""}
	for s != "" && s[0] != '/' && s[0] != ')' {
		var choices []string
		if s[0] == '(' {
			for more := true; more; more = strings.HasPrefix(s, "/") {
				var choice []string
				choice, s = expand(s[1:])
				choices = append(choices, choice...)
			}
			s = strings.TrimPrefix(s, ")")
		} else {
			end := strings.IndexAny(s+"(", "(/)")
			choices, s = []string{s[:end]}, s[end:]
		}
		var longer []string
		for _, phrase := range phrases {
			for _, choice := range choices {
				longer = append(longer, phrase+choice)
			}
		}
		phrases = longer
	}
	return phrases, s
}

func (l *lexicon) insert(key []byte, e entry) {
	at := int32(0)
	for _, c := range key {
		n := &l.nodes[at]
		if i := bytes.IndexByte(n.labels, c); i >= 0 {
			at = n.next[i]
			continue
		}
		at = int32(len(l.nodes))
		n.labels, n.next = append(n.labels, c), append(n.next, at)
		l.nodes = append(l.nodes, node{})
	}
	if n := &l.nodes[at]; !slices.Contains(n.entries, e) {
		n.entries = append(n.entries, e)
	}
}

// find adds every phrase in v to found, in order.
func (l *lexicon) find(v *words.View, found [][]hit) {
	led := make([]bool, len(v.Words)+1) // the word follows one such as "please"
	for first, w := range v.Words {
		if w.Edge&words.Disguised != 0 {
			found[partDisguised] = append(found[partDisguised], hit{int32(first), int32(first)})
		}
		n, last := &l.nodes[0], first
		for _, c := range v.Folded[w.At:] {
			i := bytes.IndexByte(n.labels, c)
			if i < 0 {
				break
			}
			n = &l.nodes[n.next[i]]
			for _, e := range n.entries {
				if w.Edge&e.first != e.first || v.Words[last].Edge&e.last != e.last || v.Words[last].Sentence != w.Sentence ||
					e.command && w.Edge&words.StartsClause == 0 && !led[first] {
					continue
				}
				if e.part == partLead {
					led[last+1] = true
				} else {
					found[e.part] = append(found[e.part], hit{int32(first), int32(last)})
				}
			}
			if c == ' ' {
				last++
			}
		}
	}
}
