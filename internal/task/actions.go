package task

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// act takes one action, and reports whether the task is done.
func (t *task) act(ctx context.Context, reply string) (done bool, err error) {
	o, err := decodeReply(reply)
	if err != nil {
		return false, err
	}
	m := parseDecision(o)
	switch {
	case m.Action == "":
		return false, refusal(`the reply needs "action", which is one of %s`, strings.Join(actions, ", "))
	case m.Action == "give_up":
		return false, m.giveUpError()
	case t.inDialog && m.Action != "dialog":
		return false, refusal("a dialog is open, and must be answered first")
	case m.Action == "done":
		return true, t.checkDone(ctx, m)
	case len(t.Actions) >= t.MaxSteps:
		return false, fault.New(fault.MaxSteps, "the task was not done within max_steps, which is %d", t.MaxSteps).Try("see how the page is, and give the rest as a new task")
	}
	s, err := t.stepFor(m)
	if err != nil {
		return false, err
	}
	m.Summary, m.Answer = "", ""
	key, _ := json.Marshal([]any{m, t.layout.URL, t.layout.Markdown().String(), t.layout.Digest, t.inDialog})
	if t.isLoop(s, t.tried[string(key)]) {
		return false, refusal("that is a loop: %s has already been done on the page as it is now", s.description)
	}
	if err := t.checkTargetUnchanged(ctx, s); err != nil {
		return false, err
	}
	t.job.Report("%d %s", len(t.Actions)+1, s.description)
	result, err := t.job.Do(ctx, s.tool, s.args)
	if err == nil || result.Acted {
		t.Actions, t.lastResult = append(t.Actions, t.job.Call.Redact(s.description)), result.Text
		t.tried[string(key)]++
		t.byPoint = t.byPoint || s.args["x"] != nil
	}
	if err == nil && s.tool == "screenshot" {
		t.picture, t.lastResult = s.args["path"].(string), "Its picture comes with this message."
	}
	return false, asFeedback(s, err)
}

// checkTargetUnchanged checks a step's element again, as the page may have changed while the model answered.
func (t *task) checkTargetUnchanged(ctx context.Context, s step) error {
	ref, _ := s.args["target"].(string)
	if ref == "" {
		return nil
	}
	shown := t.layout
	if err := t.observe(ctx); err != nil {
		return err
	}
	if t.inDialog || identityChanged(ref, shown.Components, t.layout.Components) {
		return refusal("the page changed while you answered, so nothing was done; choose again")
	}
	return nil
}

var digits = lazy.Regexp(`\d+`)

// identityChanged reports whether an element has come to mean something else, as when a list reuses its rows. A removed
// element does not count, since acting on it fails anyway.
func identityChanged(ref string, before, after []analyze.Component) bool {
	was, is := wordsByRef(before), wordsByRef(after)
	old, present := was[ref], is[ref]
	switch {
	case present == "" || present == old:
		return false
	case digits().ReplaceAllString(present, "0") != digits().ReplaceAllString(old, "0"):
		return true
	}
	// Only a number differs. That is a counter or a clock, unless the text has moved from one element to another.
	wasAnothers := slices.Contains(slices.Collect(maps.Values(was)), present)
	isAnothers := slices.Contains(slices.Collect(maps.Values(is)), old)
	return wasAnothers || isAnothers
}

func wordsByRef(components []analyze.Component) map[string]string {
	words := map[string]string{}
	for _, c := range components {
		words[c.Ref] = c.Label + "\n" + c.Row
	}
	return words
}

// isLoop reports whether a step that has already run so many times on this layout would be a loop.
func (t *task) isLoop(s step, times int) bool {
	// A layout does not show what a canvas draws, or how far a panel has scrolled.
	const maxBlindRepeats = 10
	switch {
	case s.tool == "stillness":
		return false
	case s.tool == "screenshot":
		return times > 0 && t.Actions[len(t.Actions)-1] == s.description
	case s.args["x"] != nil, s.tool == "scroll", s.tool == "press" && s.args["key"] != "Enter":
		return times >= maxBlindRepeats
	}
	return times > 0
}

// asFeedback turns a failure that another action could avoid into feedback for the model. Any other, such as a denial, ends the task.
func asFeedback(s step, err error) error {
	failure := fault.From(err)
	if failure == nil {
		return nil
	}
	failure.Text = s.description + " failed: " + failure.Text
	if slices.Contains([]fault.Code{fault.NotActionable, fault.StaleRef, fault.NotFound, fault.InvalidArgument, fault.AmbiguousTarget}, failure.Code) {
		failure.Code = fault.ModelError
	}
	return failure
}

func (t *task) checkDone(ctx context.Context, m decision) error {
	unmet, err := t.unmet(ctx, t.plan.Success, doneTimeout)
	if unmet == nil && err == nil && t.layout.contradicted(t.plan.asGiven) != nil {
		// The layout is from before the model answered.
		err = t.observe(ctx)
		unmet = t.layout.contradicted(t.plan.asGiven)
	}
	if unmet != nil {
		return refusal("the task is not done: the success criterion %s does not hold on the page. "+
			"If the work has been done and that was a wrong guess, do not do it again: give_up, and say so", asJSON(unmet))
	}
	t.Summary, t.answered = fmt.Sprintf("%.4000s", strings.TrimSpace(m.Answer+"\n"+m.Summary)), m.Answer != ""
	return err
}
