package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
)

func allowCommand() *cobra.Command {
	var grant app.Grant
	cmd := &cobra.Command{
		Use:   "allow HOST",
		Short: "Allow a host that the policy does not list: as a site, or for a provider's page or sign-in",
		Args:  argsFromUsage,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			if grant.Host = args[0]; grant.SignIn && grant.Provider == "" {
				return errors.New("--signin needs --for PROVIDER")
			}
			if grant.Page && grant.Provider != "" {
				return errors.New("--page and --for are both set; choose one")
			}
			item, err := a.Allow(cmd.Context(), grant)
			if err != nil {
				return err
			}
			use := "as a site"
			if grant.Page {
				use = "and the pages under it, wherever that site is allowed"
			} else if grant.SignIn {
				use = "for signing in to " + grant.Provider
			} else if grant.Provider != "" {
				use = "for what the pages of " + grant.Provider + " load"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Allowed %s %s, in %s.\nIt holds for running servers too.\n", item, use, a.Paths.Allowed())
			return err
		}),
	}
	cmd.Flags().StringVar(&grant.Provider, "for", "", "let the pages of `PROVIDER` load from the host, which may not be opened")
	cmd.Flags().BoolVar(&grant.SignIn, "signin", false, "with --for, make it one of that provider's sign-in hosts")
	cmd.Flags().BoolVar(&grant.Page, "page", false, "take HOST with a path, and open that page although it looks like an account page")
	return cmd
}
