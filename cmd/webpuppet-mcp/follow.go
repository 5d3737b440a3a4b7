package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/host"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

// caller makes a command's calls, through the same host, registry and guard as any client's.
type caller struct {
	*host.Client
	app *app.App
}

// newCaller also removes what has expired, as its command will store more. The caller must be closed.
func newCaller(cmd *cobra.Command, a *app.App) caller {
	a.RemoveExpired(cmd.Context())
	return caller{host.NewClient(a, thisBuild().String()), a}
}

func (c caller) call(ctx context.Context, tool string, args map[string]any, progress func(string)) call.Reply {
	encoded, _ := json.Marshal(args) // strings, numbers and lists of them always encode
	return c.Call(ctx, c.app.Command(progress), call.Prefix+tool, encoded)
}

type progressLine interface {
	Show(message string)
	Clear()
}

// follow starts a prompt, flow or task, shows its progress, and returns its last reply. A prompt that meets a usage
// limit is given up.
func (c caller) follow(cmd *cobra.Command, progress progressLine, tool string, args map[string]any) call.Reply {
	defer progress.Clear()
	for ctx := cmd.Context(); ; tool = "result" {
		reply := c.call(ctx, tool, args, progress.Show)
		if hasLeft(cmd) {
			return reply
		}
		if ctx.Err() != nil && tool == "result" {
			args["cancel"] = true
			reply = c.call(context.WithoutCancel(ctx), tool, args, nil)
		}
		var result prompt.Result
		if err := json.Unmarshal(reply.Data, &result); err != nil || result.Status.Ended() || result.RunID == "" {
			return reply
		}
		if args = map[string]any{"run_id": result.RunID}; result.Intervention == nil {
			continue
		}
		if result.Intervention.Reason == intervention.RateLimit && result.Provider != "" {
			c.call(ctx, "result", map[string]any{"run_id": result.RunID, "cancel": true}, nil).Settle(false)
			return reply
		}
		progress.Clear()
		printInvitations(cmd, reply.Invitations)
	}
}

// leaveIfTerminated lets a command's run go on when a time limit or a closed terminal ends the command. Only Ctrl+C cancels it.
func leaveIfTerminated(cmd *cobra.Command) {
	signalled := cmd.Context()
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(signalled))
	context.AfterFunc(signalled, func() {
		if errors.Is(context.Cause(signalled), errTerminated) {
			cancel(work.ErrClientGone)
		}
		cancel(nil)
	})
	cmd.SetContext(ctx)
}

func hasLeft(cmd *cobra.Command) bool {
	return errors.Is(context.Cause(cmd.Context()), work.ErrClientGone)
}

// printInvitations prints what waits for the human. Only a terminal gets a link: a pipe may lead to an agent.
func printInvitations(cmd *cobra.Command, invitations []call.Invitation) {
	for _, pending := range invitations {
		where := "The tab is in front in the browser's window."
		switch {
		case pending.Link != "" && terminal.Is(cmd.ErrOrStderr()):
			where = "Open " + pending.Link
		case pending.Reason == intervention.Approval:
			where = "Answer with `webpuppet-mcp approve`, or in `webpuppet-mcp console`."
		case pending.Reason == intervention.Paused:
			pending.Advice, where = "Resume it in", "`webpuppet-mcp console`."
		case pending.Link != "":
			where = "Open the tab with `webpuppet-mcp handoff`."
		}
		cmd.PrintErrf("needs_human (%s): %s %s %s\n", pending.Reason, pending.Summary, pending.Advice, where)
	}
}
