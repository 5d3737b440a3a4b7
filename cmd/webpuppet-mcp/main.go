// Command webpuppet-mcp is an MCP server that lets an agent use the sites that its owner is signed in to, under a
// policy and with an audit log.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/host"
	"github.com/webpuppet/webpuppet/internal/pdftext"
	"github.com/webpuppet/webpuppet/internal/script"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

func main() { os.Exit(run()) }

func run() int {
	if len(os.Args) == 2 && os.Args[1] == script.EngineArgument {
		fmt.Fprintln(os.Stderr, script.Serve(os.Stdin, os.Stdout))
		return 1
	}
	if len(os.Args) == 2 && os.Args[1] == pdftext.Argument {
		return pdftext.Serve(os.Stdin, os.Stdout)
	}
	if len(os.Args) == 2 && os.Args[1] == electron.SupervisorArgument {
		return electron.Supervise()
	}
	tuneCollector()
	ctx := untilSignalled()
	if len(os.Args) == 5 && os.Args[1] == host.Argument {
		if err := host.Serve(ctx, os.Args[2], os.Args[3], os.Args[4], thisBuild().String()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	}
	root := rootCommand()
	root.SetArgs(helpFirst(root, os.Args[1:]))
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "webpuppet-mcp:", terminal.Text(secrets.Redact(err.Error())))
		if errors.Is(err, errUnconfirmed) {
			return 3
		}
		return 1
	}
	return 0
}

// tuneCollector puts off collecting at the start, which makes little garbage and would take a sixth longer. After that
// it collects early: the heap is mostly rules, which are cheap to scan, and a server lives for days.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
		time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(50) })
	}
}

// errTerminated is the cause of the main context after any signal but Ctrl+C.
var errTerminated = fmt.Errorf("terminated: %w", context.Canceled)

// untilSignalled returns a context that the first signal ends. A second ends the process at once.
func untilSignalled() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	received := make(chan os.Signal, 1)
	signal.Notify(received, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(received, syscall.SIGHUP)
	}
	go func() {
		defer signal.Stop(received)
		if <-received != os.Interrupt {
			cancel(errTerminated)
		}
		cancel(nil)
	}()
	return ctx
}
