package session

import (
	"cmp"
	"slices"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/signins"
)

// memoryOf returns a stateless client's memory. Past the limit on clients they share one, as none may be forgotten.
func (p *Pool) memoryOf(client string) *guard.Memory {
	if p.memories[client] == nil && len(p.memories) >= maxClients {
		client = ""
	}
	if p.memories[client] == nil {
		p.memories[client] = guard.NewMemory()
	}
	return p.memories[client]
}

func (w *Workspace) noteIsolatedSignIn(origin string) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	if !slices.Contains(w.signedIn, origin) {
		w.signedIn = append(w.signedIn, origin)
	}
}

// MayBeSignedIn reports whether a session's pages of an origin may be those of the human's account.
func (w *Workspace) MayBeSignedIn(id, origin string, isProvider bool) bool {
	w.pool.mu.Lock()
	s, handedOver := w.sessions[cmp.Or(id, DefaultSession)], w.signedIn
	w.pool.mu.Unlock()
	if s == nil {
		return false
	}
	switch p := s.Page(); {
	case p == nil || s.App() != nil:
		return false
	case p.IsIsolated():
		return slices.ContainsFunc(handedOver, func(known string) bool { return signins.SameSite(known, origin) })
	default:
		return isProvider || p.InOwnersBrowser() || w.pool.SignIns.MayBeSignedIn(origin)
	}
}
