package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/secrets"
)

func secretCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "secret", Short: "Keep passwords of your own apps, which the agent types by name and never sees"}
	cmd.AddCommand(&cobra.Command{
		Use: "set NAME ORIGIN", Short: "Bind a secret to an origin; its value is asked for, or read from a pipe", Args: argsFromUsage, RunE: withApp(setSecret),
	}, &cobra.Command{
		Use: "list", Short: "List the secrets' names and origins", Args: argsFromUsage, RunE: withApp(listSecrets),
	}, &cobra.Command{
		Use: "remove NAME", Short: "Delete a secret", Args: argsFromUsage,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			return a.ChangeSecret(cmd.Context(), secrets.Bound{Name: args[0]})
		}),
	})
	return cmd
}

func setSecret(cmd *cobra.Command, a *app.App, args []string) (err error) {
	b := secrets.Bound{Name: args[0]}
	if b.Origin, err = a.SecretOrigin(args[1]); err != nil {
		return err
	}
	if b.Value, err = readSecret(cmd); err != nil {
		return err
	}
	if err := a.ChangeSecret(cmd.Context(), b); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "The text %s now types this secret into a password field at %s.\n", secrets.Reference(b.Name), b.Origin)
	return err
}

func readSecret(cmd *cobra.Command) (string, error) {
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		cmd.PrintErr("Value: ")
		defer cmd.PrintErrln()
		value, err := term.ReadPassword(fd)
		return string(value), err
	}
	value, err := io.ReadAll(io.LimitReader(textReader(cmd.InOrStdin()), maxInput))
	return strings.TrimRight(string(value), "\r\n"), err
}

func listSecrets(cmd *cobra.Command, a *app.App, _ []string) error {
	named, err := a.Guard.Vault.Load()
	var lines []string
	for _, b := range named {
		lines = append(lines, b.Name+"\t"+b.Origin+"\n")
	}
	slices.Sort(lines)
	if err == nil {
		_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(lines, ""))
	}
	return err
}
