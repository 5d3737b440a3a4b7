package guard

import (
	"context"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/policy"
)

// connectionCache lets a page's burst of requests to one origin share a decision. It is cleared each second,
// because a custom rule may depend on the time.
type connectionCache struct {
	mu      sync.Mutex
	since   time.Time
	allowed map[policy.Request]policy.Decision
}

func (c *connectionCache) decide(ctx context.Context, rules *policy.Guard, request policy.Request) policy.Decision {
	c.mu.Lock()
	if time.Since(c.since) > time.Second {
		c.since, c.allowed = time.Now(), map[policy.Request]policy.Decision{}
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
