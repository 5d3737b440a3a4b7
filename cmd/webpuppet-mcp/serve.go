package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/host"
	"github.com/webpuppet/webpuppet/internal/server"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func serve(cmd *cobra.Command, a *app.App, _ []string) error {
	overHTTP, err := wantsHTTP(cmd, a.Settings)
	if err != nil {
		return err
	}
	protocol := os.Stdout
	os.Stdout = os.Stderr // whatever a library prints must not reach the client
	// A client that disconnects must not end the process before the browser has saved its profile.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	serving, stop := context.WithCancel(cmd.Context())
	var tidying sync.WaitGroup
	tidying.Go(func() { a.KeepTidy(serving) })
	defer tidying.Wait()
	defer stop()
	slog.Info("serving", "version", version(), "policy", a.Policy().Name(), "data", a.Paths.Data)
	if overHTTP {
		return serveHTTP(cmd, a, server.New(a.Registry, a.Pool, version()))
	}
	if terminal.Is(os.Stdin) {
		cmd.PrintErrln("Serving MCP on stdio, for a client to start. To see it work, run: webpuppet-mcp demo")
	}
	client := host.NewClient(a, thisBuild().String())
	defer client.Close()
	return server.New(client, a.Pool, version()).ServeStdio(cmd.Context(), a.Workspace, os.Stdin, protocol)
}

// wantsHTTP lets --stdio override a variable or config.yaml, as any flag does.
func wantsHTTP(cmd *cobra.Command, s app.Settings) (bool, error) {
	given := cmd.Flags().Changed
	stdio, _ := cmd.Flags().GetBool("stdio")
	if stdio = stdio && given("stdio"); stdio && s.HTTP && given("http") {
		return false, errors.New("--stdio and --http are both set; choose one")
	}
	for _, name := range []string{"host", "port", "allow-host", "rate-limit"} {
		if given(name) && !s.HTTP {
			return false, fmt.Errorf("--%s is for --http, which is not set", name)
		}
	}
	return s.HTTP && !stdio, nil
}

func serveHTTP(cmd *cobra.Command, a *app.App, s *server.Server) error {
	o := a.Settings
	listener, err := server.Listen(server.HTTPOptions{Host: o.Host, Port: o.Port, Token: o.Token, Names: o.AllowHosts, Rate: o.RateLimit})
	if err != nil {
		return err
	}
	a.Browser.Shield(listener.Port())
	cmd.PrintErrln("Serving MCP at", listener.URL())
	return s.Serve(cmd.Context(), listener)
}
