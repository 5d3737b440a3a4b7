package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "webpuppet-mcp",
		Short: "Let an agent use the sites that you are signed in to, under your policy",
		Long: "With no command, webpuppet-mcp serves MCP on stdio.\n\n" +
			"Each flag is also a WEBPUPPET_* variable and a key in config.yaml; a flag wins.",
		Version:       thisBuild().String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          withApp(serve),
	}
	settings := app.Defaults()
	root.PersistentFlags().AddFlagSet(settings.Flags())
	root.PersistentFlags().Bool("stdio", true, "serve MCP on stdio")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(demoCommand(), loginCommand(), promptCommand(), compareCommand(), providersCommand(), doctorCommand(), runsCommand(), policyCommand(), allowCommand(), secretCommand(), auditCommand(), screenCommand(), handoffCommand())
	root.AddCommand(consoleCommand(), approveCommand(), flowCommand(), taskCommand(), installCommand(), skillCommand())
	addCompletions(root)
	return root
}

func loadSettings(cmd *cobra.Command) (app.Settings, error) {
	settings, err := app.Load(cmd.Root().PersistentFlags())
	if err != nil {
		return settings, err
	}
	return settings, settings.StartLogging()
}

// withApp builds the app, runs a command with it and closes it.
func withApp(run func(*cobra.Command, *app.App, []string) error) func(*cobra.Command, []string) error {
	return withAppFor(func(*app.Settings, []string) error { return nil }, run)
}

// withAppFor is withApp for a command that first adjusts the settings to its arguments.
func withAppFor(adjust func(*app.Settings, []string) error, run func(*cobra.Command, *app.App, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings(cmd)
		if err == nil {
			err = adjust(&settings, args)
		}
		if err != nil {
			return err
		}
		a, err := app.New(settings)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, a, args), a.Close())
	}
}

// withSettings does not build the app, so that a command works even when the policy does not load.
func withSettings(run func(*cobra.Command, app.Settings, app.Paths) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		settings, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		paths, err := app.PathsFor(settings.Home)
		if err != nil {
			return err
		}
		return run(cmd, settings, paths)
	}
}

func withPaths(run func(*cobra.Command, app.Paths) error) func(*cobra.Command, []string) error {
	return withSettings(func(cmd *cobra.Command, _ app.Settings, paths app.Paths) error { return run(cmd, paths) })
}

// group returns a command that only has subcommands. Without a Run, cobra would accept a misspelt one.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// argsFromUsage checks the arguments against the Use line, so that an error can name one. Cobra's validators only count.
func argsFromUsage(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	usage := cmd.CommandPath() + " " + strings.Join(names, " ")
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing; usage: %s", strings.TrimSuffix(names[len(args)], "..."), usage)
	case len(args) > len(names) && !strings.Contains(cmd.Use, "..."):
		return fmt.Errorf("%q is one argument too many; usage: %s", args[len(names)], usage)
	}
	return nil
}

// helpFirst leaves only the command and --help, if that is asked for, so that no wrong flag stands in its way.
func helpFirst(root *cobra.Command, args []string) []string {
	at, end := slices.Index(args, "--help"), slices.Index(args, "--")
	if at < 0 || end >= 0 && end < at || args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd {
		return args
	}
	cmd, _, err := root.Find(slices.Delete(slices.Clone(args), at, at+1))
	if err != nil {
		return args
	}
	return append(strings.Fields(cmd.CommandPath())[1:], "--help")
}
