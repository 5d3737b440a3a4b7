// Package flows is the flow toolset: many steps in one call, from YAML.
package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

const runDescription = `Run many steps in one call, as YAML in Maestro's syntax:
url: https://example.com/
---
- tapOn: Search
- inputText: rye
- pressKey: Enter
- assertVisible: {role: link, text: "Rye.*"}
Also doubleTapOn, eraseText, assertNotVisible, scroll, scrollUntilVisible {element}, waitForAnimationToEnd, extendedWaitUntil {visible, timeout},
takeScreenshot, openLink, back, repeat {times, while, commands}, runFlow {file, when, commands}, evalJs, assertJs, evalMain, assertMain, prompt {provider, message}, call {tool, args}.
Selectors: text (the whole text, or a regex), role, label, id, css, ref, with index or childOf. Visible means on the screen.
If status is running or needs_human, follow up with webpuppet_result.`

const maxOutputs = 60_000 // bytes of them in one result

type runArgs struct {
	Flow        string         `json:"flow,omitempty" jsonschema:"the YAML"`
	Path        string         `json:"path,omitempty" jsonschema:"or its file, in an allowed folder"`
	Env         map[string]any `json:"env,omitempty" jsonschema:"values for ${NAME}"`
	Target      string         `json:"target,omitempty" jsonschema:"a URL or an Electron app, in place of the header's url"`
	WaitSeconds *float64       `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	call.InSession

	env     map[string]string
	timeout time.Duration
}

func (s Set) runTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_run_flow", Description: runDescription,
		// The flow can do nothing itself. The guard checks each of its calls.
		Operation: policy.ControlSession, Browser: true, Destructive: true, OpenWorld: true,
		Example: `{"flow": "url: https://example.com/\n---\n- assertVisible: Example Domain"}`,
	}, planRun, s.run)
}

func planRun(_ context.Context, _ *call.Call, args runArgs) (p runArgs, subject call.Subject, err error) {
	p, p.env = args, map[string]string{}
	if (strings.TrimSpace(args.Flow) == "") == (args.Path == "") {
		return p, subject, fault.New(fault.InvalidArgument, "give either flow or path")
	}
	for name, value := range args.Env {
		text, isText := value.(string)
		if encoded, _ := json.Marshal(value); !isText {
			text = string(encoded)
		}
		if p.env[name] = text; !flow.IsVariableName(name) {
			return p, subject, fault.New(fault.InvalidArgument, "%.60q cannot name a variable; use letters, digits and _", name)
		}
	}
	p.timeout, err = work.TimeoutOf(args.WaitSeconds)
	return p, subject, err
}

func (s Set) compile(ctx context.Context, c *call.Call, p runArgs) (_ *flow.Flow, err error) {
	folders := s.Folders.WithNamed(s.Named)
	source := flow.Source{
		Text: []byte(p.Flow), Env: p.env, Target: p.Target, Find: c.Find,
		CheckProvider: func(name string) error { _, err := s.Site(name); return err },
		Read: func(path string) (string, []byte, error) {
			files, err := folders.Read(ctx, c.Scope, path)
			if err != nil {
				return "", nil, err
			}
			return files[0].Path(), files[0].Bytes(), nil
		},
	}
	if _, ok := c.Find("electron_launch"); flow.IsApp(p.Target) && !ok {
		return nil, fault.New(fault.InvalidArgument, "the target %.200q is no http(s):// address, and an app needs the electron toolset", p.Target)
	}
	if p.Path != "" {
		if source.Path, source.Text, err = source.Read(p.Path); err != nil {
			return nil, err
		}
	}
	return flow.Compile(source)
}

func (s Set) run(ctx context.Context, c *call.Call, p runArgs) (*call.Result, error) {
	f, err := s.compile(ctx, c, p)
	if err != nil {
		return nil, err
	}
	return steps.Start(ctx, s.Work, c, work.Flow, p.timeout, func(ctx context.Context, j *steps.Job) *call.Result {
		return s.report(ctx, j, f, f.Run(ctx, j, flow.Hooks{}))
	})
}

func (s Set) report(ctx context.Context, j *steps.Job, f *flow.Flow, o flow.Outcome) *call.Result {
	out, data := &call.Result{}, map[string]any{"name": f.Name, "steps": o.Steps}
	if o.Failure == nil {
		out.Say("The flow passed. Steps: %d.", o.Steps)
	}
	if len(o.Warnings) > 0 {
		data["warnings"] = o.Warnings
		out.Say("Optional steps that were passed over:\n- %s", strings.Join(o.Warnings, "\n- "))
	}
	if len(o.Screenshots) > 0 {
		data["screenshots"] = o.Screenshots
		out.Say("Screenshots: %s", strings.Join(o.Screenshots[:min(len(o.Screenshots), 50)], ", "))
	}
	s.addOutputs(j, out, data, o.Outputs)
	if o.Failure != nil {
		data["step"] = o.Failed
		explain(ctx, j, o.Failure)
	}
	if steps.Conclude(out, data, o.Failure); out.Failed && j.Session.Page() != nil {
		s.saveFailureArtifacts(ctx, j, out, data)
	}
	return out
}

// explain adds to a failure what its step could not see: another tab, or how an app ended.
func explain(ctx context.Context, j *steps.Job, failure *fault.Error) {
	missed := slices.Contains([]fault.Code{fault.NotFound, fault.AssertionFailed, fault.Timeout}, failure.Code)
	switch tabs := j.Session.Tabs(); {
	case missed && failure.Hint == "" && len(tabs) > 1 && tabs[len(tabs)-1].Page != j.Session.Page():
		failure.Hint = fmt.Sprintf(`a newer tab is open, and "- call: {tool: tabs, args: {action: select, tab: %d}}" moves to it`, tabs[len(tabs)-1].Number)
	case failure.Code == fault.BrowserCrashed && j.Session.App() != nil:
		// The window closes first. Only the next call learns why.
		why := j.Try(ctx, "snapshot", steps.Args{}).Failure()
		if why == nil {
			failure.Hint = "the app has a window again, so run the flow once more"
		} else if why.Code == fault.BrowserCrashed && !strings.Contains(failure.Text, why.Text) {
			failure.Text, failure.Hint, failure.PageText = failure.Text+": "+why.Text, why.Hint, why.PageText
		}
	}
}

// addOutputs saves to a file the outputs that do not fit in the result.
func (s Set) addOutputs(j *steps.Job, out *call.Result, data map[string]any, outputs []flow.Output) {
	all, room := map[string]json.RawMessage{}, maxOutputs
	for _, o := range outputs {
		all[o.Name], room = o.Value, room-len(o.Value)-len(o.Name)
	}
	if room < 0 {
		path := s.artifact(j, "outputs.json")
		encoded, err := json.MarshalIndent(all, "", "  ")
		if err = cmp.Or(err, atomicfile.Write(path, encoded)); err != nil {
			out.Say("The outputs are too long for a result, and could not be saved: %v", err)
		} else {
			data["outputs_path"] = path
			j.Call.LogSaved(path)
			out.Say("The outputs are too long for a result, and are in %s", path)
		}
		return
	}
	for _, o := range outputs {
		var text string
		if out.Say("%s:", o.Name); json.Unmarshal(o.Value, &text) == nil && text != "" {
			out.Quote(text)
		} else {
			out.QuoteJSON(o.Value)
		}
		data["outputs"] = all
	}
}

func (s Set) artifact(j *steps.Job, name string) string {
	return filepath.Join(s.Folders.Artifacts, fmt.Sprintf("flow-%s-%s", j.ID, name))
}

// saveFailureArtifacts saves a screenshot and a snapshot of the page, as far as the policy allows.
func (s Set) saveFailureArtifacts(ctx context.Context, j *steps.Job, out *call.Result, data map[string]any) {
	picture, tree := s.artifact(j, "failure.png"), s.artifact(j, "failure.txt")
	if reply := j.Try(ctx, "screenshot", steps.Args{"path": picture}); reply.Outcome == "ok" {
		data["screenshot"] = picture
		out.Say("Screenshot: %s", picture)
	}
	if reply := j.Try(ctx, "snapshot", steps.Args{"max_chars": call.PageChars}); reply.Outcome == "ok" && atomicfile.Write(tree, []byte(reply.Text+"\n")) == nil {
		data["snapshot"] = tree
		j.Call.LogSaved(tree)
		out.Say("Snapshot: %s", tree)
	}
	if reply := j.Try(ctx, "snapshot", steps.Args{"max_chars": 2000}); reply.Outcome == "ok" {
		out.Relay(reply)
	}
}

// Set holds the tools' dependencies.
type Set struct {
	Site    func(name string) (providers.Manifest, error)
	Work    *work.Manager
	Screen  *screening.Screen
	Folders guard.Folders
	// Named are the folders of the flows on the command line. Only flows are read from them.
	Named []string
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool { return []call.Tool{s.runTool(), s.exportTool()} }
