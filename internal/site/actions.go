package site

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/drive"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/job"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

// move is a model's reply when it is asked for an action.
type move struct {
	Action, ID, Key, URL, Direction string
	Text                            *string
	Submit                          bool
	X, Y                            *float64
	Accept                          *bool
	Summary, Answer                 string
}

var (
	actions      = []string{"click", "type", "hover", "press", "navigate", "click_at", "screenshot", "history", "scroll", "dialog", "wait", "done", "give_up"}
	otherActions = map[string]string{"fill": "type", "select": "type", "goto": "navigate", "finish": "done"}
)

func moveIn(o object) move {
	o = o.unwrapped("action", "args", "arguments", "params", "parameters")
	name := strings.TrimSpace(o.text("action", "type"))
	m := move{
		Action: cmp.Or(yamlfile.Spelling(name, actions), otherActions[plainKey(name)]),
		ID:     strings.TrimSpace(o.text("id", "target", "componentid", "component", "elementid", "element")),
		Key:    o.text("key"), URL: o.text("url"), Direction: strings.ToLower(o.text("direction")), Text: o.given("text", "value", "option"),
		Submit: *cmp.Or(o.truth("submit"), new(false)), X: o.number("x"), Y: o.number("y"), Accept: o.truth("accept"),
		Summary: o.text("summary", "reason", "message"), Answer: o.text("answer"),
	}
	if answer := o.at("answer"); m.Answer == "" && answer != nil && answer != "" {
		m.Answer = asJSON(answer)
	}
	if m.Action == "click" && m.ID == "" && m.X != nil {
		m.Action = "click_at"
	}
	return m
}

func (m move) givingUp() error {
	return fault.New(fault.TaskFailed, "the model gave up").Quoting(fmt.Sprintf("%.2000s", m.Summary))
}

// step is a move that has been checked, as the call that makes it.
type step struct {
	tool, about string
	args        job.Args
}

// act takes one action, and reports whether the task is done.
func (t *task) act(ctx context.Context, reply string) (done bool, err error) {
	o, err := decodeReply(reply)
	if err != nil {
		return false, err
	}
	m := moveIn(o)
	switch {
	case m.Action == "":
		return false, refusal(`the reply needs "action", which is one of %s`, strings.Join(actions, ", "))
	case m.Action == "give_up":
		return false, m.givingUp()
	case t.inDialog && m.Action != "dialog":
		return false, refusal("a dialog is open, and must be answered first")
	case m.Action == "done":
		return true, t.checkDone(ctx, m)
	case len(t.Taken) >= t.MaxSteps:
		return false, fault.New(fault.MaxSteps, "the task was not done within max_steps, which is %d", t.MaxSteps).Try("see how the page is, and give the rest as a new task")
	}
	s, err := t.stepFor(m)
	if err != nil {
		return false, err
	}
	m.Summary, m.Answer = "", ""
	key, _ := json.Marshal([]any{m, t.layout.URL, t.layout.Markdown(), t.layout.Digest, t.inDialog})
	if t.isLoop(s, t.tried[string(key)]) {
		return false, refusal("that is a loop: %s has already been done on the page as it is now", s.about)
	}
	if err := t.checkUnmoved(ctx, s); err != nil {
		return false, err
	}
	t.job.Tell("%d %s", len(t.Taken)+1, s.about)
	result, err := t.job.Do(ctx, s.tool, s.args)
	if err == nil || result.Acted {
		t.Taken, t.effect = append(t.Taken, t.job.Call.Redact(s.about)), result.Text
		t.tried[string(key)]++
		t.byPoint = t.byPoint || s.args["x"] != nil
	}
	if err == nil && s.tool == "screenshot" {
		t.picture, t.effect = s.args["path"].(string), "Its picture comes with this message."
	}
	return false, explain(s, err)
}

// checkUnmoved refuses an element that has become another while the model thought, as when a list reuses its rows.
func (t *task) checkUnmoved(ctx context.Context, s step) error {
	ref, _ := s.args["target"].(string)
	if ref == "" || time.Since(t.observed) < time.Second {
		return nil
	}
	shown := t.layout.Components
	if err := t.observe(ctx); err != nil {
		return err
	}
	isIt := func(c drive.Component) bool { return c.Ref == ref }
	was, at := shown[slices.IndexFunc(shown, isIt)], slices.IndexFunc(t.layout.Components, isIt)
	like := func(a drive.Component) func(drive.Component) bool {
		return func(b drive.Component) bool { return a.Label == b.Label && a.Row == b.Row }
	}
	if at < 0 {
		return nil
	}
	// A label that only counts down was no other's, and has gone to no other.
	if now := t.layout.Components[at]; !like(was)(now) && (slices.ContainsFunc(shown, like(now)) || slices.ContainsFunc(t.layout.Components, like(was)) || now.Row == "" && was.Row != "") {
		return refusal("the page changed while you answered, so nothing was done; choose again")
	}
	return nil
}

// isLoop is told how often the step has been taken on this layout.
func (t *task) isLoop(s step, times int) bool {
	// A layout does not show what a canvas draws, or how far a panel has scrolled.
	const mostUnseen = 10
	switch {
	case s.tool == "stillness":
		return false
	case s.tool == "screenshot":
		return times > 0 && t.Taken[len(t.Taken)-1] == s.about
	case s.args["x"] != nil, s.tool == "scroll", s.tool == "press" && s.args["key"] != "Enter":
		return times >= mostUnseen
	}
	return times > 0
}

// explain makes a refusal of a failure that another action could avoid. Any other, a denial too, ends the task.
func explain(s step, err error) error {
	failure := fault.From(err)
	if failure == nil {
		return nil
	}
	failure.Text = s.about + " failed: " + failure.Text
	if slices.Contains([]fault.Code{fault.NotActionable, fault.StaleRef, fault.NotFound, fault.InvalidArgument, fault.AmbiguousTarget}, failure.Code) {
		failure.Code = fault.ModelError
	}
	return failure
}

func (t *task) checkDone(ctx context.Context, m move) error {
	unmet, err := t.unmet(ctx, t.plan.Success, donePatience)
	if unmet != nil {
		return refusal("the task is not done: the success criterion %s does not hold on the page. "+
			"If the work has been done and that was a wrong guess, do not do it again: give_up, and say so", asJSON(unmet))
	}
	t.Summary, t.answered = fmt.Sprintf("%.4000s", strings.TrimSpace(m.Answer+"\n"+m.Summary)), m.Answer != ""
	return err
}

func (t *task) stepFor(m move) (s step, err error) {
	s = step{tool: m.Action, about: m.Action, args: job.Args{}}
	switch m.Action {
	case "click_at":
		if m.X == nil || m.Y == nil {
			return s, refusal("click_at needs x and y")
		}
		return step{"click", fmt.Sprintf("click at %g, %g", *m.X, *m.Y), job.Args{"x": *m.X, "y": *m.Y}}, nil
	case "navigate":
		base, _ := url.Parse(t.layout.URL)
		to, err := url.Parse(strings.TrimSpace(m.URL))
		if base == nil || err != nil || m.URL == "" {
			return s, refusal("navigate needs url, an address on this host")
		}
		if to = base.ResolveReference(to); HostOf(to.String()) != t.host || to.User != nil || t.host == "" {
			return s, refusal("the task stays on the host where it began, and %.200q is on another host", to.Redacted())
		}
		s.about, s.args["url"] = fmt.Sprintf("navigate to %.200s", to.EscapedPath()), to.String()
	case "history":
		direction := cmp.Or(m.Direction, "back")
		return step{"navigate", fmt.Sprintf("history %.20s", direction), job.Args{"action": direction}}, nil
	case "scroll":
		s.args["direction"] = cmp.Or(m.Direction, "down")
	case "dialog":
		if m.Accept == nil {
			return s, refusal("dialog needs accept, true or false")
		}
		s.about, s.args["accept"] = map[bool]string{true: "accept the dialog", false: "dismiss the dialog"}[*m.Accept], *m.Accept
		if m.Text != nil && *m.Text != "" && *m.Accept {
			s.args["text"] = *m.Text
		}
	case "wait":
		s.tool, s.args["milliseconds"] = "stillness", 2000
	case "screenshot":
		if !t.talk.Sees {
			return s, refusal("no picture can be sent to you; go by the components")
		}
		s.args["path"] = filepath.Join(t.Artifacts, fmt.Sprintf("task-%s-%d.jpg", t.job.ID, len(t.Taken)+1))
	case "press":
		if s.about, s.args["key"] = fmt.Sprintf("press %.40s", m.Key), m.Key; m.ID != "" {
			return t.onComponent(s, m)
		}
	default:
		return t.onComponent(s, m)
	}
	return s, nil
}

// onComponent aims a step at the real element, which is what the guard judges whatever the layout calls it.
func (t *task) onComponent(s step, m move) (step, error) {
	c, err := t.usable(func(c drive.Component) bool { return c.ID == m.ID })
	if m.ID == "" {
		return s, refusal("%s needs id, which is the word after a component's kind", m.Action)
	} else if at := slices.IndexFunc(t.layout.Components, func(c drive.Component) bool { return c.Label == m.ID }); fault.Is(err, fault.NotFound) && at >= 0 {
		return s, refusal("the component %.80q is unknown: that is the label of one whose id is %s", m.ID, t.layout.Components[at].ID)
	} else if err != nil {
		return s, refusal("the component %.80q %v", m.ID, err)
	}
	s.about += fmt.Sprintf(" %s %.60q", c.ID, c.Label)
	switch b := c.Bounds; {
	case c.Ref != "":
		s.args["target"] = c.Ref
	case m.Action == "click" || m.Action == "hover":
		s.args["x"], s.args["y"] = b.X+b.Width/2, b.Y+b.Height/2
	default:
		return s, refusal("the component %.80q is no field; it can only be clicked", m.ID)
	}
	switch {
	case m.Action != "type":
		return s, nil
	case m.Text == nil:
		return s, refusal("type needs text")
	case c.Kind == "selector" || len(c.Options) > 0:
		s.tool, s.args["values"], m.Submit = "select", []string{*m.Text}, false
	default:
		s.args["text"], s.args["submit"] = *m.Text, m.Submit
	}
	if !c.Secret {
		s.about += fmt.Sprintf(": %.80q", *m.Text)
	}
	if m.Submit {
		s.about += ", and Enter"
	}
	return s, nil
}

// usable finds a component in the present layout. Its error follows the component's name.
func (t *task) usable(is func(drive.Component) bool) (c drive.Component, err error) {
	at := slices.IndexFunc(t.layout.Components, is)
	if at < 0 {
		return c, fault.New(fault.NotFound, "is unknown: it is not in the page's layout")
	}
	c = t.layout.Components[at]
	for _, state := range []string{"hidden", "disabled"} {
		if has(c, state) {
			return c, fault.New(fault.NotActionable, "is %s, so nothing was done", state)
		}
	}
	return c, nil
}
