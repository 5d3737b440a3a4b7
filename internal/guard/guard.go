// Package guard admits one operation at a time: it asks the policy and, where that says so, the human,
// and writes the decision to the audit log before anything acts on it.
package guard

import (
	"context"
	"crypto/rand"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// Guard joins the policy to the audit log.
type Guard struct {
	policy      atomic.Pointer[policy.Guard]
	log         *audit.Log
	connections connectionCache
	// inside has the hosts whose names lead to a private network. The policy must list each, which bounds them.
	inside sync.Map
	// Vault, unless nil, has the secrets that the agent types by name. Set it before the first call.
	Vault *secrets.Vault
}

// New returns a Guard. It does not own the log.
func New(rules *policy.Guard, log *audit.Log) *Guard {
	g := &Guard{log: log}
	g.SetPolicy(rules)
	return g
}

// Policy returns the rules in force.
func (g *Guard) Policy() *policy.Guard { return g.policy.Load() }

// Frozen returns a Guard that keeps the rules now in force.
func (g *Guard) Frozen() *Guard { return New(g.Policy(), g.log) }

// SetPolicy replaces the rules, also for the calls and runs that have begun.
func (g *Guard) SetPolicy(rules *policy.Guard) { g.policy.Store(rules) }

// Reachable decides one connection for the network gate. There are too many of these to log one by one, so
// refusals are summed up by host.
func (g *Guard) Reachable(ctx context.Context, origin string, address netip.Addr) policy.Decision {
	d := g.connections.decide(ctx, g.Policy(), policy.Request{Operation: policy.LoadResource, URL: origin, Address: address})
	if d.Allowed && policy.IsPrivateNetwork(address) {
		g.inside.Store(hostOf(origin), true)
	}
	return d
}

// Attachable decides an IP address of a browser's endpoint, whose name has been admitted or approved.
func (g *Guard) Attachable(ctx context.Context, origin string, address netip.Addr) policy.Decision {
	d := g.Policy().Decide(ctx, policy.Request{Operation: policy.AttachBrowser, URL: origin, Address: address})
	d.Allowed = d.Allowed || d.Ask
	return d
}

// Begin opens the scope of a call, which the caller must End. It logs nothing yet.
func (g *Guard) Begin(tool string, caller Caller) *Scope {
	s := g.Background(tool)
	s.caller = caller
	s.enter()
	return s
}

// Background returns a scope for work that belongs to no call. Nobody can be asked in it.
func (g *Guard) Background(name string) *Scope {
	return &Scope{ID: NewID("c"), guard: g, tool: name, started: time.Now(), callState: &callState{admitted: map[policy.Operation]bool{}, named: sync.OnceValues(g.Vault.Load)}}
}

// BackgroundIn is Background for what an app does by itself.
func (g *Guard) BackgroundIn(app App) *Scope {
	s := g.Background("app")
	s.caller.App = func() App { return app }
	return s
}

// NewID returns an id that cannot be guessed.
func NewID(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:16])
}

// connectionCache lets a page's burst of requests to one origin share a decision. It is cleared each second,
// because a custom rule may depend on the time.
type connectionCache struct {
	mu      sync.Mutex
	since   time.Time
	rules   *policy.Guard
	allowed map[policy.Request]policy.Decision
}

func (c *connectionCache) decide(ctx context.Context, rules *policy.Guard, request policy.Request) policy.Decision {
	c.mu.Lock()
	if time.Since(c.since) > time.Second || c.rules != rules {
		c.since, c.rules, c.allowed = time.Now(), rules, map[policy.Request]policy.Decision{}
	}
	allowed := c.allowed
	d, known := allowed[request]
	c.mu.Unlock()
	if known {
		return d
	}
	if d = rules.Decide(ctx, request); d.Allowed {
		c.mu.Lock()
		defer c.mu.Unlock()
		allowed[request] = d
	}
	return d
}
