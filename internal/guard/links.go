package guard

import (
	"cmp"
	"hash/maphash"
	"net/url"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// linksKept is how many of the newest links are sure to be remembered. Twice as many may be.
	linksKept = 100_000
	// maxSuspects bounds the hosts that links may be suspect for. Past it, every link is.
	maxSuspects = 10_000
	// A longer text is not searched for hosts, and makes all of its site's links suspect.
	maxSearched = 4096
)

// links are the addresses that a client has found in pages, or been to. Such an address was not made from what
// the client has read, unless the client had the page show it, which makes it suspect.
type links struct {
	seed         maphash.Seed
	newer, older map[uint64]struct{}
	// written has the origins whose pages the agent may have filled, and named the hosts that it has put in a text.
	written, named map[string]bool
}

func newLinks() links {
	return links{seed: maphash.MakeSeed(), newer: map[uint64]struct{}{}, written: map[string]bool{}, named: map[string]bool{}}
}

func (l *links) add(u *url.URL) {
	if len(l.newer) >= linksKept {
		l.older, l.newer = l.newer, map[uint64]struct{}{}
	}
	l.newer[maphash.String(l.seed, u.String())] = struct{}{}
}

func (l *links) has(u *url.URL) bool {
	key := maphash.String(l.seed, u.String())
	_, isNewer := l.newer[key]
	_, isOlder := l.older[key]
	return isNewer || isOlder
}

func (l *links) isFull() bool { return len(l.written)+len(l.named) >= maxSuspects }

func (l *links) isSuspect(origin string, link *url.URL) bool {
	return l.isFull() || l.written[origin] || l.named[link.Hostname()]
}

var (
	hostName = lazy.Regexp(`[\pL\pN_-]+(\.[\pL\pN_-]+)+`)
	// An address ends at a bracket that it has not opened, as in a Markdown link.
	webAddress = lazy.Regexp(`https?://(?:[^\s<>"()\x60]|\([^\s<>"()]*\))+`)
)

// noteSent keeps a client from making its own link, by sending it to a site that shows it back.
func (m *Memory) noteSent(q inquiry) {
	text, edits := cmp.Or(q.prompt, q.typed), q.edits && q.Operation == policy.TypeText
	if m == nil || !q.Composed && !q.RunsScript() && text == "" && !edits && len(q.files) == 0 {
		return
	}
	u, err := policy.CanonicalURL(q.URL)
	if err != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if q.Reads == nil {
		if q.Composed {
			m.links.add(u)
		}
		return
	} else if m.links.isFull() {
		return
	}
	if q.Composed {
		query, _ := url.QueryUnescape(u.RawQuery)
		text = strings.Join([]string{text, u.Path, u.RawQuery, query, u.Fragment}, " ")
	}
	// A model can be asked for a link without its host being named.
	if q.RunsScript() || edits || len(q.files) > 0 || len(text) > maxSearched || q.Operation == policy.SendPrompt && m.beyondProviders {
		m.links.written[originOf(q.URL)] = true
	}
	for _, name := range hostName().FindAllString(text[:min(len(text), maxSearched)], -1) {
		m.links.named[hostOf("https://"+name)] = true
	}
}

// NoteLinks remembers the addresses in a text that the client is shown of a page.
func (s *Scope) NoteLinks(page, text string) {
	m := s.caller.Memory
	if m == nil {
		return
	}
	origin := originOf(page)
	for {
		// The pattern is slow over a long text, and need only run where an address may begin.
		start := strings.Index(text, "http")
		if start < 0 {
			return
		}
		word := text[start:]
		if end := strings.IndexAny(word, " \n"); end >= 0 {
			word = word[:end]
		}
		text = text[start+len(word):]
		for _, found := range webAddress().FindAllString(strings.ReplaceAll(word, "](", " "), -1) {
			m.noteLink(origin, found)
			if bare := strings.TrimRight(found, ".,;:!?*'"); bare != found {
				m.noteLink(origin, bare)
			}
		}
	}
}

func (m *Memory) noteLink(origin, address string) {
	if link, err := policy.CanonicalURL(address); err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		if !m.links.isSuspect(origin, link) {
			m.links.add(link)
		}
	}
}

// IsLink reports whether the client has found exactly this address in a page, or been there.
func (s *Scope) IsLink(address string) bool {
	m := s.caller.Memory
	link, err := policy.CanonicalURL(address)
	if m == nil || err != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.links.has(link)
}

// HasReadPrivate reports whether what the agent composes from now on could hold private data.
func (s *Scope) HasReadPrivate() bool { return s.caller.Memory.complete(policy.Request{}).Reads != nil }

// Follow reports whether the agent may have composed the address that a page leads to, and otherwise remembers it
// as a link. carries says that the page has the agent's own input.
func (s *Scope) Follow(page, address string, carries bool) (composed bool) {
	m := s.caller.Memory
	link, err := policy.CanonicalURL(address)
	if m == nil || err != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.links.has(link) && (carries || m.links.isSuspect(originOf(page), link)) {
		return true
	}
	m.links.add(link)
	return false
}
