package pages

import (
	"context"
	"encoding/json"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

const maxScript = 256 << 10

type evaluateArgs struct {
	Expression string `json:"expression" jsonschema:"a function is called with the target"`
	Target     string `json:"target,omitempty" jsonschema:"runs in its frame, or inside it if it is an iframe"`
	call.InSession
}

func (s Set) evaluateTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_evaluate", Description: "Run JavaScript in the page, and get its result as JSON.",
		Operation: policy.ExecuteScript, Example: `{"expression": "document.title"}`,
	}), func(args evaluateArgs) (planned, error) {
		if len(args.Expression) > maxScript {
			return nil, fault.New(fault.TooLarge, "the expression has %d bytes; the limit is 256 KB", len(args.Expression))
		}
		l, err := dom.ParseTarget(args.Target)
		return func(ctx context.Context, _ *call.Call, a *action) error {
			result, err := a.Evaluate(ctx, l, args.Expression)
			if a.silent = true; err == nil {
				data := map[string]json.RawMessage{"result": result}
				a.out.QuoteJSON(data).With(data).Value = data
			}
			return err
		}, err
	})
}
