package pages

import (
	"context"
	"encoding/json"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

// maxObservation bounds how long one call waits. A caller that must wait longer calls again.
const maxObservation = 2 * time.Second

// Steps returns the tools that flows and tasks need beside the others. No client is offered them.
func (s Set) Steps() []call.Tool {
	return call.Unlisted(s.visibilityTool(), s.stillnessTool(), s.eraseTool(), s.addressTool())
}

type observeArgs struct {
	Milliseconds int `json:"milliseconds,omitempty"`
	call.InSession
}

func (s Set) observe(ctx context.Context, c *call.Call, args observeArgs, at func(*dom.View, time.Duration) (any, error)) (*call.Result, error) {
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
		timeout := time.Duration(min(int64(args.Milliseconds), maxObservation.Milliseconds())) * time.Millisecond
		value, err := at(view.DOM(), timeout)
		// A challenge may have appeared meanwhile, and what its page shows does not count.
		if waiting, failed := s.CheckChallenge(ctx, c, view.Session, view.Page, view.Site); waiting != nil || failed != nil && err == nil {
			return waiting, failed
		}
		return &call.Result{Value: value}, err
	})
}

type visibilityArgs struct {
	Selector any      `json:"selector"` // a schema cannot describe dom.Selector, which is recursive
	Want     dom.Want `json:"want"`
	observeArgs
}

func (s Set) visibilityTool() call.Tool {
	return call.Define(onPage(call.Spec{
		Name: "webpuppet_match", Description: "Look for what a flow's selector matches.", Operation: policy.ReadContent,
	}), func(ctx context.Context, c *call.Call, args visibilityArgs) (*call.Result, error) {
		var selector dom.Selector
		if encoded, _ := json.Marshal(args.Selector); json.Unmarshal(encoded, &selector) != nil {
			return nil, fault.New(fault.InvalidArgument, "that is no selector")
		}
		return s.observe(ctx, c, args.observeArgs, func(d *dom.View, timeout time.Duration) (any, error) {
			return d.Await(ctx, selector, args.Want, timeout)
		})
	})
}

func (s Set) stillnessTool() call.Tool {
	return call.Define(onPage(call.Spec{
		Name: "webpuppet_stillness", Description: "Wait for the page to stop moving.", Operation: policy.ReadContent,
	}), func(ctx context.Context, c *call.Call, args observeArgs) (*call.Result, error) {
		return s.observe(ctx, c, args, func(d *dom.View, timeout time.Duration) (any, error) { return d.AwaitStable(ctx, timeout) })
	})
}

func (s Set) addressTool() call.Tool {
	s.RecordsHistory = false
	tool := s.waitForTool()
	tool.Name, tool.Example = "webpuppet_address_holds", ""
	return tool
}

type eraseArgs struct {
	Target     string `json:"target"`
	Characters int    `json:"characters"`
	call.InSession
}

func (s Set) eraseTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_erase", Description: "Remove characters from the end of a field.", Operation: policy.TypeText,
	}), func(args eraseArgs) (planned, error) {
		return onField(args.Target, "Erased in", func(ctx context.Context, _ *call.Call, a *action, f input.Field) (input.Filled, error) {
			return a.Erase(ctx, f, args.Characters)
		})
	})
}
