package main

import (
	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job against a built-in chat page, with no account",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), settings, cmd.OutOrStdout())
		},
	}
}
