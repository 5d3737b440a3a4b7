package capture

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const maxRoutes = 50

// Handling is what a route does with a request.
type Handling string

// The handlings.
const (
	Fulfill  Handling = "fulfill"
	Abort    Handling = "abort"
	Continue Handling = "continue"
)

// Rule says which requests a route matches, and what it does with them.
type Rule struct {
	// Pattern is a whole address in which * stands for anything. One that begins with / is a path on any host.
	Pattern  string
	Method   string // empty for any
	Handling Handling
	Status   int
	// Headers and Body are the reply's under Fulfill, and replace the request's under Continue.
	Headers map[string]string
	Body    *string
	// To is where Continue sends the request instead.
	To string
	// Times, unless zero, is how many requests it handles.
	Times int
}

// Route is a rule in force.
type Route struct {
	Rule
	Number int
	Hits   int
	// Refused counts the requests that the policy did not let it handle, and Refusal is the last reason.
	Refused int
	Refusal string
}

type route struct {
	Route
	pattern     *regexp.Regexp
	admission   guard.Admission
	sendsSecret bool
}

// AddRoute puts a rule before the others, if the policy allows it on the page at that address, which may be empty.
// Each request that it matches is checked again, in the same scope.
func (rec *Recorder) AddRoute(ctx context.Context, scope *guard.Scope, rule Rule, page string) (number int, err error) {
	if len(rec.Routes()) >= maxRoutes {
		return 0, fault.New(fault.TooLarge, "the session has %d routes, which is the limit", maxRoutes).Try("remove one")
	}
	r := &route{Route: Route{Rule: rule}, pattern: compilePattern(rule.Pattern), sendsSecret: rule.containsSecret()}
	if r.admission, err = admitRule(ctx, scope, rule, page); err != nil {
		return 0, err
	}
	rec.mu.Lock()
	rec.lastRoute++
	r.Number, rec.routes = rec.lastRoute, slices.Insert(rec.routes, 0, r)
	rec.mu.Unlock()
	rec.setInterception(ctx, true)
	return r.Number, nil
}

// RemoveRoute removes a route, or all for zero, and returns how many it removed.
func (rec *Recorder) RemoveRoute(ctx context.Context, admission guard.Admission, number int) (int, error) {
	if err := admission.Check(ctx, policy.ControlSession); err != nil {
		return 0, err
	}
	rec.mu.Lock()
	before := len(rec.routes)
	rec.routes = slices.DeleteFunc(rec.routes, func(r *route) bool { return number == 0 || r.Number == number })
	left := len(rec.routes)
	rec.mu.Unlock()
	if left == 0 && before > 0 {
		rec.setInterception(ctx, false)
	}
	return before - left, nil
}

// Routes returns the routes in the order in which they are tried, the newest first.
func (rec *Recorder) Routes() (list []Route) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, r := range rec.routes {
		list = append(list, r.Route)
	}
	return list
}

// compilePattern lets a pattern with no query match an address with any.
func compilePattern(pattern string) *regexp.Regexp {
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	if strings.HasPrefix(pattern, "/") {
		expression = `https?://[^/]+` + expression
	}
	return regexp.MustCompile(`^` + expression + `(\?.*)?$`)
}

func (r *route) matches(request sentRequest) bool {
	return (r.Times == 0 || r.Hits < r.Times) && (r.Method == "" || r.Method == request.Method) && r.pattern.MatchString(request.URL)
}

func (rec *Recorder) setInterception(ctx context.Context, on bool) {
	var all sync.WaitGroup
	rec.mu.Lock()
	for t := range rec.watchers {
		for _, target := range t.Targets() {
			all.Go(func() { sendAll(t.BackgroundClient(ctx, target.Host), interception(target, on)) })
		}
	}
	rec.mu.Unlock()
	all.Wait()
}

// interception also bypasses caches and service workers, whose replies no route would see. A dedicated worker's
// requests pass through its frame.
func interception(target tab.Target, on bool) []func(proto.Client) error {
	if target.Kind != "page" && target.Kind != "iframe" {
		return nil
	}
	fetch := proto.FetchDisable{}.Call
	if on {
		fetch = proto.FetchEnable{}.Call
	}
	return []func(proto.Client) error{fetch, proto.NetworkSetCacheDisabled{CacheDisabled: on}.Call, proto.NetworkSetBypassServiceWorker{Bypass: on}.Call}
}
