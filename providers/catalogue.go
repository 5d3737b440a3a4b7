// Package providers is the catalogue of chat sites: one manifest for each, built in or written
// by the user, that says where the site is and how its page is laid out.
package providers

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Catalogue holds the known sites. Once AddURL is no longer called, it is safe for concurrent use.
// The manifests it returns share their slices with it: do not change their elements.
type Catalogue struct {
	mu        sync.Mutex
	manifests []Manifest
}

// Replace gives c the sites of another catalogue, which must not be changed afterwards.
func (c *Catalogue) Replace(with *Catalogue) {
	manifests := with.current()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.manifests = manifests
}

func (c *Catalogue) current() []Manifest {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.manifests
}

// All returns every manifest, ordered by id.
func (c *Catalogue) All() []Manifest {
	return slices.SortedFunc(slices.Values(c.current()), func(a, b Manifest) int {
		return strings.Compare(a.ID, b.ID)
	})
}

// Get returns the manifest with that id or alias, in any letter case.
func (c *Catalogue) Get(name string) (Manifest, error) {
	all := c.current()
	if i := indexOf(all, name); i >= 0 {
		return all[i], nil
	}
	var ids []string
	for _, m := range c.All() {
		ids = append(ids, m.ID)
	}
	return Manifest{}, fmt.Errorf("unknown provider %q; the providers are %s", name, strings.Join(ids, ", "))
}

// ForURL returns the site that has rawURL among its pages. Where several do, the one that names
// the host most narrowly wins, and then the one whose own address is nearest.
func (c *Catalogue) ForURL(rawURL string) (Manifest, bool) {
	u, err := parseURL(rawURL)
	if err != nil {
		return Manifest{}, false
	}
	var best Manifest
	var bestFit []int
	for _, m := range c.current() {
		fit := []int{m.hostFit(u), m.pathFit(u)}
		if fit[0] > 0 && slices.Compare(fit, bestFit) > 0 {
			best, bestFit = m, fit
		}
	}
	return best, bestFit != nil
}

// AddURL adds a chat site that has no manifest: it has no selectors and no minimum interval, and its origin is its
// only page host. A known id keeps its selectors and starts at rawURL; if that is not one of its pages, the origin
// replaces its page hosts and the interval and stealth are dropped.
func (c *Catalogue) AddURL(id, rawURL string) error {
	if err := checkID(id); err != nil {
		return err
	}
	u, err := parseURL(rawURL)
	if err != nil {
		return fmt.Errorf("provider %s: %w", id, err)
	}
	m := c.base(id)
	m.URL = strings.TrimSpace(rawURL)
	if m.hostFit(u) == 0 {
		m.Hosts.Pages = []string{origin(u)}
		m.MinInterval, m.Stealth = 0, false
		m.NeedsConversation = false
	} else if m.IsConversation(m.URL) {
		m.NeedsConversation = false
	}
	return c.put(m)
}

func (c *Catalogue) index(name string) int { return indexOf(c.manifests, name) }

func indexOf(all []Manifest, name string) int {
	name = canonical(name)
	return slices.IndexFunc(all, func(m Manifest) bool {
		return m.ID == name || slices.Contains(m.Aliases, name)
	})
}

// base returns the known manifest of that name, or else the defaults for a new one.
func (c *Catalogue) base(name string) Manifest {
	if i := c.index(name); i >= 0 {
		return c.manifests[i]
	}
	return Manifest{
		Version:      currentVersion,
		ID:           canonical(name),
		Name:         strings.TrimSpace(name),
		Kind:         Chat,
		Capabilities: Capabilities{Conversations: true, Code: true},
	}
}

// put adds m or replaces its earlier form, after the checks that span several fields.
func (c *Catalogue) put(m Manifest) error {
	if m.Kind == Search && !strings.Contains(m.URL, "{query}") {
		return fmt.Errorf("provider %s is a search site, so its url must hold {query}", m.ID)
	}
	for _, alias := range m.Aliases {
		if i := c.index(alias); i >= 0 && c.manifests[i].ID != m.ID {
			return fmt.Errorf("the alias %q already names the provider %s", alias, c.manifests[i].ID)
		}
	}
	if i := c.index(m.ID); i >= 0 {
		c.manifests[i] = m
	} else {
		c.manifests = append(c.manifests, m)
	}
	return nil
}

// pathFit is the length of the path of m's own address if u lies under it.
func (m Manifest) pathFit(u *url.URL) int {
	start, err := parseURL(m.URL)
	if err != nil {
		return 0
	}
	dir := strings.TrimSuffix(start.Path, "/") + "/"
	if !strings.HasPrefix(u.Path+"/", dir) {
		return 0
	}
	return len(dir)
}

func canonical(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
