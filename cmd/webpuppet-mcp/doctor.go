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
		Short: "Check the settings, browser, profile and clients, and each part of a provider's page, without sending",
		Args:  argsFromUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && o != (doctor.Options{}) {
				return errors.New("--url, --write-manifest, --save-page and --forget need a PROVIDER")
			}
			if len(args) == 1 {
				o.Provider = args[0]
			}
			o.Build = thisBuild().String()
			return doctor.Run(cmd.Context(), func() (app.Settings, error) { return loadSettings(cmd) }, o, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&o.Conversation, "url", "", "check the conversation at `URL`, which also has the parts of an answer")
	cmd.Flags().BoolVar(&o.WriteManifest, "write-manifest", false, "write an override manifest with selectors for the parts found by structure")
	cmd.Flags().StringVar(&o.SavePage, "save-page", "", "save a scrubbed copy of the page as `FILE`, for a bug report")
	cmd.Flags().BoolVar(&o.Forget, "forget", false, "first drop what was learnt of how the provider's answers end")
	return cmd
}
