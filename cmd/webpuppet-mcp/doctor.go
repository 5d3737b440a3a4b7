package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var o doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor [PROVIDER]",
		Short: "Check the browser, profile and policy, and each part of a provider's page, without sending",
		Args:  argsAsInUse,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			if len(args) == 0 && o != (doctor.Options{}) {
				return errors.New("--url, --write-manifest and --save-page need a PROVIDER")
			}
			if len(args) == 1 {
				o.Provider = args[0]
			}
			return doctor.Run(cmd.Context(), a, o, cmd.OutOrStdout())
		}),
	}
	cmd.Flags().StringVar(&o.Conversation, "url", "", "check the conversation at `URL`, which also has the parts of an answer")
	cmd.Flags().BoolVar(&o.WriteManifest, "write-manifest", false, "write an override manifest with selectors for the parts found by structure")
	cmd.Flags().StringVar(&o.SavePage, "save-page", "", "save a scrubbed copy of the page as `FILE`, for a bug report")
	return cmd
}
