package input

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// typeCode pastes into a code editor, which would indent typed text and close its brackets, and reads all of it back.
func (d *Driver) typeCode(ctx context.Context, admission guard.Admission, f Field, text string, appends bool) (Filled, error) {
	e := codeEditor{d, admission, f}
	if err := d.focus(ctx, f.Element, ""); err != nil {
		return Filled{}, err
	}
	before, err := e.selectAll(ctx)
	wanted := text
	if err == nil && appends {
		wanted, err = before+text, e.press(ctx, "ArrowRight")
	}
	if err == nil && text != "" {
		_, err = e.clipboard(ctx, "paste", text)
	} else if err == nil && !appends {
		err = e.press(ctx, "Delete")
	}
	var now string
	if err == nil {
		now, err = e.awaitText(ctx, wanted)
	}
	if err == nil {
		err = e.press(ctx, "ArrowRight") // leaves the caret at the end
	}
	filled := Filled{Line: f.Line}
	switch d.watch.quiet = true; {
	case err != nil || now == wanted:
		return filled, dom.IgnoreInterruption(err)
	case now == before:
		return filled, f.refusal("the editor did not take the text; it may be read-only")
	}
	filled.Note = fmt.Sprintf("The editor changed the text. It now holds %d lines, where %d were meant.", strings.Count(now, "\n")+1, strings.Count(wanted, "\n")+1)
	filled.Value = fmt.Sprintf("%.500s", now)
	return filled, nil
}

type codeEditor struct {
	*Driver
	admission guard.Admission
	field     Field
}

func (e codeEditor) press(ctx context.Context, keys string) error {
	chord, _ := ParseChord(keys)
	return e.keystroke(ctx, e.admission, chord)
}

func (e codeEditor) clipboard(ctx context.Context, event, text string) (string, error) {
	var after *string
	if err := e.field.Frame.Act(ctx, e.admission, "sendClipboardEvent", &after, e.field.Handle, event, text); err != nil {
		return "", err
	} else if after == nil {
		return "", e.field.refusal("the page moved the keyboard's focus out of the editor")
	}
	return strings.ReplaceAll(*after, "\r\n", "\n"), nil
}

// awaitText reads the editor until it has the wanted text, or has kept another for a while. Monaco takes a paste
// in its own time, and drops the selection when it does.
func (e codeEditor) awaitText(ctx context.Context, wanted string) (now string, err error) {
	const limit, readings = 5 * time.Second, 3
	same, since := 0, time.Now()
	_, err = wait.For(ctx, limit, dom.PollInterval, func() (_ bool, err error) {
		was := now
		if err = e.field.Frame.Rendered(ctx); err == nil {
			now, err = e.selectAll(ctx)
		}
		if same++; now != was {
			same, since = 1, time.Now()
		}
		return now == wanted || same >= readings && time.Since(since) > reactionTimeout, err
	})
	return now, err
}

// selectAll returns the editor's whole text.
func (e codeEditor) selectAll(ctx context.Context) (string, error) {
	if err := e.press(ctx, "ControlOrMeta+a"); err != nil {
		return "", err
	}
	return e.clipboard(ctx, "copy", "")
}
