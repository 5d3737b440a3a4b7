package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/intervention"
)

// follow starts a prompt, flow or task, shows its progress, and returns its last reply. A prompt that meets a usage
// limit is given up.
func follow(cmd *cobra.Command, a *app.App, progress *terminal.Progress, tool string, args map[string]any) call.Reply {
	defer progress.Clear()
	for ctx := cmd.Context(); ; tool = "result" {
		reply := a.Call(ctx, tool, args, progress.Show)
		if ctx.Err() != nil && tool == "result" {
			args["cancel"] = true
			reply = a.Call(context.WithoutCancel(ctx), tool, args, nil)
		}
		var result prompt.Result
		if err := json.Unmarshal(reply.Data, &result); err != nil || result.Status.Ended() {
			return reply
		}
		if args = map[string]any{"run_id": result.RunID}; result.Intervention == nil {
			continue
		}
		if result.Intervention.Reason == intervention.RateLimit && result.Provider != "" {
			a.Call(ctx, "result", map[string]any{"run_id": result.RunID, "cancel": true}, nil)
			return reply
		}
		progress.Clear()
		printPendingRequests(cmd, a)
	}
}

// printPendingRequests prints what waits for the human. Only a terminal gets the live view's link: a pipe may lead to an agent.
func printPendingRequests(cmd *cobra.Command, a *app.App) {
	for _, pending := range a.Workspace.Requests.Pending("") {
		where := "in the browser window"
		if link := pending.Link(); link != "" && terminal.Is(cmd.ErrOrStderr()) {
			where = "at " + link
		} else if link != "" {
			where = "through `webpuppet-mcp handoff`"
		}
		cmd.PrintErrf("needs_human (%s): %s Waiting for you to deal with it %s\n", pending.Challenge().Reason, pending.Summary(), where)
	}
}
