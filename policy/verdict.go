package policy

import (
	"cmp"
	"slices"
	"strings"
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
