package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/human/liveview"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func handoffCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "handoff", Short: "Open the live view of each tab that waits for you", Args: cobra.NoArgs,
		RunE: withPaths(func(cmd *cobra.Command, paths app.Paths) error {
			waiting := liveview.List(cmd.Context(), paths.Handoffs())
			if len(waiting) == 0 {
				return errors.New("nothing is waiting for you; if the server has its own --home, give the same one here")
			}
			for _, w := range waiting {
				cmd.PrintErrln(terminal.Line(w.Summary))
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(w.Link)); err != nil {
					return err
				}
				if !printOnly && (!profile.HasDisplay(os.Environ()) || liveview.Open(w.Link) != nil) {
					cmd.PrintErrln("No browser could be opened here. From another machine, forward the link's port with ssh -L.")
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the links")
	return cmd
}
