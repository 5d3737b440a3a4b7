package site

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
)

const (
	maxCriteria = 10
	// donePatience is how long the page is given to show that a task is done.
	donePatience = 2 * time.Second
)

type plan struct {
	Steps      []any            `json:"steps"`
	Success    []flow.Criterion `json:"success"`
	Parameters map[string]any   `json:"parameters,omitempty"`
}

func (p *plan) String() string {
	encoded, _ := json.Marshal(plan{Steps: p.Steps, Success: p.Success})
	return fmt.Sprintf("%.8000s", encoded)
}

func (t *task) makePlan(ctx context.Context) error {
	warned := false
	return t.converse(ctx, "PLAN", func(reply string) (finished bool, err error) {
		var p plan
		if err := decodeReply(reply, &p); err != nil {
			return false, err
		}
		if len(p.Success) == 0 || len(p.Success) > maxCriteria || slices.ContainsFunc(p.Success, flow.Criterion.IsFaulty) {
			return false, refusal("a plan needs from 1 to %d success criteria, each of one of the forms that were given", maxCriteria)
		}
		unmet, err := t.unmet(ctx, p.Success, 0)
		if t.HeldBefore = err == nil && unmet == nil; t.HeldBefore && !warned && len(t.Taken) == 0 {
			warned = true
			return false, refusal("those criteria all hold already, so they cannot show that the task was done. Give them again only if no others could")
		}
		if err == nil {
			t.plan, t.Criteria = &p, p.Success
		}
		return true, err
	})
}

// unmet returns the first criterion that does not hold. They are checked as the flow that would be saved checks them.
func (t *task) unmet(ctx context.Context, criteria []flow.Criterion, patience time.Duration) (*flow.Criterion, error) {
	var draft flow.Draft
	for _, criterion := range criteria {
		draft.Expect(criterion)
	}
	text, err := draft.YAML()
	if len(draft.Secrets) > 0 {
		return nil, refusal("a success criterion must not hold a secret")
	}
	var f *flow.Flow
	if err == nil {
		f, err = flow.Compile(t.source(text, nil, patience))
	}
	if err != nil {
		return nil, refusal("the success criteria cannot be checked: %v", err)
	}
	switch o := f.Run(ctx, t.job, flow.Watch{Quiet: true}); {
	case o.Failure == nil:
		return nil, nil
	case o.Failure.Code == fault.AssertionFailed:
		return &criteria[o.Steps], nil
	default:
		return nil, o.Failure
	}
}

// parameters are those of the plan's that can be variables: each stands in the task, and no two are the same.
func (p *plan) parameters(task string) map[string]string {
	kept := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Parameters)) {
		value := strings.TrimSpace(fmt.Sprint(p.Parameters[name]))
		if flow.IsVariableName(name) && value != "" && strings.Contains(task, value) && !slices.Contains(slices.Collect(maps.Values(kept)), value) {
			kept[name] = value
		}
	}
	return kept
}
