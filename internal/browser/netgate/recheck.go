package netgate

import (
	"context"
	"net/netip"
)

// relay is a tunnel or a request that is open.
type relay struct {
	to destination
	// address is valid if the policy decided on it too.
	address netip.Addr
	end     func()
}

// track keeps a relay for Recheck, until forget is called.
func (p *Proxy) track(r relay) (forget func()) {
	p.relays.Store(&r, true)
	return func() { p.relays.Delete(&r) }
}

// Recheck ends the connections that the policy no longer allows. A browser would go on using them for minutes.
func (p *Proxy) Recheck(ctx context.Context) {
	p.direct.CloseIdleConnections()
	for key := range p.relays.Range {
		r := key.(*relay)
		if err := p.checkPolicy(ctx, r.to, r.address); err != nil {
			p.record(r.to, err)
			r.end()
		}
	}
}
