package pages

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type dialogArgs struct {
	Accept bool    `json:"accept"`
	Text   *string `json:"text,omitempty" jsonschema:"for a prompt"`
	call.InSession
}

func (s Set) dialogTool() call.Tool {
	return call.Define(withInput(call.Spec{
		Name: "webpuppet_dialog", Description: "Accept or dismiss the open alert, confirm or prompt.", Operation: policy.Click, Example: `{"accept": false}`,
	}), func(ctx context.Context, c *call.Call, args dialogArgs) (*call.Result, error) {
		return s.act(ctx, c, pagetool.Use{AnswersDialog: true}, func(a *action) error {
			a.out.Say("The dialog was %s.", map[bool]string{true: "accepted", false: "dismissed"}[args.Accept])
			return a.AnswerDialog(ctx, args.Accept, args.Text)
		})
	})
}
