package rules

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A lexicon is a trie of folded phrases. Its depth bounds the work done at each word of a text.
// It links by index, with 0 for none, which makes it quick to build and free for the garbage collector.
type lexicon struct {
	roots   []int32
	nodes   []node
	entries []entry
}

type node struct {
	child, sibling, entry int32
	label                 byte
}

// An entry is a phrase that ends at a node, with the punctuation that it requires around it.
type entry struct {
	part        part
	first, last words.Edge
	command     bool
	next        int32 // another entry at the same node
}

func newLexicon() lexicon {
	return lexicon{roots: make([]int32, 1<<16), nodes: make([]node, 1, 1<<18), entries: make([]entry, 1, 1<<15)}
}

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
			if strings.HasSuffix(phrase, "*") {
				key = key[:max(0, len(key)-1)]
			}
			if len(key) < 2 {
				return fmt.Errorf("%q gives an empty phrase or a stem of one letter", pattern)
			}
			first, last := phrase[0], phrase[len(phrase)-1]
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

// step returns the node that c leads to, or 0.
func (l *lexicon) step(from int32, c byte) int32 {
	at := l.nodes[from].child
	for at != 0 && l.nodes[at].label != c {
		at = l.nodes[at].sibling
	}
	return at
}

// root returns where the node for a key's first two bytes is kept.
func (l *lexicon) root(key []byte) *int32 { return &l.roots[int(key[0])<<8|int(key[1])] }

func (l *lexicon) insert(key []byte, e entry) {
	root := l.root(key)
	if *root == 0 {
		*root, l.nodes = int32(len(l.nodes)), append(l.nodes, node{})
	}
	at := *root
	for _, c := range key[2:] {
		next := l.step(at, c)
		if next == 0 {
			next = int32(len(l.nodes))
			l.nodes = append(l.nodes, node{label: c, sibling: l.nodes[at].child})
			l.nodes[at].child = next
		}
		at = next
	}
	for i := l.nodes[at].entry; i != 0; i = l.entries[i].next {
		if e.next = l.entries[i].next; e == l.entries[i] {
			return
		}
	}
	e.next, l.nodes[at].entry = l.nodes[at].entry, int32(len(l.entries))
	l.entries = append(l.entries, e)
}

// byFrequency has the bytes of English text, the commonest last.
const byFrequency = "zqxjkvbpygfwmucldrhsnioate "

// pack lays each node's children side by side, the likeliest first.
// Walking them is most of the work of find, and as inserted they are far apart in memory.
func (l *lexicon) pack() {
	packed := make([]node, 1, len(l.nodes))
	var move func(first int32) int32
	move = func(first int32) int32 {
		if first == 0 {
			return 0
		}
		start := len(packed)
		for at := first; at != 0; at = l.nodes[at].sibling {
			packed = append(packed, l.nodes[at])
		}
		siblings := packed[start:]
		slices.SortFunc(siblings, func(a, b node) int {
			return strings.IndexByte(byFrequency, b.label) - strings.IndexByte(byFrequency, a.label)
		})
		for i := range siblings {
			siblings[i].sibling = int32(start + i + 1)
		}
		siblings[len(siblings)-1].sibling = 0
		for i, end := start, len(packed); i < end; i++ {
			child := move(packed[i].child)
			packed[i].child = child
		}
		return int32(start)
	}
	for i, root := range l.roots {
		l.roots[i] = move(root)
	}
	l.nodes = packed
}

// find adds every phrase in v to found, in order, and reports whether there was any.
func (l *lexicon) find(v *words.View, found [][]hit) (some bool) {
	led := make([]bool, len(v.Words)+1) // the word follows one such as "please"
	for first, w := range v.Words {
		if w.Edge&words.Disguised != 0 {
			found[partDisguised] = append(found[partDisguised], hit{int32(first), int32(first)})
		}
		text, last := v.Folded[w.At:], first
		for n, i := *l.root(text), 1; n != 0; n = l.step(n, text[i]) {
			for at := l.nodes[n].entry; at != 0; at = l.entries[at].next {
				switch e := &l.entries[at]; {
				case !e.fits(w, v.Words[last], led[first]):
				case e.part == partLead:
					led[last+1] = true
				default:
					found[e.part], some = append(found[e.part], hit{int32(first), int32(last)}), true
				}
			}
			if text[i] == ' ' {
				last++
			}
			if i++; i == len(text) {
				break
			}
		}
	}
	return some
}

func (e *entry) fits(first, last words.Word, led bool) bool {
	return first.Edge&e.first == e.first && last.Edge&e.last == e.last && first.Sentence == last.Sentence &&
		(!e.command || led || first.Edge&words.StartsClause != 0)
}

// An index is a hash table from a feature to its weight's position. Each word of a passage is looked up several
// times, which a map is too slow for. Only the built-in weights fill it.
type index []slot

type slot struct {
	key   uint64
	place int32
}

func newIndex(size int) index { return make(index, 2<<bits.Len(uint(size))) }

// slot returns the slot that contains f, or the empty one where it belongs.
func (x index) slot(f feature) *slot {
	key, mask := f.key(), uint64(len(x)-1)
	for i := key * 0x9E3779B97F4A7C15 >> 40; ; i++ {
		if s := &x[i&mask]; s.key == key || s.key == 0 {
			return s
		}
	}
}

func (x index) put(f feature, place int32) { *x.slot(f) = slot{f.key(), place} }

// find returns 0 for a feature that is not there.
func (x index) find(f feature) int32 { return x.slot(f).place }
