package input

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// AnswerDialog accepts or dismisses the open dialog. The guard treats accepting as a click on its message.
func (d *Driver) AnswerDialog(ctx context.Context, accept bool, text *string) error {
	open := d.Page.OpenDialog()
	if open == nil {
		return fault.New(fault.NotFound, "no dialog is open")
	}
	request := policy.Request{Operation: policy.Click, URL: d.Top.Address, Provider: d.Page.Provider()}
	if accept && open.Kind != "alert" {
		request.Element = policy.Element{Role: "button", Name: "OK", Context: open.Message}
	}
	admission, err := d.Scope.Admit(ctx, request)
	answer := open.Default
	if err == nil && accept && text != nil {
		answer, request.Operation, request.Element = *text, policy.TypeText, policy.Element{Role: "textbox", Name: open.Message}
		admission, err = d.Scope.AdmitPayload(ctx, request, guard.Payload{Text: answer})
	}
	if err != nil {
		return err
	}
	if d.Page.OpenDialog() != open {
		return ErrChanged
	}
	// The page has been blocked since the action that opened the dialog, so that action's watch is still valid.
	if d.watch, _ = d.Page.Interrupted.(*watch); d.watch == nil {
		d.watch = &watch{document: d.Page.Document(), frames: []*dom.Frame{d.Top}, before: dom.Tree{Cut: true}}
	}
	d.watch.began = time.Now()
	return d.Page.AnswerDialog(ctx, admission, accept, answer)
}
