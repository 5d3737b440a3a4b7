package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

type compareOptions struct {
	messageOptions
	models, efforts []string
}

func compareCommand() *cobra.Command {
	var o compareOptions
	cmd := &cobra.Command{
		Use:   "compare PROVIDERS [MESSAGE]",
		Short: "Send one prompt to several providers, such as claude,gemini, and print each answer",
		Args:  argsFromUsage,
		RunE:  withAppFor(o.allowFiles, o.run),
	}
	o.addFlags(cmd)
	cmd.Flags().StringArrayVar(&o.models, "model", nil, "choose a model, as `PROVIDER=NAME` (repeatable)")
	cmd.Flags().StringArrayVar(&o.efforts, "effort", nil, "choose a thinking level, as `PROVIDER=LEVEL`, or as LEVEL for all (repeatable)")
	return cmd
}

// byProvider reads the values of a flag. One that names no provider is for all that have no other.
func byProvider(values, providers []string) map[string]string {
	chosen := map[string]string{}
	for _, given := range values {
		if provider, value, named := strings.Cut(given, "="); named {
			chosen[strings.ToLower(strings.TrimSpace(provider))] = value
			continue
		}
		for _, provider := range providers {
			chosen[provider] = cmp.Or(chosen[provider], given)
		}
	}
	return chosen
}

func (o *compareOptions) run(cmd *cobra.Command, a *app.App, args []string) error {
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(args[0], ",", " ")))
	arguments, err := o.arguments(cmd, args, map[string]any{"providers": names, "models": byProvider(o.models, names), "efforts": byProvider(o.efforts, names)})
	if err != nil {
		return err
	}
	leaveIfTerminated(cmd)
	c := newCaller(cmd, a)
	defer c.Close()
	board := &terminal.Board{Out: cmd.ErrOrStderr()}
	replies := []call.Reply{c.follow(cmd, board.Line("compare"), "compare", arguments)}
	var all struct {
		Results []prompt.Result `json:"results"`
	}
	if err := json.Unmarshal(replies[0].Data, &all); err != nil || len(all.Results) == 0 {
		return cmp.Or(err, commandError(cmp.Or[error](replies[0].Failure(), errLeft)))
	}
	replies = append(replies, make([]call.Reply, len(all.Results))...)
	var following sync.WaitGroup
	for i, started := range all.Results {
		if started.RunID != "" {
			following.Go(func() {
				line := board.Line(started.Provider)
				replies[i+1], all.Results[i] = c.follow(cmd, line, "result", map[string]any{"run_id": started.RunID}), prompt.Result{Provider: started.Provider}
				_ = json.Unmarshal(replies[i+1].Data, &all.Results[i]) // one that does not decode is not complete
				line.Show(string(all.Results[i].Status))
			})
		}
	}
	following.Wait()
	switch board.Clear(); {
	case hasLeft(cmd):
		err = errLeft
	case o.json:
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(all)
	default:
		err = printCompared(cmd, all.Results)
	}
	for _, reply := range replies {
		reply.Settle(err != nil)
	}
	return cmp.Or(err, worstOf(all.Results))
}

func printCompared(cmd *cobra.Command, results []prompt.Result) error {
	for i, r := range results {
		heading := strings.Repeat("\n", min(i, 1)) + "## " + r.Provider
		if errorOf(r) != nil {
			heading += fmt.Sprintf(" (%s)", r.Status)
		}
		if _, err := fmt.Fprint(cmd.OutOrStdout(), heading, "\n\n"); err != nil {
			return err
		}
		if err := printResult(cmd, r); err != nil {
			return err
		}
	}
	return nil
}

// worstOf is errUnconfirmed only if no run has failed.
func worstOf(results []prompt.Result) error {
	var failures, doubts []error
	for _, r := range results {
		if err := errorOf(r); errors.Is(err, errUnconfirmed) {
			doubts = append(doubts, fmt.Errorf("%s: %w", r.Provider, err))
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.Provider, err))
		}
	}
	return cmp.Or(errors.Join(failures...), errors.Join(doubts...))
}
