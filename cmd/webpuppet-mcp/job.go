package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

// followJob starts a flow or a task, prints each of its steps, and returns its last reply.
func followJob(cmd *cobra.Command, a *app.App, tool string, args map[string]any) call.Reply {
	var last string
	progress := func(message string) {
		if message != last {
			last = message
			cmd.PrintErrln("  " + terminal.Line(message))
		}
	}
	for ctx := cmd.Context(); ; tool = "result" {
		reply := a.Call(ctx, tool, args, progress)
		if ctx.Err() != nil && tool == "result" {
			args["cancel"] = true
			reply = a.Call(context.WithoutCancel(ctx), tool, args, nil)
		}
		var result prompt.Result
		if err := json.Unmarshal(reply.Data, &result); err != nil || result.Status.Ended() {
			return reply
		}
		if args = map[string]any{"run_id": result.RunID}; result.Intervention != nil {
			printPendingRequests(cmd, a)
		}
	}
}
