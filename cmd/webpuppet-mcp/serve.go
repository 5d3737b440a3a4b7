package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/server"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func serve(cmd *cobra.Command, a *app.App, _ []string) error {
	protocol := os.Stdout
	os.Stdout = os.Stderr // whatever a library prints must not reach the client
	// A client that has gone must not end the process before the browser has saved its profile.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if terminal.Is(os.Stdin) {
		cmd.PrintErrln("Serving MCP on stdio, for a client to start. To see it work, run: webpuppet-mcp demo")
	}
	go a.KeepTidy(cmd.Context())
	slog.Info("serving", "version", version(), "policy", a.Guard.Name(), "data", a.Paths.Data)
	return server.New(a.Registry, a.Workspace.Desk, version()).Serve(cmd.Context(), server.Stdio(os.Stdin, protocol))
}
