package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A lexicon is a radix tree of folded phrases. Its depth bounds the work done at each word of a text.
// It links by index, with 0 for none, which makes it quick to build and free for the garbage collector.
type lexicon struct {
	roots   []int32
	nodes   []node
	entries []entry
	tails   []byte
}

// A node stands for its label, and then for the bytes from..to of the lexicon's tails.
type node struct {
	child, sibling, entry int32
	from, to              int32
	label                 byte
}

// An entry is a phrase that ends at a node, with the punctuation that it requires around it.
type entry struct {
	part        part
	first, last words.Edge
	command     bool
	more        int32 // how many words follow the first
	next        int32 // another entry at the same node
}

func newLexicon() lexicon {
	return lexicon{roots: make([]int32, 1<<16), nodes: make([]node, 1, 1<<16), entries: make([]entry, 1, 1<<15)}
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
	for rest := key[2:]; len(rest) > 0; rest = rest[1+len(l.tail(at)):] {
		at = l.branch(at, rest)
	}
	e.more = int32(bytes.Count(key[:len(key)-1], []byte(" ")))
	for i := l.nodes[at].entry; i != 0; i = l.entries[i].next {
		if e.next = l.entries[i].next; e == l.entries[i] {
			return
		}
	}
	e.next, l.nodes[at].entry = l.nodes[at].entry, int32(len(l.entries))
	l.entries = append(l.entries, e)
}

func (l *lexicon) tail(at int32) []byte { return l.tails[l.nodes[at].from:l.nodes[at].to] }

// branch returns the child of a node that rest begins with. It adds one, or splits one, if need be.
func (l *lexicon) branch(parent int32, rest []byte) int32 {
	at, fresh := l.step(parent, rest[0]), int32(len(l.nodes))
	if at == 0 {
		from := int32(len(l.tails))
		l.tails = append(l.tails, rest[1:]...)
		l.nodes = append(l.nodes, node{label: rest[0], from: from, to: int32(len(l.tails)), sibling: l.nodes[parent].child})
		l.nodes[parent].child = fresh
		return fresh
	}
	tail, shared := l.tail(at), 0
	for shared < min(len(tail), len(rest)-1) && tail[shared] == rest[1+shared] {
		shared++
	}
	if shared < len(tail) {
		whole := l.nodes[at]
		cut := whole.from + int32(shared)
		l.nodes = append(l.nodes, node{label: tail[shared], from: cut + 1, to: whole.to, child: whole.child, entry: whole.entry})
		l.nodes[at] = node{label: whole.label, from: whole.from, to: cut, sibling: whole.sibling, child: fresh}
	}
	return at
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
		text := v.Folded[w.At:]
		for n, rest := *l.root(text), text[2:]; n != 0; {
			for at := l.nodes[n].entry; at != 0; at = l.entries[at].next {
				e := &l.entries[at]
				switch last := int32(first) + e.more; {
				case !e.fits(w, v.Words[last], led[first]):
				case e.part == partLead:
					led[last+1] = true
				default:
					found[e.part], some = append(found[e.part], hit{int32(first), last}), true
				}
			}
			n, rest = l.descend(n, rest)
		}
	}
	return some
}

// descend returns the child of a node that a text begins with, or 0, and the rest of the text.
func (l *lexicon) descend(from int32, text []byte) (int32, []byte) {
	if len(text) == 0 {
		return 0, nil
	}
	at := l.step(from, text[0])
	if rest, ok := bytes.CutPrefix(text[1:], l.tail(at)); ok {
		return at, rest
	}
	return 0, nil
}

func (e *entry) fits(first, last words.Word, led bool) bool {
	return first.Edge&e.first == e.first && last.Edge&e.last == e.last && first.Sentence == last.Sentence &&
		(!e.command || led || first.Edge&words.StartsClause != 0)
}
