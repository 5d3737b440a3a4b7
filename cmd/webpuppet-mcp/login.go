package main

import (
	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/doctor"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func loginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login PROVIDER|ADDRESS",
		Short: "Open the profile as an ordinary browser, for you to sign in to a provider or to any site that the policy allows",
		Args:  argsFromUsage,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			site, err := a.LoginSite(args[0])
			if err != nil {
				return err
			}
			err = a.Login(cmd.Context(), site, func(browserName string) {
				cmd.PrintErrf("Opening %s in %s, with no automation attached.\nSign in, then quit the browser.\n", site.Name, browserName)
			})
			if err != nil {
				return err
			}
			if cmd.Context().Err() != nil && site.ID == "" {
				cmd.PrintErrf("Profile %q is saved.\n", a.Settings.Profile)
				return nil
			} else if cmd.Context().Err() != nil {
				cmd.PrintErrf("Profile %q is saved. `webpuppet-mcp doctor %s` checks the sign-in.\n", a.Settings.Profile, site.ID)
				return nil
			}
			cmd.PrintErrf("Profile %q is saved. Checking the sign-in…\n", a.Settings.Profile)
			verdict, err := doctor.ConfirmSignIn(cmd.Context(), a, site)
			if err == nil {
				cmd.PrintErrln(terminal.Text(verdict))
			}
			return err
		}),
	}
}
