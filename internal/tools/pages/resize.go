package pages

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

type resizeArgs struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	call.InSession
}

func (s Set) resizeTool() call.Tool {
	return defineAction(s, onPage(call.Spec{
		Name: "webpuppet_resize", Description: "Set the size of the tab's viewport.", Operation: policy.ReadContent, Example: `{"width": 390, "height": 844}`,
	}), func(args resizeArgs) (planned, error) {
		if min(args.Width, args.Height) < 100 || max(args.Width, args.Height) > 8192 {
			return nil, fault.New(fault.InvalidArgument, "width and height must each be from 100 to 8192")
		}
		return func(ctx context.Context, _ *call.Call, a *action) error {
			a.out.Say("The viewport is %d by %d.", args.Width, args.Height)
			a.silent = true
			return a.Resize(ctx, devtools.Size{Width: args.Width, Height: args.Height})
		}, nil
	})
}
