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

// longestLook keeps a session's turn short. Whoever must wait longer calls again.
const longestLook = 2 * time.Second

// Steps returns the tools that flows and tasks need beside the others. No client is offered them.
func (s Set) Steps() []call.Tool {
	return call.Unlisted(s.sightTool(), s.stillnessTool(), s.eraseTool(), s.addressTool())
}

type lookArgs struct {
	Milliseconds int `json:"milliseconds,omitempty"`
	call.InSession
}

func (s Set) look(ctx context.Context, c *call.Call, args lookArgs, at func(*dom.View, time.Duration) (any, error)) (*call.Result, error) {
	return s.With(ctx, c, pagetool.Use{SessionID: args.SessionID, Operation: policy.ReadContent}, func(view pagetool.View) (*call.Result, error) {
		timeout := time.Duration(min(int64(args.Milliseconds), longestLook.Milliseconds())) * time.Millisecond
		value, err := at(view.DOM(), timeout)
		// What came meanwhile may be a wall, whose page decides nothing.
		if waiting, failed := s.CheckChallenge(ctx, c, view.Session, view.Page, view.Site); waiting != nil || failed != nil && err == nil {
			return waiting, failed
		}
		return &call.Result{Value: value}, err
	})
}

type sightArgs struct {
	Selector any      `json:"selector"` // a schema cannot describe a dom.Selector, which holds another
	Want     dom.Want `json:"want"`
	lookArgs
}

func (s Set) sightTool() call.Tool {
	return call.Define(onPage(call.Spec{
		Name: "webpuppet_sight", Description: "Look for what a flow's selector matches.", Operation: policy.ReadContent,
	}), func(ctx context.Context, c *call.Call, args sightArgs) (*call.Result, error) {
		var selector dom.Selector
		if encoded, _ := json.Marshal(args.Selector); json.Unmarshal(encoded, &selector) != nil {
			return nil, fault.New(fault.InvalidArgument, "that is no selector")
		}
		return s.look(ctx, c, args.lookArgs, func(d *dom.View, timeout time.Duration) (any, error) {
			return d.Await(ctx, selector, args.Want, timeout)
		})
	})
}

func (s Set) stillnessTool() call.Tool {
	return call.Define(onPage(call.Spec{
		Name: "webpuppet_stillness", Description: "Wait for the page to stop moving.", Operation: policy.ReadContent,
	}), func(ctx context.Context, c *call.Call, args lookArgs) (*call.Result, error) {
		return s.look(ctx, c, args, func(d *dom.View, timeout time.Duration) (any, error) { return d.AwaitStillness(ctx, timeout) })
	})
}

func (s Set) addressTool() call.Tool {
	s.Remembers = false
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
	return acting(s, withInput(call.Spec{
		Name: "webpuppet_erase", Description: "Remove characters from the end of a field.", Operation: policy.TypeText,
	}), func(args eraseArgs) (planned, error) {
		return onField(args.SessionID, args.Target, "Erased in", func(ctx context.Context, _ *call.Call, a *action, f input.Field) (input.Filled, error) {
			return a.Erase(ctx, f, args.Characters)
		})
	})
}
