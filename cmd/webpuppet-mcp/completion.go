package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/install"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// addCompletions picks completers by the placeholders in the help, such as PROVIDER, so a new command or flag needs
// nothing here. No completer builds the app, which would create folders.
func addCompletions(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = completeArgument
	}
	for _, flags := range []*pflag.FlagSet{cmd.PersistentFlags(), cmd.Flags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			if kind, _ := pflag.UnquoteUsage(f); f.NoOptDefVal == "" {
				_ = cmd.RegisterFlagCompletionFunc(f.Name, completerOfFlag(f.Name, kind)) // fails only for a flag that has one
			}
		})
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
	if !cmd.HasParent() {
		refuseOtherShells(cmd)
	}
}

// refuseOtherShells makes an unknown shell an error. Cobra would print its help, which `> file` would save as the script.
func refuseOtherShells(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil && cmd != root {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return errors.New("name one of the shells bash, zsh, fish and powershell")
		}
	}
}

func completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	names, kind := strings.Fields(cmd.Use)[1:], ""
	if len(args) < len(names) || strings.Contains(cmd.Use, "...") {
		kind = strings.Trim(names[min(len(args), len(names)-1)], "[].")
	}
	return completerOfKind(kind)(cmd, args, typed)
}

func completerOfKind(kind string) cobra.CompletionFunc {
	switch kind {
	case "CLIENT":
		return oneOf(clientChoices)
	case "PROVIDER", "PROVIDER|ADDRESS":
		return oneOf(providerChoices)
	case "MODE":
		return cobra.FixedCompletions(providers.Modes, cobra.ShellCompDirectiveNoFileComp)
	case "OPERATION":
		return oneOf(operationChoices)
	case "VERDICT":
		return words("allowed", "denied", "ask", "invalid")
	case "FILE", "PATH":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

func completerOfFlag(name, kind string) cobra.CompletionFunc {
	switch name {
	case "policy":
		return orFile(words(install.Presets()...))
	case "browser":
		return orFile(words(detect.Brave, detect.Chrome, detect.Chromium, detect.Edge))
	case "stealth":
		return words("auto", "on", "off")
	case "connect-mode":
		return words("auto", "running", "service")
	case "profile":
		return oneOf(profileChoices)
	case "tools":
		return completeToolsets
	}
	return completerOfKind(kind)
}

// oneOf offers the choices that begin with what was typed. A choice may end in a tab and its description.
func oneOf(choices func(*cobra.Command) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(choices(cmd), func(choice string) bool {
			return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(typed))
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func words(choices ...string) cobra.CompletionFunc {
	return oneOf(func(*cobra.Command) []string { return slices.Clone(choices) })
}

// orFile lets the shell offer files once no choice fits.
func orFile(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		choices, _ := complete(cmd, args, typed)
		return choices, cobra.ShellCompDirectiveDefault
	}
}

// completeToolsets completes the last item of a list, from the names that end the flag's help.
func completeToolsets(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	_, names, _ := strings.Cut(cmd.Flag("tools").Usage, ": ")
	earlier := typed[:strings.LastIndexByte(typed, ',')+1]
	var lists []string
	for name := range strings.SplitSeq(names, ", ") {
		if !slices.Contains(strings.Split(earlier, ","), name) {
			lists = append(lists, earlier+name)
		}
	}
	return words(lists...)(cmd, args, typed)
}

func clientChoices(*cobra.Command) (choices []string) {
	for _, client := range install.Known() {
		choices = append(choices, cobra.CompletionWithDesc(client.ID, client.Name))
	}
	return choices
}

func operationChoices(*cobra.Command) (choices []string) {
	for _, operation := range policy.Operations() {
		choices = append(choices, string(operation))
	}
	return choices
}

// completionSettings falls back to the system's folders if the settings do not load, since completion cannot show an error.
func completionSettings(cmd *cobra.Command) (app.Settings, app.Paths) {
	settings, _ := app.Load(cmd.Root().PersistentFlags())
	paths, _ := app.PathsFor(settings.Home)
	return settings, paths
}

func providerChoices(cmd *cobra.Command) (choices []string) {
	settings, paths := completionSettings(cmd)
	catalogue, err := providers.Load(paths.Providers())
	if err != nil {
		return nil
	}
	for _, given := range settings.Providers {
		id, address, _ := strings.Cut(given, "=")
		_ = catalogue.AddURL(id, address)
	}
	for _, site := range catalogue.All() {
		choices = append(choices, cobra.CompletionWithDesc(site.ID, site.Name))
	}
	return choices
}

func profileChoices(cmd *cobra.Command) (choices []string) {
	_, paths := completionSettings(cmd)
	entries, _ := os.ReadDir(paths.Profiles())
	for _, entry := range entries {
		if entry.IsDir() {
			choices = append(choices, entry.Name())
		}
	}
	return choices
}
