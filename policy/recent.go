package policy

import (
	"context"
	"slices"
	"sync"
)

const (
	maxRecent    = 512
	maxRecentURL = 2048
)

// recentVerdicts holds what the built-in rules said of pages. They go by the request and the policy
// alone, and each call asks several times about the page that it is on.
type recentVerdicts struct {
	mu  sync.Mutex
	all map[Request]verdict
}

func (g *Guard) recall(ctx context.Context, r Request, f facts) (v verdict, err error) {
	if r.Element != (Element{}) || len(r.URL) > maxRecentURL || ctx.Err() != nil {
		return g.judge(ctx, f)
	}
	g.recent.mu.Lock()
	v, known := g.recent.all[r]
	g.recent.mu.Unlock()
	if !known {
		if v, err = g.judge(ctx, f); err != nil {
			return v, err
		}
		g.recent.mu.Lock()
		if g.recent.all == nil || len(g.recent.all) >= maxRecent {
			g.recent.all = map[Request]verdict{}
		}
		g.recent.all[r] = v
		g.recent.mu.Unlock()
	}
	// The custom rules add to these, and the decision sorts them.
	v.Denials, v.Asks = slices.Clone(v.Denials), slices.Clone(v.Asks)
	return v, nil
}
