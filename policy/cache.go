package policy

import (
	"context"
	"slices"
	"sync"
)

const (
	maxCached    = 512
	maxCachedURL = 2048
)

// verdictCache caches the built-in rules' verdicts. They depend only on the request and the policy, and each call
// asks several times about the same page.
type verdictCache struct {
	mu  sync.Mutex
	all map[Request]verdict
}

func (g *Guard) cachedVerdict(ctx context.Context, r Request, f facts) (v verdict, err error) {
	if r.Element != (Element{}) || len(r.URL) > maxCachedURL || ctx.Err() != nil {
		return g.evalBuiltin(ctx, f)
	}
	g.cache.mu.Lock()
	v, known := g.cache.all[r]
	g.cache.mu.Unlock()
	if !known {
		if v, err = g.evalBuiltin(ctx, f); err != nil {
			return v, err
		}
		g.cache.mu.Lock()
		if g.cache.all == nil || len(g.cache.all) >= maxCached {
			g.cache.all = map[Request]verdict{}
		}
		g.cache.all[r] = v
		g.cache.mu.Unlock()
	}
	// The custom rules add to these, and the decision sorts them.
	v.Denials, v.Asks = slices.Clone(v.Denials), slices.Clone(v.Asks)
	return v, nil
}
