package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/control"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func approveCommand() *cobra.Command {
	return &cobra.Command{Use: "approve", Short: "Answer, at this terminal, each question that waits for your approval", Args: cobra.NoArgs, RunE: withPaths(approve)}
}

func approve(cmd *cobra.Command, paths app.Paths) error {
	// A program that the owner started from a terminal has that terminal too, but not as its input.
	if !terminal.Is(cmd.InOrStdin()) {
		return errors.New("approve needs a terminal, so that only a person can answer; `webpuppet-mcp console` does the same in a browser")
	}
	asked := map[string]bool{}
	for {
		waits := control.WaitsOf(control.List(cmd.Context(), paths.Handoffs()))
		at := slices.IndexFunc(waits, func(w control.Owned) bool { return w.Question != nil && !asked[w.ID] })
		if at < 0 && len(asked) == 0 {
			return errors.New("no approval is waiting; " + otherHome)
		} else if at < 0 {
			return nil
		}
		w := waits[at]
		asked[w.ID] = true
		answer, err := human.AskAtTerminal(cmd.Context(), *w.Question)
		if err == nil {
			err = w.Client.Do(cmd.Context(), w.ID, control.Action(answer))
		}
		switch {
		case errors.Is(err, control.ErrEnded):
			cmd.PrintErrln("That was no longer waiting, so your answer changed nothing.")
		case err != nil:
			return err
		case answer == guard.Declined:
			cmd.PrintErrln("Declined.")
		default:
			cmd.PrintErrln("Allowed.")
		}
	}
}
