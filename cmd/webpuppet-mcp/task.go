package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
)

type taskOptions struct {
	url      string
	maxSteps int
	json     bool
}

func taskCommand() *cobra.Command {
	var o taskOptions
	cmd := &cobra.Command{
		Use: "task TEXT...", Short: "Carry out a task on the site at --url, with --task-model or a saved flow", Args: argsFromUsage,
		RunE: withAppFor(func(settings *app.Settings, _ []string) error {
			settings.Tools = append(settings.Tools, "site")
			return nil
		}, o.run),
	}
	cmd.Flags().StringVar(&o.url, "url", "", "the `URL` at which to begin")
	cmd.Flags().IntVar(&o.maxSteps, "max-steps", 20, "take at most `N` actions")
	cmd.Flags().BoolVar(&o.json, "json", false, "print the whole result as JSON")
	return cmd
}

func (o *taskOptions) run(cmd *cobra.Command, a *app.App, words []string) error {
	if o.url == "" && a.Settings.TaskModel != "" {
		return errors.New("--url is missing: it says on which page the task begins")
	}
	c := newCaller(cmd, a)
	defer c.Close()
	reply := c.follow(cmd, &terminal.Progress{Out: cmd.ErrOrStderr(), Steps: true}, "accomplish_task", map[string]any{"task": strings.Join(words, " "), "url": o.url, "max_steps": o.maxSteps})
	var result struct {
		Status           work.Status
		Error            *fault.Error
		Actions          []string
		Summary, Saved   string
		NotSaved         string `json:"not_saved"`
		ModelCalls       int    `json:"model_calls"`
		HeldFromTheStart bool   `json:"criteria_held_before"`
	}
	if err := json.Unmarshal(reply.Data, &result); err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Done. Actions: %d. Model calls: %d.", len(result.Actions), result.ModelCalls)}
	add := func(wanted bool, line string) {
		if wanted {
			lines = append(lines, line)
		}
	}
	add(result.HeldFromTheStart, "The success criteria held from the start, so they prove nothing.")
	add(result.Summary != "", result.Summary)
	add(result.Saved != "", "Saved "+result.Saved)
	add(result.NotSaved != "", "Not saved, as "+result.NotSaved+".")
	if o.json {
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), terminal.JSON(reply.Data))
	} else if result.Status == work.Complete {
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(strings.Join(lines, "\n")))
	}
	switch {
	case result.Error != nil:
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", result.Error.Code, result.Error, result.Error.PageText)))
	case result.Status != work.Complete:
		return fmt.Errorf("the task was %s", result.Status)
	}
	return nil
}
