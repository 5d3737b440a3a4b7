package guard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/screening"
)

// Outcome is how a call, or a run that outlived it, ended.
type Outcome struct {
	Result   string // ok, a prompt's status or an error code
	Provider string
	Answer   string // logged as digest and length only
	Findings []string
	Detail   map[string]string
}

// AddFindings notes which screening rules fired.
func (o *Outcome) AddFindings(findings []screening.Finding) {
	for _, f := range findings {
		if name := f.Kind + ":" + f.Rule; !slices.Contains(o.Findings, name) {
			o.Findings = append(o.Findings, name)
		}
	}
}

// AddBlocked notes the subresources that the policy refused, summed up by host.
func (o *Outcome) AddBlocked(requestsByHost map[string]int) {
	if len(requestsByHost) == 0 {
		return
	}
	if o.Detail == nil {
		o.Detail = map[string]string{}
	}
	o.Detail["blocked"] = SummarizeBlocked(requestsByHost)
}

// SummarizeBlocked lists the most refused hosts with their counts.
func SummarizeBlocked(requestsByHost map[string]int) string {
	const limit = 20
	hosts := slices.SortedFunc(maps.Keys(requestsByHost), func(a, b string) int {
		return cmp.Or(requestsByHost[b]-requestsByHost[a], strings.Compare(a, b))
	})
	var parts []string
	for _, host := range hosts[:min(len(hosts), limit)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", host, requestsByHost[host]))
	}
	if len(hosts) > limit {
		parts = append(parts, fmt.Sprintf("and %d more hosts", len(hosts)-limit))
	}
	return strings.Join(parts, ", ")
}

// OutcomeOf is the outcome of work that returned err.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Outcome{Result: "ok"}
	}
	return Outcome{Result: string(fault.From(err).Code)}
}
