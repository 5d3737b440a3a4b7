package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/human/control"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

const otherHome = "if the server has its own --home, give the same one here"

func handoffCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "handoff", Short: "Open the live view of each tab that waits for you", Args: cobra.NoArgs,
		RunE: withPaths(func(cmd *cobra.Command, paths app.Paths) error {
			waits := control.WaitsOf(control.List(cmd.Context(), paths.Handoffs()))
			asked := slices.ContainsFunc(waits, func(w control.Owned) bool { return w.Question != nil })
			switch waits = slices.DeleteFunc(waits, func(w control.Owned) bool { return w.Link == "" }); {
			case len(waits) == 0 && asked:
				return errors.New("no tab is waiting for you, but an approval is: run `webpuppet-mcp approve` or `webpuppet-mcp console`")
			case len(waits) == 0:
				return errors.New("nothing is waiting for you; " + otherHome)
			}
			for _, w := range waits {
				cmd.PrintErrln(terminal.Line(w.Summary))
				if err := offerLink(cmd, w.Link, printOnly); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the links")
	return cmd
}

// offerLink prints a link, and opens it in the human's own browser.
func offerLink(cmd *cobra.Command, link string, printOnly bool) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(link))
	if err == nil && !printOnly && (!profile.HasDisplay(os.Environ()) || localweb.Open(link) != nil) {
		cmd.PrintErrln("No browser could be opened here. From another machine, forward the link's port with ssh -L.")
	}
	return err
}
