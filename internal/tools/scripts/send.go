package scripts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

const maxAnswer = 16 << 20

type sendArgs struct {
	Method string                     `json:"method"`
	Params map[string]json.RawMessage `json:"params,omitempty"`
	call.InSession
}

func (s *Set) sendTool() call.Tool {
	return s.sender("webpuppet_send", "Send a permitted DevTools command to the page.", pageMethods)
}

func (s *Set) sendBrowserTool() call.Tool {
	return s.sender("webpuppet_send_browser", "Send a permitted DevTools command to the browser.", browserMethods)
}

func (s *Set) sender(name, description string, methods map[string]method) call.Tool {
	return call.Define(call.Spec{Name: name, Description: description, Operation: policy.RawCDP, Browser: true, AtPage: true},
		func(ctx context.Context, c *call.Call, args sendArgs) (*call.Result, error) {
			m, err := permitted(methods, args.Method, args.Params)
			out := new(call.Result)
			if err == nil {
				out, err = s.send(ctx, c, m, args)
			}
			if err != nil {
				out = new(call.Result).Fail(c.RedactFailure(err))
			}
			out.Outcome.Detail = map[string]string{"method": args.Method[:min(len(args.Method), 80)]}
			return out, nil
		})
}

func (s *Set) send(ctx context.Context, c *call.Call, m method, args sendArgs) (*call.Result, error) {
	if m.access == byTool || args.Method == "Browser.getVersion" {
		return s.sendWithNoPage(ctx, c, args)
	}
	return s.WithPage(ctx, c, pagetool.Use{Operation: policy.RawCDP, Acts: true}, func(view pagetool.View) (*call.Result, error) {
		mayRead := func() error { return nil }
		if m.access == readsMarkup {
			mayRead = func() error { return checkFrames(ctx, view) }
			for _, operation := range []policy.Operation{policy.ReadContent, policy.ExecuteScript} {
				if err := view.Require(ctx, c.Scope, operation); err != nil {
					return nil, err
				}
			}
		}
		if err := mayRead(); err != nil {
			return nil, err
		}
		out, err := command(ctx, view.Admission, view.Tab, args)
		// The page may have moved meanwhile.
		return out, cmp.Or(err, mayRead())
	})
}

func command(ctx context.Context, admission guard.Admission, tab *tab.Tab, args sendArgs) (*call.Result, error) {
	if err := admission.Check(ctx, policy.RawCDP); err != nil {
		return nil, err
	}
	var params any = struct{}{}
	if args.Params != nil {
		params = args.Params
	}
	answer, err := tab.Client(ctx).Call(ctx, "", args.Method, params)
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) {
		return nil, fault.New(fault.InvalidArgument, "the browser refused %s", args.Method).Quoting(refused.Message)
	} else if err == nil && len(answer) > maxAnswer {
		err = fault.New(fault.TooLarge, "the answer to %s has more than 16 MB, which is the limit", args.Method)
	}
	return &call.Result{Value: json.RawMessage(answer)}, err
}

type frameTree struct {
	Frame       struct{ URL, URLFragment string }
	ChildFrames []frameTree
}

// checkFrames refuses a page with a frame that the agent may not read, since a node id may belong to any frame.
func checkFrames(ctx context.Context, view pagetool.View) error {
	answer, err := view.Client(ctx).Call(ctx, "", "Page.getFrameTree", struct{}{})
	var got struct{ FrameTree frameTree }
	if err := cmp.Or(err, json.Unmarshal(answer, &got)); err != nil {
		return err
	}
	var isDenied func(frameTree) bool
	isDenied = func(tree frameTree) bool {
		address := strings.TrimPrefix(tree.Frame.URL, "blob:") + tree.Frame.URLFragment
		return strings.HasPrefix(address, "http") && !view.MayOpen(address) || slices.ContainsFunc(tree.ChildFrames, isDenied)
	}
	if isDenied(got.FrameTree) {
		return fault.New(fault.Denied, "the page has a frame that the policy would not open, so its markup cannot be read whole").Try("use snapshot or evaluate")
	}
	return nil
}

// sendWithNoPage is for the commands that can come before any page is open.
func (s *Set) sendWithNoPage(ctx context.Context, c *call.Call, args sendArgs) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	request := policy.Request{Operation: policy.RawCDP}
	if p := session.Page(); p != nil && p.Document().Generation > 0 && !session.HandedOver() {
		request.URL = p.Document().URL
	}
	admission, err := c.Admit(ctx, request)
	if err != nil {
		return nil, err
	}
	switch args.Method {
	case "Browser.getVersion":
		p, release := session.Page(), func() {}
		if p == nil || p.Err() != nil {
			if p, release, err = session.Take(ctx, ""); err != nil {
				return nil, err
			}
		}
		defer release()
		return command(ctx, admission, p.Tab, args)
	case "Target.getTargets":
		targets := []map[string]any{}
		for _, t := range session.Tabs() {
			target := map[string]any{"targetId": t.FrameID(), "type": "page", "url": ""}
			if address := t.Document().URL; !session.HandedOver() && t.MayOpen(address) {
				target["url"] = address
			}
			targets = append(targets, target)
		}
		return &call.Result{Value: map[string]any{"targetInfos": targets}}, nil
	}
	return delegate(ctx, c, args), nil
}

func delegate(ctx context.Context, c *call.Call, args sendArgs) *call.Result {
	tool, given := "navigate", map[string]any{"session_id": args.SessionID}
	switch args.Method {
	case "Page.navigate":
		given["url"] = args.Params["url"]
	case "Page.reload":
		given["action"] = "reload"
	case "Runtime.evaluate":
		tool, given["expression"] = "evaluate", args.Params["expression"]
	default:
		tool, given["full_page"], given["format"] = "screenshot", args.Params["captureBeyondViewport"], "png"
		if format := args.Params["format"]; format != nil {
			given["format"] = format
		}
	}
	reply := c.Nested(ctx, tool, given)
	out := &call.Result{Image: reply.Image, Failed: reply.IsError, Value: struct{}{}}
	if out.Relay(reply).Outcome.Result = reply.Outcome; reply.Data != nil {
		out.Data = reply.Data
	}
	var evaluated struct{ Result any }
	if tool == "evaluate" && json.Unmarshal(reply.Data, &evaluated) == nil {
		kind := "object"
		switch evaluated.Result.(type) {
		case string:
			kind = "string"
		case float64:
			kind = "number"
		case bool:
			kind = "boolean"
		}
		out.Value = map[string]any{"result": map[string]any{"type": kind, "value": evaluated.Result}}
	}
	return out
}
