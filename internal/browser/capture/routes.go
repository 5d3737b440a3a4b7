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

// Rule says which requests a route takes, and what it does with them.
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
	// Times, unless zero, is how many requests it takes.
	Times int
}

// Route is a rule in force.
type Route struct {
	Rule
	Number int
	Hits   int
	// Refused counts the requests that the policy kept it from, and Refusal is the last reason.
	Refused int
	Refusal string
}

type route struct {
	Route
	pattern     *regexp.Regexp
	admission   guard.Admission
	sendsSecret bool
}

// AddRoute puts a rule before the others, if the policy allows it on the page at that address,
// which may be empty. Each request that it meets is judged again, in the same scope.
func (in *Recorder) AddRoute(ctx context.Context, scope *guard.Scope, rule Rule, page string) (number int, err error) {
	if len(in.Routes()) >= maxRoutes {
		return 0, fault.New(fault.TooLarge, "the session has %d routes, which is the limit", maxRoutes).Try("remove one")
	}
	r := &route{Route: Route{Rule: rule}, pattern: compilePattern(rule.Pattern), sendsSecret: rule.holdsSecret()}
	if r.admission, err = admitRule(ctx, scope, rule, page); err != nil {
		return 0, err
	}
	in.mu.Lock()
	in.lastRoute++
	r.Number, in.routes = in.lastRoute, slices.Insert(in.routes, 0, r)
	in.mu.Unlock()
	in.setInterception(ctx, true)
	return r.Number, nil
}

// RemoveRoute removes a route, or all for zero, and returns how many went.
func (in *Recorder) RemoveRoute(ctx context.Context, admission guard.Admission, number int) (int, error) {
	if err := admission.Check(ctx, policy.ControlSession); err != nil {
		return 0, err
	}
	in.mu.Lock()
	before := len(in.routes)
	in.routes = slices.DeleteFunc(in.routes, func(r *route) bool { return number == 0 || r.Number == number })
	left := len(in.routes)
	in.mu.Unlock()
	if left == 0 && before > 0 {
		in.setInterception(ctx, false)
	}
	return before - left, nil
}

// Routes returns the routes in the order in which they are tried, the newest first.
func (in *Recorder) Routes() (list []Route) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range in.routes {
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

func (r *route) takes(request sentRequest) bool {
	return (r.Times == 0 || r.Hits < r.Times) && (r.Method == "" || r.Method == request.Method) && r.pattern.MatchString(request.URL)
}

func (in *Recorder) setInterception(ctx context.Context, on bool) {
	var all sync.WaitGroup
	in.mu.Lock()
	for t := range in.watchers {
		for _, target := range t.Targets() {
			all.Go(func() { together(t.BackgroundClient(ctx, target.Host), interception(target, on)) })
		}
	}
	in.mu.Unlock()
	all.Wait()
}

// interception goes past caches and service workers, from which a reply would meet no route.
// A dedicated worker's requests pass through its frame.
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
