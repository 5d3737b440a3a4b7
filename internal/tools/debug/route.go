package debug

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxRouteBytes   = 1 << 20
	maxPatternBytes = 2000
)

type routeArgs struct {
	Action   string            `json:"action,omitempty" jsonschema:"add (default with a url), list or remove"`
	URL      string            `json:"url,omitempty" jsonschema:"an address or /path, in which * is anything"`
	Method   string            `json:"method,omitempty"`
	Handling string            `json:"handling,omitempty" jsonschema:"fulfill (default), abort or continue"`
	Status   int               `json:"status,omitempty" jsonschema:"default 200"`
	Headers  map[string]string `json:"headers,omitempty" jsonschema:"of the reply, or for continue of the request"`
	Body     any               `json:"body,omitempty" jsonschema:"likewise: text or JSON"`
	To       string            `json:"to,omitempty" jsonschema:"for continue: another address"`
	Times    int               `json:"times,omitempty" jsonschema:"default every time"`
	Route    int               `json:"route,omitempty" jsonschema:"the number to remove; default all"`
	call.InSession
}

type routePlan struct {
	action string
	rule   capture.Rule
	number int
}

func (s Set) routeTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_route", Description: "Mock, block or change the requests of the session's tabs, within the policy. The newest route that matches wins.",
		Operation: policy.InterceptTraffic, Browser: true, AtPage: true, Destructive: true, OpenWorld: true,
		Example: `{"url": "/api/items", "body": {"items": []}}`,
	}, planRoute, s.route).Either("body", "string", "object", "array")
}

func planRoute(_ context.Context, _ *call.Call, args routeArgs) (p routePlan, subject call.Subject, err error) {
	p = routePlan{action: strings.ToLower(strings.TrimSpace(args.Action)), number: args.Route}
	if p.action == "" && args.URL == "" && args.Handling == "" && args.Body == nil {
		p.action = "list"
	}
	switch p.action {
	case "", "add":
		p.action = "add"
		p.rule, err = args.rule()
	case "list":
		subject.Operation = policy.ReadStatus
	case "remove":
		if subject.Operation = policy.ControlSession; args.URL != "" {
			err = fault.New(fault.InvalidArgument, "remove takes a route's number as route, not a url").Try("action list shows the numbers")
		}
	default:
		err = fault.New(fault.InvalidArgument, "action must be add, list or remove, not %.40q", args.Action)
	}
	return p, subject, err
}

func (args routeArgs) rule() (r capture.Rule, err error) {
	r = capture.Rule{
		Pattern: strings.TrimSpace(args.URL), Method: strings.ToUpper(strings.TrimSpace(args.Method)),
		Handling: capture.Handling(strings.ToLower(strings.TrimSpace(args.Handling))), Status: args.Status, Headers: args.Headers, Times: args.Times,
	}
	if r.Handling == "" && args.To != "" {
		r.Handling = capture.Continue
	} else if r.Handling == "" || r.Handling == "fulfil" {
		r.Handling = capture.Fulfill
	}
	body, isText := args.Body.(string)
	if !isText && args.Body != nil {
		encoded, _ := json.Marshal(args.Body) // it came as JSON
		body = string(encoded)
	}
	if args.Body != nil {
		r.Body = &body
	}
	size, names := len(body), map[string]bool{}
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || names[strings.ToLower(name)] {
			return r, fault.New(fault.InvalidArgument, "the header %.60q is given twice, or has a character that HTTP does not allow", name)
		}
		size, names[strings.ToLower(name)] = size+len(name)+len(value), true
	}
	if size > maxRouteBytes || len(r.Pattern) > maxPatternBytes {
		return r, fault.New(fault.TooLarge, "a route's url may have 2,000 bytes, and its headers and body 1 MB")
	}
	if problem := args.problemWith(r, names["host"]); problem != "" {
		return r, fault.New(fault.InvalidArgument, "%s", problem)
	}
	if r.Handling == capture.Fulfill {
		r.Status = cmp.Or(r.Status, http.StatusOK)
	}
	if isOrigin := strings.Count(r.Pattern, "/") == 2 && strings.HasPrefix(r.Pattern, "http"); isOrigin && !strings.HasSuffix(r.Pattern, "*") {
		r.Pattern += "/"
	}
	if args.To != "" {
		r.To, err = call.CanonicalURL(args.To)
	}
	return r, err
}

func (args routeArgs) problemWith(r capture.Rule, setsHost bool) string {
	begins := func(prefix string) bool { return strings.HasPrefix(r.Pattern, prefix) }
	switch {
	case !begins("/") && !begins("*") && !begins("http://") && !begins("https://"):
		return "url must begin with http://, https://, / or *, as in /api/items or *.png"
	case r.Handling != capture.Fulfill && r.Handling != capture.Abort && r.Handling != capture.Continue:
		return fmt.Sprintf("handling must be fulfill, abort or continue, not %.40q", args.Handling)
	case r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method):
		return fmt.Sprintf("method must be one word such as GET, not %.40q", args.Method)
	case r.Status != 0 && r.Handling != capture.Fulfill:
		return "status is for fulfill alone"
	case r.Status != 0 && (r.Status < 200 || r.Status > 599):
		return "status must be from 200 to 599"
	case args.To != "" && r.Handling != capture.Continue:
		return "to is for continue alone"
	case r.Handling == capture.Abort && (r.Body != nil || len(r.Headers) > 0):
		return "abort takes no headers and no body"
	case r.Handling == capture.Continue && setsHost:
		return "the Host header cannot be set, as it would name a site that the policy has not judged; give another address as to"
	case r.Times < 0:
		return "times must not be negative"
	}
	return ""
}

func (s Set) route(ctx context.Context, c *call.Call, p routePlan) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	release, err := session.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	switch p.action {
	case "list":
		_, err := c.Admission(ctx)
		return listRoutes(c, session.Capture.Routes()), err
	case "remove":
		admission, err := c.Admission(ctx)
		if err != nil {
			return nil, err
		}
		removed, err := session.Capture.RemoveRoute(ctx, admission, p.number)
		if err == nil && removed == 0 && p.number != 0 {
			return nil, fault.New(fault.NotFound, "there is no route %d", p.number).Try("action list shows them")
		}
		return call.Say("Routes removed: %d.", removed), err
	}
	var address string
	if page := session.Page(); page != nil && page.Err() == nil && page.Document().URL != "about:blank" && page.MayOpen(page.Document().URL) {
		address = page.Document().URL
	}
	number, err := session.Capture.AddRoute(ctx, c.Scope, p.rule, address)
	if err != nil {
		return nil, err
	}
	return call.Say("Route %d is in force, for requests from now on: %s.", number, describeRule(c, p.rule)).With(map[string]int{"route": number}), nil
}

func describeRule(c *call.Call, r capture.Rule) string {
	text := fmt.Sprintf("%s %s → %s", cmp.Or(r.Method, "any"), r.Pattern, r.Handling)
	if r.Status != 0 {
		text += fmt.Sprint(" with ", r.Status)
	}
	if r.To != "" {
		text += " to " + r.To
	}
	if r.Times > 0 {
		text += fmt.Sprintf(", for the first %d", r.Times)
	}
	return masked(c, text, 500)
}

func listRoutes(c *call.Call, routes []capture.Route) *call.Result {
	out := call.Say("Routes, in the order in which they are tried: %d.", len(routes))
	for _, r := range routes {
		if out.Say("%d. %s. Taken: %d.", r.Number, describeRule(c, r.Rule), r.Hits); r.Refused > 0 {
			out.Say("Refused: %d. The last reason:", r.Refused).QuotePieces(maskedPiece(c, r.Refusal, 300))
		}
	}
	return out
}
