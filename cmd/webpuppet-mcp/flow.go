package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
)

type flowOptions struct {
	env           []string
	target, junit string
	files         []string
	isolated      bool
}

// flowResult is the part of webpuppet_run_flow's result that the command uses.
type flowResult struct {
	Status               work.Status
	Name                 string
	Steps                int
	Step                 *flow.Place
	Error                *fault.Error
	Warnings             []string
	Screenshots          []string
	Screenshot, Snapshot string
	Outputs              map[string]json.RawMessage
	OutputsPath          string `json:"outputs_path"`

	file    string
	took    time.Duration
	skipped bool
}

func flowCommand() *cobra.Command {
	var o flowOptions
	run := &cobra.Command{
		Use: "run FILE...", Short: "Run flows, each in a session of its own; a folder stands for the flows in it",
		Args: argsFromUsage, RunE: withAppFor(o.adjust, o.run),
	}
	run.Flags().StringArrayVarP(&o.env, "env", "e", nil, "a variable, as `NAME=VALUE` (repeatable)")
	run.Flags().StringVar(&o.target, "target", "", "a `URL` or an Electron app, in place of each flow's url")
	run.Flags().StringVar(&o.junit, "junit", "", "write a JUnit XML report to `FILE`")
	run.Flags().BoolVar(&o.isolated, "isolated", false, "start each flow with no cookies or storage, and keep none")
	return group("flow", "Run YAML flows", run)
}

// adjust allows the flows and the app that the command line names.
func (o *flowOptions) adjust(settings *app.Settings, given []string) (err error) {
	if o.files, err = flowFiles(given); err != nil {
		return err
	}
	settings.Tools = append(settings.Tools, "flow", "electron")
	for _, file := range o.files {
		settings.FlowDirs = append(settings.FlowDirs, filepath.Dir(file))
	}
	if here, err := os.Getwd(); err == nil {
		settings.FlowDirs = append(settings.FlowDirs, here)
	}
	names := func(given string) bool {
		name, _, found := strings.Cut(given, "=")
		return found && strings.TrimSpace(name) == o.target
	}
	if !flow.IsApp(o.target) || slices.ContainsFunc(slices.Concat(settings.AllowApps, settings.AppCommands), names) {
		return nil
	}
	if _, err := os.Stat(o.target); err == nil {
		o.target, _ = filepath.Abs(o.target)
	} else if !strings.HasPrefix(o.target, "~") {
		return fmt.Errorf("--target: there is no app %q, and an address starts with http:// or https://", o.target)
	}
	settings.AllowApps = append(settings.AllowApps, o.target)
	return nil
}

func flowFiles(given []string) (files []string, err error) {
	for _, name := range given {
		if name, err = filepath.Abs(name); err != nil {
			return nil, err
		}
		entries, notFolder := os.ReadDir(name)
		if notFolder != nil {
			files = append(files, name)
			continue
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(e.Name()))) || e.Name() == "config.yaml" || e.Name()[0] == '.'
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml file", name)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(name, entry.Name()))
		}
	}
	return files, nil
}

func (o *flowOptions) run(cmd *cobra.Command, a *app.App, _ []string) error {
	env := map[string]string{}
	for _, given := range o.env {
		name, value, ok := strings.Cut(given, "=")
		if env[name] = value; !ok || !flow.IsVariableName(name) {
			return errors.New("--env takes NAME=VALUE, with a name of letters, digits and _")
		}
	}
	c := newCaller(cmd, a)
	defer c.Close()
	var results []flowResult
	failed := 0
	for _, file := range o.files {
		result := flowResult{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), file: file, skipped: cmd.Context().Err() != nil}
		if !result.skipped {
			o.runOne(cmd, c, &result, env)
		}
		if results = append(results, result); result.Error != nil {
			failed++
		}
		_, _ = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(result.report()))
	}
	if o.junit != "" {
		if err := writeJUnit(o.junit, results); err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d flows failed", failed, len(results))
	} else if results[len(results)-1].skipped {
		return errors.New("interrupted before all flows had run")
	}
	return nil
}

func (o *flowOptions) runOne(cmd *cobra.Command, c caller, result *flowResult, env map[string]string) {
	started := time.Now()
	cmd.PrintErrln(terminal.Line(result.file))
	var (
		reply   call.Reply
		session call.InSession
	)
	if o.isolated {
		reply = c.call(cmd.Context(), "session_open", map[string]any{"isolated": true}, nil)
		_ = json.Unmarshal(reply.Data, &session)
	}
	if !reply.IsError {
		// Not waiting returns the run_id at once, so that Ctrl+C can still report the step and the outputs.
		reply = c.follow(cmd, &terminal.Progress{Out: cmd.ErrOrStderr(), Steps: true}, "run_flow", map[string]any{"path": result.file, "env": env, "target": o.target, "session_id": session.SessionID, "wait_seconds": 0})
	}
	result.took = time.Since(started)
	if _ = json.Unmarshal(reply.Data, result); result.Status != work.Complete && result.Error == nil {
		result.Error = fault.New(fault.Cancelled, "the flow was cancelled")
		if at := result.Step; at != nil {
			result.Error.Text += fmt.Sprintf(" at step %s (%s:%d, %s)", at.Number, at.File, at.Line, at.Command)
		}
	}
	c.call(context.WithoutCancel(cmd.Context()), "session_close", map[string]any{"session_id": session.SessionID}, nil)
}

func (r flowResult) report() string {
	if r.skipped {
		return "SKIP " + r.Name + "\n"
	}
	lines := []string{fmt.Sprintf("PASS %s (%d steps, %.1f s)", r.Name, r.Steps, r.took.Seconds())}
	if r.Error != nil {
		lines = []string{fmt.Sprintf("FAIL %s (%.1f s)", r.Name, r.took.Seconds()), r.failure()}
	}
	return strings.ReplaceAll(strings.Join(append(lines, r.details()...), "\n"), "\n", "\n  ") + "\n"
}

func (r flowResult) failure() string {
	return fmt.Sprintf("%s: %v%s", r.Error.Code, r.Error, pageTextSuffix(r.Error.PageText))
}

func (r flowResult) details() (lines []string) {
	for _, warning := range r.Warnings {
		lines = append(lines, "Optional "+warning)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		text := string(r.Outputs[name])
		_ = json.Unmarshal(r.Outputs[name], &text)
		lines = append(lines, name+": "+text)
	}
	for _, path := range append(slices.Clone(r.Screenshots), r.OutputsPath, r.Screenshot, r.Snapshot) {
		if path != "" {
			lines = append(lines, "Saved "+path)
		}
	}
	return lines
}
