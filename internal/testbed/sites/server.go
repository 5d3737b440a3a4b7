// Package sites serves a working imitation of each built-in provider on loopback, at its real
// host and paths. The pages follow what is published about the sites' markup, decoys included,
// and share no code with the engine that they test. A Script makes one misbehave.
package sites

import (
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// Server is all the sites. Its methods are safe for concurrent use; each takes a provider's id,
// and panics on an unknown one.
type Server struct {
	secure  *httptest.Server
	spki    string
	ctx     context.Context // ends with the test
	working sync.WaitGroup

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced by update
	providers map[string]*provider
}

// provider is the state of one provider. Server.mu guards it.
type provider struct {
	main          site
	script        Script
	conversations map[string][]*exchange
	exchanges     []*exchange // an exchange's id is its index
	uploads       []File
	presses       Presses
	draft         string
	plain         *httptest.Server
}

// Start serves the sites until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	if _, err := chatScript(); err != nil {
		t.Fatalf("bundle the test sites' script: %v", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{ctx: ctx, changed: make(chan struct{}), providers: map[string]*provider{}}
	for _, at := range allSites {
		if s.providers[at.provider] == nil {
			s.providers[at.provider] = &provider{
				main:          at,
				script:        Script{}.withDefaults(at.provider),
				conversations: map[string][]*exchange{},
			}
		}
	}
	config, spki, err := selfSigned(hosts())
	if err != nil {
		cancel()
		t.Fatalf("make a certificate for the test sites: %v", err)
	}
	s.spki = spki
	s.secure = s.listen(s.serveByHost)
	s.secure.TLS, s.secure.EnableHTTP2 = config, true
	s.secure.StartTLS()
	t.Cleanup(func() {
		cancel()
		s.close()
	})
	return s
}

func (s *Server) listen(handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.ctx, cancel)()
		handle(w, r.WithContext(ctx))
	}))
	// Browsers drop spare connections in mid-handshake.
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	return server
}

func (s *Server) close() {
	servers := []*httptest.Server{s.secure}
	for id := range s.providers {
		servers = append(servers, look(s, id, func(p *provider) *httptest.Server { return p.plain }))
	}
	for _, server := range servers {
		if server != nil {
			server.CloseClientConnections()
			server.Close()
		}
	}
	s.working.Wait()
}

// hosts lists every host that is served: pages, their assets and sign-in pages.
func hosts() []string {
	hosts := append(slices.Collect(maps.Keys(movedHosts)), researchHost, pictureHost)
	for _, at := range allSites {
		hosts = append(hosts, at.host, at.assetHost)
		if u, err := url.Parse(at.signIn); err == nil && u.Host != "" {
			hosts = append(hosts, u.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// Addr is the TLS listener's address.
func (s *Server) Addr() string { return s.secure.Listener.Addr().String() }

// Flags returns the flags that send webpuppet-mcp here for each of Hosts, and make its browser
// accept the certificate.
func (s *Server) Flags() []string {
	var flags []string
	for _, host := range hosts() {
		flags = append(flags, "--resolve", host+"="+s.Addr())
	}
	return append(flags, "--browser-arg=--ignore-certificate-errors-spki-list="+s.spki)
}

// BrowserFlags do the same for a browser that a test starts, which then finds nothing else but loopback.
func (s *Server) BrowserFlags() []string {
	var rules string
	for _, host := range hosts() {
		rules += "MAP " + host + " " + s.Addr() + ", "
	}
	return []string{"--host-resolver-rules=" + rules + "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--ignore-certificate-errors-spki-list=" + s.spki}
}

// PlainURL returns the start page of the provider's twin: the same site and state, over plain
// HTTP at a loopback origin of its own.
func (s *Server) PlainURL(id string) string {
	return look(s, id, func(p *provider) string {
		if p.plain == nil {
			p.plain = s.listen(func(w http.ResponseWriter, r *http.Request) { s.serveSite(w, r, p.main) })
			p.plain.Start()
		}
		return p.plain.URL + p.main.start
	})
}

// Script sets how the provider's later page loads and prompts go.
func (s *Server) Script(id string, script Script) {
	s.update(id, func(p *provider) { p.script = script.withDefaults(id) })
}

// Seed stores a conversation and returns its address. With no turns, it makes an empty notebook.
func (s *Server) Seed(id string, turns ...Turn) (conversationURL string) {
	s.update(id, func(p *provider) {
		conversation := p.main.newConversationID()
		p.conversations[conversation] = nil
		for _, turn := range turns {
			e := p.add(Prompt{Text: turn.Prompt, Conversation: conversation}, Script{}.withDefaults(id))
			e.seeded, e.events = true, []event{{Type: "text", Text: turn.Answer}, {Type: "done"}}
		}
		conversationURL = "https://" + p.main.host + p.main.conversation + conversation
	})
	return conversationURL
}

// Received returns the prompts that reached the provider, oldest first.
func (s *Server) Received(id string) []Prompt {
	return look(s, id, func(p *provider) (prompts []Prompt) {
		for _, e := range p.exchanges {
			if !e.seeded {
				prompts = append(prompts, e.prompt)
			}
		}
		return prompts
	})
}

// Forget starts the provider's record of prompts, presses and drafts afresh.
func (s *Server) Forget(id string) {
	s.update(id, func(p *provider) {
		for _, e := range p.exchanges {
			e.seeded = true
		}
		p.presses, p.draft = Presses{}, ""
	})
}

// Release lets each unfinished answer past one held pause: the one it is in, or else its next.
func (s *Server) Release(id string) {
	s.update(id, func(p *provider) {
		for _, e := range p.exchanges {
			e.releases++
		}
	})
}

// Holding reports whether an answer is waiting for Release.
func (s *Server) Holding(id string) bool {
	return look(s, id, func(p *provider) bool {
		return slices.ContainsFunc(p.exchanges, func(e *exchange) bool { return e.holds > e.releases && !e.ended() })
	})
}

// Presses returns how often the provider's controls were used.
func (s *Server) Presses(id string) Presses {
	return look(s, id, func(p *provider) Presses { return p.presses })
}

// Draft returns what a composer of the provider last held.
func (s *Server) Draft(id string) string {
	return look(s, id, func(p *provider) string { return p.draft })
}

func (s *Server) scriptOf(id string) Script {
	return look(s, id, func(p *provider) Script { return p.script })
}

// look runs f on a provider's state under the lock.
func look[T any](s *Server, id string, f func(*provider) T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.providers[id]
	if p == nil {
		panic("sites: unknown provider " + id)
	}
	return f(p)
}

// update changes a provider's state and wakes those who await it.
func (s *Server) update(id string, change func(*provider)) {
	look(s, id, func(p *provider) any {
		change(p)
		close(s.changed)
		s.changed = make(chan struct{})
		return nil
	})
}

// await blocks until ready holds, and returns false if ctx ends first.
func (s *Server) await(ctx context.Context, id string, ready func(*provider) bool) bool {
	for {
		changed := look(s, id, func(p *provider) chan struct{} {
			if ready(p) {
				return nil
			}
			return s.changed
		})
		if changed == nil {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
