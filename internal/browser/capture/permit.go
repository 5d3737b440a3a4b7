package capture

import (
	"context"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// permit judges work that goes on after its call has ended, when nobody can be asked.
// What the human approved in that call holds for it, at the same origin.
type permit struct {
	scope *guard.Scope

	mu       sync.Mutex
	approved map[verdict]bool
	logged   map[verdict]bool
}

type verdict struct {
	operation      policy.Operation
	origin, reason string
}

func newPermit(scope *guard.Scope) *permit {
	return &permit{scope: scope, approved: map[verdict]bool{}, logged: map[verdict]bool{}}
}

// admit is for the call itself.
func (p *permit) admit(ctx context.Context, operation policy.Operation, address string) error {
	err := p.scope.Admit(ctx, policy.Request{Operation: operation, URL: address})
	if err == nil {
		p.noteApproval(ctx, operation, address)
	}
	return err
}

func (p *permit) noteApproval(ctx context.Context, operation policy.Operation, address string) {
	if d := p.scope.Consider(ctx, policy.Request{Operation: operation, URL: address}); d.Ask {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.approved[verdict{operation, originOf(address), d.Reason}] = true
	}
}

// check judges every time, and logs each verdict once for an origin.
func (p *permit) check(ctx context.Context, operation policy.Operation, address string) error {
	request := policy.Request{Operation: operation, URL: address}
	d := p.scope.Consider(ctx, request)
	v := verdict{operation, originOf(address), d.Reason}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !d.Ask && !p.logged[v] {
		if err := p.scope.Admit(ctx, request); err != nil && d.Allowed {
			return err
		}
		remember(p.logged, v, true)
	}
	if d.Allowed || d.Ask && p.approved[v] {
		return nil
	}
	denial := fault.New(fault.Denied, "%s is denied: %s (rule %s)", operation, d.Reason, d.Rule)
	denial.Rule = d.Rule
	return denial
}

// operations are what a rule does. Whoever chooses a page's replies or requests can do all that a script can.
func (r Rule) operations() []policy.Operation {
	operations := []policy.Operation{policy.InterceptTraffic}
	if r.Handling == Fulfill || r.changes() {
		operations = append(operations, policy.ExecuteScript)
	}
	if r.Handling == Fulfill && headerMap(r.Headers).get("clear-site-data") != "" {
		operations = append(operations, policy.ClearBrowsingData)
	}
	return operations
}

// operationsWhereItLeads are more for a rewritten address than for a redirect, as the page can read its reply from any origin.
func (r Rule) operationsWhereItLeads() []policy.Operation {
	if r.To == "" {
		return []policy.Operation{policy.Navigate}
	}
	return []policy.Operation{policy.Navigate, policy.ReadContent, policy.ExecuteScript}
}

func (r Rule) changes() bool {
	return r.Handling == Continue && (r.To != "" || r.Body != nil || len(r.Headers) > 0)
}

// leadsTo returns where the rule sends a request for that address instead, if anywhere.
func (r Rule) leadsTo(address string) string {
	if location := headerMap(r.Headers).get("location"); r.Handling == Fulfill && location != "" {
		return resolve(address, location)
	}
	return r.To
}

// text is all that the agent wrote for the rule to send.
func (r Rule) text() string {
	var text strings.Builder
	for name, value := range r.Headers {
		text.WriteString(name + ": " + value + "\n")
	}
	if r.Body != nil {
		text.WriteString(*r.Body)
	}
	return text.String()
}

func (r Rule) holdsSecret() bool { return len(secrets.InText(r.To+"\n"+r.text())) > 0 }

// admitRule judges as much as is known before any request: the page, a host that the pattern names, and where the rule leads.
func admitRule(ctx context.Context, scope *guard.Scope, rule Rule, page string) (*permit, error) {
	p, places := newPermit(scope), []string{page}
	if origin := originOf(rule.Pattern); rule.Handling != Abort && isWebAddress(origin) && !strings.Contains(origin, "*") && origin != originOf(page) {
		places = append(places, origin+"/")
	}
	if page == "" && len(places) > 1 {
		places = places[1:]
	}
	for _, address := range places {
		for _, operation := range rule.operations() {
			if err := p.admit(ctx, operation, address); err != nil {
				return nil, err
			}
		}
	}
	outgoing := policy.Request{Operation: policy.InterceptTraffic, URL: places[len(places)-1]}
	if to := rule.leadsTo(outgoing.URL); rule.To != "" || isWebAddress(to) {
		for _, operation := range rule.operationsWhereItLeads() {
			if err := p.admit(ctx, operation, to); err != nil {
				return nil, err
			}
		}
	}
	if rule.To != "" {
		outgoing.URL = rule.To
	} else if rule.text() == "" {
		return p, nil
	}
	if err := scope.AdmitOutgoing(ctx, outgoing, rule.text()); err != nil {
		return nil, err
	}
	if rule.holdsSecret() {
		p.noteApproval(ctx, policy.SendSecret, outgoing.URL)
	}
	return p, nil
}
