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
		// The app is not built, so that the console works even when the policy does not load.
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			paths, err := app.PathsFor(settings.Home)
			if err != nil {
				return err
			}
			page, link, err := console.Start(settings, paths)
			if err == nil {
				err = offerLink(cmd, link, printOnly)
			}
			if err == nil {
				cmd.PrintErrln("The console runs until you press Ctrl+C. Whoever has its link can approve, so give it to no agent.")
				<-cmd.Context().Done()
			}
			return errors.Join(err, page.Close())
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link, and open no browser")
	return cmd
}
