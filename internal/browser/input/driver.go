package input

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// Driver is the Actor of the page tools. It also reports what its actions changed, and keeps a page's script from
// submitting a form that was not admitted.
type Driver struct {
	*Actor
	watch *watch // set once an action has begun
	// maySubmit says that the guard has allowed this call to submit a form.
	maySubmit bool
}

// NewDriver returns a driver for one call.
func NewDriver(view *dom.View, admission guard.Admission) *Driver {
	d := new(Driver)
	d.Actor = &Actor{View: view, Before: d.begin, admitted: d.allowSubmit, pageAdmission: admission}
	return d
}

func (d *Driver) allowSubmit(ctx context.Context, operation policy.Operation, facts policy.Element) {
	if facts.Submits && operation != policy.SubmitForm {
		d.maySubmit = true
		d.stopIntercepting(ctx)
	}
}

const (
	// requestTimeout is for the requests that an action triggers.
	requestTimeout = 3 * time.Second
	// reactionTimeout is for a page that has not yet reacted to the input.
	reactionTimeout = 150 * time.Millisecond
)

// watch is the state of the page before an action.
type watch struct {
	began    time.Time
	document tab.Document
	before   dom.Tree
	frames   []*dom.Frame
	// intercepting lists the frames whose form submissions are being intercepted.
	intercepting []*dom.Frame
	// dragged is the element that is being moved.
	dragged dom.Line
	// quiet says that the action needs no reaction to have had its effect, so one is waited for only if a timer may bring it.
	quiet bool
	// timed says that the page has set a timer since the action began.
	timed bool
}

// Changes is what an action did to the page.
type Changes struct {
	dom.Difference
	// Hidden is the hidden text that is new.
	Hidden []screening.Hidden
	// Distant says that the page also changed where the difference may be wrong or incomplete.
	Distant bool
	// Replaced says that another document is showing, which the difference does not cover.
	Replaced bool
	// Timed says that the page has set a timer, which may bring more.
	Timed bool
}

// begin records the state of the page, once, just before the first input of a call.
func (d *Driver) begin(ctx context.Context, in *dom.Frame, next ...dom.ScriptCall) (err error) {
	if err := d.Scope.CheckPause(ctx); err != nil {
		return err
	}
	if d.watch != nil {
		return d.interceptSubmits(ctx, in)
	}
	w := &watch{frames: []*dom.Frame{d.Top}}
	if in != d.Top {
		w.frames, next = append(w.frames, in), nil
		if err := d.Run(ctx, in, "beginChanges", nil); err != nil {
			return err
		}
	} else if d.mustIntercept(ctx, in) {
		next = slices.Insert(slices.Clone(next), 0, dom.Script("interceptSubmits", nil))
	}
	if w.before, err = d.ReadBefore(ctx, next...); err != nil {
		_ = in.Run(context.WithoutCancel(ctx), "stopIntercepting", nil)
		return err
	}
	d.Page.ForgetRefusal()
	d.Page.KeepListing(nil)
	w.began, w.document, d.watch = time.Now(), d.Page.Document(), w
	d.Page.Interrupted = w
	return d.interceptSubmits(ctx, in)
}

// Acted reports whether any input has been sent.
func (d *Driver) Acted() bool { return d.watch != nil }

// Settle waits for the requests, navigation and rendering that the actions so far have triggered.
// It returns how many requests are still unanswered.
func (d *Driver) Settle(ctx context.Context) (pending int, err error) {
	pending = d.awaitEffects(ctx, reactionTimeout)
	submitted, err := d.admitIntercepted(ctx)
	if submitted {
		pending = d.awaitEffects(ctx, reactionTimeout)
	}
	return pending, err
}

// AwaitPending waits, between two actions of a call, for what the page has under way. It reports whether all of that ended.
func (d *Driver) AwaitPending(ctx context.Context) bool { return d.awaitEffects(ctx, 0) == 0 }

func (d *Driver) awaitEffects(ctx context.Context, timeout time.Duration) (pending int) {
	w := d.watch
	if w == nil {
		return 0
	}
	for deadline, settled := time.Now().Add(requestTimeout), false; ctx.Err() == nil && d.Page.Err() == nil && d.Page.OpenDialog() == nil; {
		count, leaving := d.Page.Pending(w.began)
		switch {
		case time.Now().After(deadline) || settled && count == 0:
			return count
		case leaving:
			d.Page.AwaitNavigation(ctx, w.document)
			deadline, settled, timeout = time.Now().Add(requestTimeout/2), false, 0
		case count > 0:
			_ = wait.Sleep(ctx, 5*time.Millisecond)
			settled, timeout = false, 0
		default:
			// An error here means that the document has gone, which the next iteration handles.
			_ = w.frames[len(w.frames)-1].Run(ctx, "awaitSettled", &w.timed, timeout.Milliseconds(), w.quiet)
			settled = true
		}
	}
	return 0
}

// Changes compares the page with how it was before the call's first action.
func (d *Driver) Changes(ctx context.Context) (c Changes, err error) {
	w := d.watch
	if w == nil {
		return c, nil
	}
	if c.Replaced = d.Page.Document().Generation != w.document.Generation; c.Replaced {
		return c, nil
	}
	after, err := d.ReadAfter(ctx)
	if errors.Is(err, tab.ErrDialog) {
		return c, nil
	}
	d.Page.Interrupted = nil
	for _, f := range w.frames[1:] {
		_ = f.Run(ctx, "endChanges", nil)
	}
	if c.Replaced = d.Page.Document().Generation != w.document.Generation; c.Replaced || err != nil {
		return c, err
	}
	was := map[string]bool{}
	for _, hidden := range w.before.Hidden {
		was[hidden.Text] = true
	}
	for _, hidden := range after.Hidden {
		// What an action has only just hidden was seen before, and conceals nothing.
		if hidden.Interface = true; !was[hidden.Text] {
			c.Hidden = append(c.Hidden, hidden)
		}
	}
	c.Difference, c.Distant, c.Timed = dom.Compare(w.before, after, w.dragged), after.Distant, w.timed
	return c, nil
}

// Resize sets the size of the viewport.
func (d *Driver) Resize(ctx context.Context, size devtools.Size) error {
	if err := d.begin(ctx, d.Top); err != nil {
		return err
	}
	d.watch.quiet = true
	return d.Page.Resize(ctx, size)
}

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
		d.Page.NoteInput(d.Scope.HasReadPrivate())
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
