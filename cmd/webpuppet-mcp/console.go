package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/console"
)

func consoleCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "console", Short: "Open a page with all that waits for you, what the agent did, its runs and the providers", Args: cobra.NoArgs,
		RunE: withSettings(func(cmd *cobra.Command, settings app.Settings, paths app.Paths) error {
			page, link, err := console.Start(settings, paths)
			if err == nil {
				err = offerLink(cmd, link, printOnly)
			}
			if err == nil {
				cmd.PrintErrln("The console runs until you press Ctrl+C. Whoever has its link can approve, so give it to no agent.")
				<-cmd.Context().Done()
			}
			return errors.Join(err, page.Close())
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link, and open no browser")
	return cmd
}
