package task

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/secrets"
)

const (
	// replayTimeout is how long a saved step waits for its element before the planner takes over.
	replayTimeout = 3 * time.Second
	// criteriaRetries is how many more times a saved flow's criteria are checked, each with that timeout.
	criteriaRetries = 2
)

func (t *task) source(text []byte, env map[string]string, timeout time.Duration) flow.Source {
	return flow.Source{
		Text: text, Env: env, SkipURL: true, Timeout: &timeout, Find: t.job.Call.Find,
		CheckProvider: func(string) error { return fault.New(fault.InvalidArgument, "a task's flow sends no prompts") },
		Read: func(string) (string, []byte, error) {
			return "", nil, fault.New(fault.InvalidArgument, "a task's flow includes no files")
		},
	}
}

// workflow is a saved flow that does a task.
type workflow struct {
	file string
	text []byte
	flow.Summary
	// values are its parameters, as the task gives them.
	values map[string]string
}

var variable = lazy.Regexp(`\$\{(\w+)\}`)

func normalize(task string) string {
	return strings.TrimRight(strings.Join(strings.Fields(task), " "), ".!")
}

// matches reports whether the flow does the task. Only a quoted parameter may differ, since the end of any other would be a guess.
func (w *workflow) matches(task string) bool {
	name, pattern, done := normalize(w.Name), "^", 0
	var names []string
	literal := func(text string) string { return "(?i:" + regexp.QuoteMeta(text) + ")" }
	for _, at := range variable().FindAllStringSubmatchIndex(name, -1) {
		value := regexp.QuoteMeta(w.Env[name[at[2]:at[3]]])
		if before, after := name[:at[0]], name[at[1]:]; strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`) || strings.HasSuffix(before, "“") && strings.HasPrefix(after, "”") {
			value = `[^"“”]+`
		}
		pattern, names, done = pattern+literal(name[done:at[0]])+"("+value+")", append(names, name[at[2]:at[3]]), at[1]
	}
	form, err := regexp.Compile(pattern + literal(name[done:]) + "$")
	if err != nil || !form.MatchString(normalize(task)) || !w.Asserts {
		return false
	}
	w.values = map[string]string{}
	for i, value := range form.FindStringSubmatch(normalize(task))[1:] {
		if earlier, twice := w.values[names[i]]; twice && earlier != value {
			return false
		}
		w.values[names[i]] = value
	}
	// Where the old value lingers in another form, as in the id remove-milk, a step would act on the old item.
	letters := func(text string) string {
		return strings.ToLower(notInID().ReplaceAllString(strings.NewReplacer("-", "", "_", "").Replace(text), ""))
	}
	for name, value := range w.values {
		if value != w.Env[name] && (!strings.Contains(w.ActionValues, "${"+name+"}") || strings.Contains(letters(variable().ReplaceAllString(w.ActionValues+w.AssertionValues, "")), letters(w.Env[name]))) {
			return false
		}
	}
	// Quoted words are values even where the model did not name them, so their case counts.
	return !strings.ContainsAny(variable().ReplaceAllString(strings.NewReplacer(`"${`, "${", `}"`, "}").Replace(name), ""), `"“`) ||
		variable().ReplaceAllStringFunc(name, func(found string) string { return w.values[found[2:len(found)-1]] }) == normalize(task)
}

// replay runs the saved flow for the task, if there is one. Where the page has changed it leaves the rest to the planner.
func (t *task) replay(ctx context.Context) (done bool, err error) {
	w := t.Knowledge.workflowFor(t.host, t.Text)
	// A flow's links are valid only from the page on which it was recorded.
	if w == nil || w.Opens && strings.TrimSuffix(variable().ReplaceAllString(w.URL, ""), "/") != strings.TrimSuffix(t.start, "/") {
		return false, nil
	}
	f, err := flow.Compile(t.source(w.text, w.values, replayTimeout))
	if err != nil {
		return false, fault.New(fault.InvalidArgument, "the saved flow %s has a mistake: %v", w.file, err).Try("mend or remove it")
	}
	atOnce, err := flow.Compile(t.source(w.text, w.values, 0))
	if err != nil {
		return false, err
	}
	criteria := atOnce.Criteria()
	t.HeldBefore = criteria.Len() > 0 && criteria.Run(ctx, t.job, flow.Hooks{Quiet: true}).Failure == nil
	// What the flow removes is already gone, so its steps could only remove something else.
	if t.HeldBefore && w.AssertsAbsence {
		if t.Model == nil {
			return false, fault.New(fault.NoModel, "the success criteria of %s hold already, so it was not replayed, and no --task-model is set to plan anew", w.file)
		}
		return false, nil
	}
	t.Replayed = w.file
	withValues := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(found string) string {
			return t.job.Call.Redact(secrets.Redact(cmp.Or(w.values[found[2:len(found)-1]], found)))
		})
	}
	o := f.Run(ctx, t.job, flow.Hooks{Check: t.checkAgainstLayout, OnStep: func(description string) { t.Actions = append(t.Actions, withValues(description)) }})
	// The result may only be late, and the work must not be done twice.
	t.replayedAll = o.Steps >= f.Len()-criteria.Len()
	for try := 0; try < criteriaRetries && t.replayedAll && o.Failure != nil && o.Failure.Code == fault.AssertionFailed; try++ {
		o = f.Criteria().Run(ctx, t.job, flow.Hooks{Quiet: true})
	}
	if o.Failure == nil {
		return true, nil
	}
	o.Failure.Text = withValues(o.Failure.Text)
	changed := []fault.Code{fault.NotFound, fault.NotActionable, fault.AmbiguousTarget, fault.StaleRef, fault.AssertionFailed, fault.Timeout}
	if !slices.Contains(changed, o.Failure.Code) {
		return false, o.Failure
	} else if t.Model == nil {
		return false, o.Failure.Try("the page has changed since %s was saved, and no --task-model is set to plan anew", w.file)
	}
	t.MaxSteps, t.lastResult = t.MaxSteps+len(t.Actions), "Those came from a saved flow, which then stopped: "+o.Failure.Text
	if t.replayedAll {
		t.lastResult += "\nIt took all its actions, so the task may be done. If the page shows that, give criteria that say so, and repeat nothing."
	}
	t.job.Report("the page has changed: %s", o.Failure.Text)
	return false, nil
}

func (t *task) checkAgainstLayout(ctx context.Context, ref string) error {
	if err := t.observe(ctx); err != nil {
		return err
	}
	_, err := t.usable(func(c analyze.Component) bool { return c.Ref == ref })
	if failure := fault.From(err); failure != nil && (failure.Code != fault.NotFound || t.layout.Unlisted == 0) {
		failure.Text = "its element " + failure.Text
		return failure
	}
	return nil
}

// save writes a successful task as a flow, if the owner has opted in and a replay would be reliable.
func (t *task) save() {
	if !t.Knowledge.SaveTasks {
		return
	}
	draft := flow.Draft{Name: normalize(t.Text), Parameters: t.plan.parameters(normalize(t.Text)), PinElements: true}
	draft.Start(t.start)
	actions, dropped := t.job.Session.History.Since(t.historyStart)
	for _, action := range actions {
		draft.Add(action)
	}
	for _, criterion := range t.plan.Success {
		draft.Expect(criterion)
	}
	text, err := draft.YAML()
	switch {
	case t.host == "":
		t.NotSaved = "its page is on no host"
	case len(draft.Secrets) > 0 || len(secrets.InText(t.Text)) > 0:
		t.NotSaved = "it involves a secret"
	case t.answered || strings.Contains(inQuotes().ReplaceAllString(t.Text, "")+" ", "? "):
		t.NotSaved = "it asks a question, which a replay could not answer"
	case t.HeldBefore && !t.replayedAll || len(actions) == 0:
		t.NotSaved = "its success criteria held from the start"
	case t.byPoint || dropped+draft.Omitted > 0:
		t.NotSaved = "one of its actions could be repeated only by position"
	case err == nil:
		if t.Saved, err = t.Knowledge.write(t.host, draft.Name, text, t.Replayed); err == nil {
			t.job.Call.LogSaved(t.Saved)
		}
	}
	if err != nil {
		t.Saved, t.NotSaved = "", fmt.Sprintf("it could not be written: %v", err)
	}
}
