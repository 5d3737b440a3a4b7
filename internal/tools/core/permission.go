package core

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

type permissionArgs struct {
	Operation string `json:"operation" jsonschema:"such as Navigate, SendPrompt or DeleteAccount"`
	URL       string `json:"url,omitempty"`
}

func checkPermissionTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_check_permission", Description: "Ask whether the policy allows an operation, without doing it.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{"operation": "DeleteAccount"}`,
	}, checkPermission)
}

func checkPermission(ctx context.Context, c *call.Call, args permissionArgs) (*call.Result, error) {
	operation, err := policy.ParseOperation(args.Operation)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%v", err)
	}
	if args.URL != "" {
		if args.URL, err = canonical(args.URL); err != nil {
			return nil, err
		}
	}
	d := c.Consider(ctx, policy.Request{Operation: operation, URL: args.URL})
	status := "❌ DENIED"
	if d.Allowed {
		status = "✅ ALLOWED"
	}
	out := call.Say("# Permission Check\n\n**Operation**: `%s`\n**Status**: %s\n**Reason**: %s\n**Risk Level**: %d/10", d.Operation, status, d.Reason, d.Risk)
	out.Outcome.Detail = map[string]string{"checked": string(d.Operation), "rule": d.Rule}
	return out.With(map[string]any{
		"allowed": d.Allowed, "ask": d.Ask, "operation": d.Operation, "risk": d.Risk, "reason": d.Reason, "rule": d.Rule, "remedy": d.Remedy,
	}), nil
}
