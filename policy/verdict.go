package policy

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
)

// A verdict is the rules' result for a request.
type verdict struct {
	Operation  Operation   `json:"operation"`
	Operations []Operation `json:"operations"`
	Denials    []objection `json:"denials"`
	Asks       []objection `json:"asks"`
}

type objection struct {
	Rank   int    `json:"rank"` // the lowest is the one reported
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// decision reports the first objection, with a remedy that lifts all of them.
func (v verdict) decision() Decision {
	d := Decision{Operation: v.Operation}
	objections := v.Denials
	if len(objections) == 0 {
		objections, d.Ask = v.Asks, len(v.Asks) > 0
	}
	if len(objections) == 0 {
		d.Allowed, d.Rule, d.Reason = true, "allowed", "Operation allowed by policy"
		return d
	}
	slices.SortStableFunc(objections, func(a, b objection) int { return cmp.Compare(a.Rank, b.Rank) })
	var remedies, reasons []string
	for _, o := range objections {
		// The human is shown all that they would be approving.
		if d.Ask || len(reasons) == 0 {
			reasons = append(reasons, o.Reason)
		}
		if !slices.Contains(remedies, o.Remedy) {
			remedies = append(remedies, o.Remedy)
		}
	}
	d.Rule, d.Reason, d.Remedy = objections[0].Rule, strings.Join(reasons, "; "), strings.Join(remedies, ", and ")
	return d
}

const (
	maxCached     = 512
	maxCachedText = 2048
)

// verdictCache caches the built-in rules' verdicts. They depend only on the request and the policy, and each call
// asks several times about the same page.
type verdictCache struct {
	mu  sync.Mutex
	all map[Request]verdict
}

func (g *Guard) cachedVerdict(ctx context.Context, r Request, f facts) (v verdict, err error) {
	if e := r.Element; len(r.URL)+len(e.Name)+len(e.Labels)+len(e.Context)+len(e.Autocomplete) > maxCachedText || ctx.Err() != nil {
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
