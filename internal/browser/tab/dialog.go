package tab

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Dialog is an alert, confirm, prompt or beforeunload. Its message comes from the page.
type Dialog struct{ Kind, Message, Default, URL string }

// dialogState is a tab's dialogs and file choosers. The tab's lock guards it.
type dialogState struct {
	attended bool
	dialog   *Dialog
	chooser  chan proto.DOMBackendNodeID
	// running is cancelled while a dialog is open, with the dialog as its cause.
	running context.Context
	pause   context.CancelCauseFunc
}

// ErrDialog is wrapped by the error of a command that an open dialog blocked.
var ErrDialog = errors.New("a dialog is open")

func (d Dialog) failure() error {
	return errors.Join(ErrDialog, fault.New(fault.NotActionable, "a %s dialog is open, and the page is stopped until it is answered", d.Kind).
		Try("answer it with webpuppet_dialog").Quoting(d.Message))
}

// SetAttended says whether an agent is there to answer dialogs and file choosers. Otherwise a dialog is
// dismissed at once unless the human has the tab, and a chooser is the human's.
func (t *Tab) SetAttended(ctx context.Context, attended bool) error {
	t.mu.Lock()
	changed, open := t.attended != attended, t.dialog != nil
	t.attended = attended
	t.mu.Unlock()
	if !changed {
		return nil
	}
	if open {
		_ = t.closeDialog(ctx, false, "")
	}
	return proto.PageSetInterceptFileChooserDialog{Enabled: attended}.Call(t.Client(ctx))
}

// OpenDialog returns the dialog that waits for an answer, or nil.
func (t *Tab) OpenDialog() *Dialog {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dialog
}

// AnswerDialog closes the open dialog.
func (t *Tab) AnswerDialog(ctx context.Context, admission guard.Admission, accept bool, text string) error {
	if err := admission.Check(ctx, policy.Click, policy.TypeText); err != nil {
		return err
	}
	return t.closeDialog(ctx, accept, text)
}

func (t *Tab) closeDialog(ctx context.Context, accept bool, text string) error {
	open, c := t.OpenDialog(), t.link(ctx)
	c.Running = nil
	if err := (proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: text}).Call(c); err != nil {
		return err
	}
	return t.await(ctx, func() bool { return t.dialog != open || open == nil })
}

// CloseAlert closes an open alert, and keeps it among the tab's events.
func (t *Tab) CloseAlert(ctx context.Context) {
	if open := t.OpenDialog(); open != nil && open.Kind == "alert" && t.closeDialog(ctx, true, "") == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.events.Dialogs = appendRecent(t.events.Dialogs, *open)
	}
}

// trackDialogs is called with the tab locked.
func (t *Tab) trackDialogs(event *cdp.Event) {
	devtools.On(event, func(e *proto.PageJavascriptDialogOpening) {
		const longest = 2000
		message := []rune(e.Message)
		d := Dialog{string(e.Type), string(message[:min(len(message), longest)]), e.DefaultPrompt, e.URL}
		leaving := e.Type == proto.PageDialogTypeBeforeunload
		if (t.attended || t.humans > 0) && !leaving {
			t.dialog = &d
			t.pause(d.failure())
			t.changed.Notify()
			return
		}
		// Dismissing a dialog agrees to nothing, except to leaving the page.
		t.events.Dialogs = appendRecent(t.events.Dialogs, d)
		go func() { _ = proto.PageHandleJavaScriptDialog{Accept: leaving}.Call(t.Client(t.life)) }()
	})
	devtools.On(event, func(*proto.PageJavascriptDialogClosed) {
		if t.dialog != nil {
			t.dialog = nil
			t.running, t.pause = context.WithCancelCause(context.Background())
			t.changed.Notify()
		}
	})
}

// CatchFileChooser keeps the system's file dialog from opening for a frame until stop is called,
// and delivers the input that asked for it.
func (t *Tab) CatchFileChooser(ctx context.Context, host FrameHost) (opened <-chan proto.DOMBackendNodeID, stop func(), err error) {
	chooser := make(chan proto.DOMBackendNodeID, 1)
	t.mu.Lock()
	t.chooser = chooser
	attended := t.attended
	t.mu.Unlock()
	stop = func() {
		t.mu.Lock()
		t.chooser = nil
		t.mu.Unlock()
		_ = proto.PageSetInterceptFileChooserDialog{Enabled: attended && host == FrameHost{}}.Call(t.ClientIn(t.life, host))
	}
	c := t.ClientIn(ctx, host)
	return chooser, stop, errors.Join(proto.PageEnable{}.Call(c), proto.PageSetInterceptFileChooserDialog{Enabled: true}.Call(c))
}
