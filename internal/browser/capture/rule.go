package capture

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// operations lists the policy operations that a rule needs. Choosing a page's replies or requests is as powerful
// as a script.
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

// targetOperations lists what a rule needs at its target. A rewrite needs more than a redirect, as the page can
// read its reply from any origin.
func (r Rule) targetOperations() []policy.Operation {
	if r.To == "" {
		return []policy.Operation{policy.Navigate}
	}
	return []policy.Operation{policy.Navigate, policy.ReadContent, policy.ExecuteScript}
}

func (r Rule) changes() bool {
	return r.Handling == Continue && (r.To != "" || r.Body != nil || len(r.Headers) > 0)
}

// target returns where the rule sends a request for that address instead, if anywhere.
func (r Rule) target(address string) string {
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

func (r Rule) containsSecret() bool { return len(secrets.InText(r.To+"\n"+r.text())) > 0 }

// admitRule checks what is known before any request: the page, a host that the pattern names, and the rule's
// target.
func admitRule(ctx context.Context, scope *guard.Scope, rule Rule, page string) (admission guard.Admission, err error) {
	places := []string{page}
	if origin := originOf(rule.Pattern); rule.Handling != Abort && isWebAddress(origin) && !strings.Contains(origin, "*") && origin != originOf(page) {
		places = append(places, origin+"/")
	}
	if page == "" && len(places) > 1 {
		places = places[1:]
	}
	for _, address := range places {
		for _, operation := range rule.operations() {
			if admission, err = scope.Admit(ctx, policy.Request{Operation: operation, URL: address}); err != nil {
				return admission, err
			}
		}
	}
	outgoing := policy.Request{Operation: policy.InterceptTraffic, URL: places[len(places)-1]}
	if to := rule.target(outgoing.URL); rule.To != "" || isWebAddress(to) {
		for _, operation := range rule.targetOperations() {
			if admission, err = scope.Admit(ctx, policy.Request{Operation: operation, URL: to}); err != nil {
				return admission, err
			}
		}
	}
	if rule.To != "" {
		outgoing.URL = rule.To
	} else if rule.text() == "" {
		return admission, nil
	}
	return scope.AdmitOutgoing(ctx, outgoing, rule.text())
}
