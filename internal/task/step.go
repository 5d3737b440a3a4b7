package task

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
)

// step is a validated decision, as a tool call.
type step struct {
	tool, description string
	args              steps.Args
}

func (t *task) stepFor(m decision) (s step, err error) {
	s = step{tool: m.Action, description: m.Action, args: steps.Args{}}
	switch m.Action {
	case "click_at":
		if m.X == nil || m.Y == nil {
			return s, refusal("click_at needs x and y")
		}
		return step{"click", fmt.Sprintf("click at %g, %g", *m.X, *m.Y), steps.Args{"x": *m.X, "y": *m.Y}}, nil
	case "navigate":
		base, _ := url.Parse(t.layout.URL)
		to, err := url.Parse(strings.TrimSpace(m.URL))
		if base == nil || err != nil || m.URL == "" {
			return s, refusal("navigate needs url, an address on this host")
		}
		if to = base.ResolveReference(to); HostOf(to.String()) != t.host || to.User != nil || t.host == "" {
			return s, refusal("the task stays on the host where it began, and %.200q is on another host", to.Redacted())
		}
		s.description, s.args["url"] = fmt.Sprintf("navigate to %.200s", to.EscapedPath()), to.String()
	case "history":
		direction := cmp.Or(m.Direction, "back")
		return step{"navigate", fmt.Sprintf("history %.20s", direction), steps.Args{"action": direction}}, nil
	case "scroll":
		s.args["direction"] = cmp.Or(m.Direction, "down")
	case "dialog":
		if m.Accept == nil {
			return s, refusal("dialog needs accept, true or false")
		}
		s.description, s.args["accept"] = map[bool]string{true: "accept the dialog", false: "dismiss the dialog"}[*m.Accept], *m.Accept
		if m.Text != nil && *m.Text != "" && *m.Accept {
			s.args["text"] = *m.Text
		}
	case "wait":
		s.tool, s.args["milliseconds"] = "stillness", 2000
	case "screenshot":
		if !t.client.AcceptsImages {
			return s, refusal("no picture can be sent to you; go by the components")
		}
		s.args["path"] = filepath.Join(t.Artifacts, fmt.Sprintf("task-%s-%d.jpg", t.job.ID, len(t.Actions)+1))
	case "press":
		if s.description, s.args["key"] = fmt.Sprintf("press %.40s", m.Key), m.Key; m.ID != "" {
			return t.onComponent(s, m)
		}
	default:
		return t.onComponent(s, m)
	}
	return s, nil
}

// onComponent targets the real element, which the guard checks whatever the layout calls it.
func (t *task) onComponent(s step, m decision) (step, error) {
	c, err := t.usable(func(c analyze.Component) bool { return c.ID == m.ID })
	if m.ID == "" {
		return s, refusal("%s needs id, which is the word after a component's kind", m.Action)
	} else if at := slices.IndexFunc(t.layout.Components, func(c analyze.Component) bool { return c.Label == m.ID }); fault.Is(err, fault.NotFound) && at >= 0 {
		return s, refusal("the component %.80q is unknown: that is the label of one whose id is %s", m.ID, t.layout.Components[at].ID)
	} else if err != nil {
		return s, refusal("the component %.80q %v", m.ID, err)
	}
	s.description += fmt.Sprintf(" %s %.60q", c.ID, c.Label)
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
		s.description += fmt.Sprintf(": %.80q", *m.Text)
	}
	if m.Submit {
		s.description += ", and Enter"
	}
	return s, nil
}

// usable finds a visible, enabled component. Its error text is meant to follow the component's name.
func (t *task) usable(is func(analyze.Component) bool) (c analyze.Component, err error) {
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
