package apps

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

const maxScript = 256 << 10

type evalMainArgs struct {
	Expression string `json:"expression" jsonschema:"may await and use require; a function is called with require('electron')"`
	call.InSession
}

func evalMainTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_electron_eval_main", Description: "Run JavaScript in the app's main process, and get its result as JSON.",
		Operation: policy.ExecuteInMain, Browser: true, AtPage: true, Destructive: true, OpenWorld: true,
		Example: `{"expression": "require('electron').app.getVersion()"}`,
	}, func(_ context.Context, _ *call.Call, args evalMainArgs) (_ evalMainArgs, _ call.Subject, err error) {
		if strings.TrimSpace(args.Expression) == "" {
			err = fault.New(fault.InvalidArgument, "the expression is blank")
		} else if len(args.Expression) > maxScript {
			err = fault.New(fault.TooLarge, "the expression has %d bytes; the limit is 256 KB", len(args.Expression))
		}
		return args, call.Subject{}, err
	}, evalMain)
}

func evalMain(ctx context.Context, c *call.Call, args evalMainArgs) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	release, err := session.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	app := session.App()
	if app == nil {
		return nil, errNoApp(session)
	}
	// The session's app can change until its lock is held.
	admission, err := c.AdmitOutgoing(ctx, policy.Request{Operation: policy.ExecuteInMain}, args.Expression)
	if err != nil {
		return nil, err
	}
	result, err := app.Evaluate(ctx, admission, args.Expression)
	if err != nil {
		return nil, err
	}
	data := map[string]json.RawMessage{"result": result}
	return new(call.Result).QuoteJSON(data).With(data), nil
}
