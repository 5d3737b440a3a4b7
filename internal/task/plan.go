package task

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

const (
	maxCriteria = 10
	// doneTimeout is how long the page is given to show that a task is done.
	doneTimeout = 2 * time.Second
)

type plan struct {
	Steps      []any            `json:"steps"`
	Success    []flow.Criterion `json:"success"`
	Parameters map[string]any   `json:"parameters,omitempty"`
	// asGiven are the criteria before resolveControl. They may name one of several duplicates by its id.
	asGiven []flow.Criterion
}

func (p *plan) String() string {
	return fmt.Sprintf("%.8000s", asJSON(plan{Steps: p.Steps, Success: p.Success}))
}

func parsePlan(o object) (p plan, err error) {
	o = o.unwrapped("plan")
	p.Steps = o.list("steps", "plan")
	p.Parameters, _ = o.at("parameters", "params").(map[string]any)
	for _, item := range o.list("success", "successcriteria", "criteria") {
		given, _ := item.(map[string]any)
		o := object(given)
		c := flow.Criterion{Text: o.text("text"), TextGone: o.text("textgone"), URL: o.text("url"), Control: o.text("control"), Checked: o.boolean("checked"), Value: o.optionalText("value")}
		// Ignoring part of a criterion would make it easier to meet.
		for key, value := range given {
			if known := slices.Contains([]string{"text", "textgone", "url", "control", "value"}, plainKey(key)) && o.optionalText(plainKey(key)) != nil; !known && value != nil && (plainKey(key) != "checked" || c.Checked == nil) {
				return p, refusal("%.40q cannot be checked; success criteria have only text, text_gone, url, or control with checked or value", key)
			}
		}
		if c.IsInvalid() {
			return p, refusal(`%.200s is not of a form that was given for success criteria, such as {"text": "words that the page shows"}`, asJSON(item))
		}
		p.Success = append(p.Success, c)
	}
	if len(p.Success) == 0 || len(p.Success) > maxCriteria {
		return p, refusal(`a PLAN was asked for, which needs "success": from 1 to %d success criteria`, maxCriteria)
	}
	return p, nil
}

// resolveControl translates a criterion's control from the layout's name for it to the element's, which may differ.
func (l Layout) resolveControl(c *flow.Criterion) {
	at := slices.IndexFunc(l.Components, func(one analyze.Component) bool {
		return one.Ref != "" && one.Kind != "label" && one.Label == c.Control
	})
	if at < 0 {
		at = slices.IndexFunc(l.Components, func(one analyze.Component) bool { return one.ID == c.Control })
	}
	if c.Control == "" || at < 0 {
		return
	}
	if found := l.Components[at]; l.Source != derived && l.Source != "attributes" && !strings.ContainsAny(found.ID, "~#") {
		c.ID = found.ID
	} else {
		c.Control = cmp.Or(found.Label, found.Row, c.Control)
	}
}

// contradicted returns the first criterion that names one of several duplicates by its id, and is false for it. A
// flow's check matches by label, so any of the duplicates would satisfy it.
func (l Layout) contradicted(criteria []flow.Criterion) *flow.Criterion {
	for _, c := range criteria {
		at := slices.IndexFunc(l.Components, func(one analyze.Component) bool { return one.ID == c.Control })
		if at < 0 || !strings.ContainsAny(c.Control, "~#") {
			continue
		}
		duplicate := l.Components[at]
		if c.Checked != nil {
			if *c.Checked != has(duplicate, "checked") {
				return &c
			}
		} else if isWhole := !duplicate.Secret && !strings.HasSuffix(duplicate.Value, "…"); c.Value != nil && isWhole && !strings.EqualFold(normalize(*c.Value), normalize(duplicate.Value)) {
			return &c
		}
	}
	return nil
}

func (t *task) makePlan(ctx context.Context) error {
	warned := false
	return t.converse(ctx, "PLAN", func(reply string) (finished bool, err error) {
		o, err := decodeReply(reply)
		if err != nil {
			return false, err
		} else if m := parseDecision(maps.Clone(o)); m.Action == "give_up" {
			return false, m.giveUpError()
		}
		p, err := parsePlan(o)
		if err != nil {
			return false, err
		}
		p.asGiven = slices.Clone(p.Success)
		for i := range p.Success {
			t.layout.resolveControl(&p.Success[i])
		}
		unmet, err := t.unmet(ctx, p.Success, 0)
		if t.HeldBefore = err == nil && unmet == nil; t.HeldBefore && !warned && !t.replayedAll {
			warned = true
			return false, refusal("those criteria all hold already, so they cannot show that the task was done. Give them again only if no others could")
		}
		if err == nil {
			t.plan, t.Criteria = &p, p.Success
		}
		return true, err
	})
}

// unmet returns the first criterion that is false. They are checked as the flow that would be saved checks them.
func (t *task) unmet(ctx context.Context, criteria []flow.Criterion, timeout time.Duration) (*flow.Criterion, error) {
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
		f, err = flow.Compile(t.source(text, nil, timeout))
	}
	if err != nil {
		return nil, refusal("the success criteria cannot be checked: %v", err)
	}
	switch o := f.Run(ctx, t.job, flow.Hooks{Quiet: true}); {
	case o.Failure == nil:
		return nil, nil
	case o.Failure.Code == fault.AssertionFailed:
		return &criteria[o.Steps], nil
	default:
		return nil, o.Failure
	}
}

var inQuotes = lazy.Regexp(`"([^"]+)"|“([^”]+)”`)

// parameters returns the plan's parameters that occur in the task, and the task's other quoted values, without duplicates.
func (p *plan) parameters(task string) map[string]string {
	kept := map[string]string{}
	keep := func(name, value string) {
		if flow.IsVariableName(name) && kept[name] == "" && value != "" && strings.Contains(task, value) && !slices.Contains(slices.Collect(maps.Values(kept)), value) {
			kept[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Parameters)) {
		keep(name, strings.Trim(fmt.Sprint(p.Parameters[name]), ` "“”`))
	}
	for i, match := range inQuotes().FindAllStringSubmatch(task, -1) {
		keep(fmt.Sprintf("VALUE_%d", i+1), match[1]+match[2])
	}
	return kept
}
