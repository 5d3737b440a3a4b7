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
		if args.URL, err = call.CanonicalURL(args.URL); err != nil {
			return nil, err
		}
	}
	d := c.Evaluate(ctx, policy.Request{Operation: operation, URL: args.URL, Composed: operation == policy.Navigate && !c.IsLink(args.URL)})
	out := call.Say("# Permission Check\n\n**Operation**: `%s`\n**Status**: %s\n**Reason**: %s\n**Risk Level**: %d/10", d.Operation, Verdict(d), d.Reason, d.Risk)
	out.Outcome.Detail = map[string]string{"checked": string(d.Operation), "rule": d.Rule}
	return out.With(DecisionData(d)), nil
}

// Verdict returns a decision as a short label.
func Verdict(d policy.Decision) string {
	switch {
	case d.Allowed:
		return "✅ ALLOWED"
	case d.Ask:
		return "❓ NEEDS APPROVAL"
	}
	return "❌ DENIED"
}

// DecisionData returns a decision as structured data.
func DecisionData(d policy.Decision) map[string]any {
	return map[string]any{"allowed": d.Allowed, "ask": d.Ask, "operation": d.Operation, "risk": d.Risk, "reason": d.Reason, "rule": d.Rule, "remedy": d.Remedy}
}
