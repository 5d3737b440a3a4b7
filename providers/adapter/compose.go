package adapter

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// Typing is what editors expect, but its time grows with the number of lines.
const (
	typedLines    = 120
	maxTypedLines = 1500 // lines
)

// insertion is a way to put text into an editor.
type insertion string

const (
	typing      insertion = "type"        // one trusted insertText
	writing     insertion = "write"       // the value or the DOM, and an input event
	beforeInput insertion = "beforeinput" // a beforeinput event, for editors that draw from their own model
	pasting     insertion = "paste"       // last, as sites turn a long paste into an attachment
)

func insertionsFor(kind, text string) []insertion {
	lines := strings.Count(text, "\n")
	bulk := []insertion{writing}
	switch kind {
	case "observing":
		bulk = []insertion{writing, beforeInput}
	case "model":
		bulk = []insertion{beforeInput, writing}
	}
	switch {
	case lines <= typedLines:
		return append([]insertion{typing}, bulk...)
	case lines <= maxTypedLines:
		return append(bulk, typing)
	case kind == "field":
		return bulk
	}
	return append(bulk, pasting)
}

// fill leaves exactly the prompt in the composer, or as nearly as the editor's treatment of white
// space allows. Any other difference is an error.
func (e *engine) fill(ctx context.Context) error {
	var kind, actual string
	if err := e.run(ctx, "editorKind", &kind, e.composer.Handle); err != nil {
		return err
	}
	var nearest insertion
	methods := insertionsFor(kind, e.Prompt)
	for i, method := range methods {
		if nearest != "" && (method == pasting || method == beforeInput) {
			break
		}
		got, err := e.insert(ctx, kind, method)
		if err != nil {
			return err
		}
		if strings.TrimSpace(got) == "" {
			continue // the editor ignores this method, which says nothing of how it treats text
		}
		if actual = got; !sameWords(actual, e.Prompt) {
			continue
		}
		// An editor with its own document model can show text that is not in that model.
		accepted := method == typing || i == len(methods)-1 || e.sendBecomesEnabled(ctx)
		if accepted && sameText(actual, e.Prompt) {
			return nil
		}
		if accepted && nearest == "" {
			nearest = method
		}
	}
	if nearest != "" {
		var err error
		if actual, err = e.insert(ctx, kind, nearest); err != nil || sameWords(actual, e.Prompt) {
			e.note("The site's editor changed the prompt's white space; every other character arrived.")
			return err
		}
	}
	return e.alteredPrompt(actual)
}

func (e *engine) alteredPrompt(actual string) error {
	want, got := []rune(withoutSpace(e.Prompt)), []rune(withoutSpace(actual))
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	if len(got) == 0 {
		return fault.New(fault.ProviderError, "the prompt box of %s stayed empty, or turned the prompt into an attachment; nothing was sent", e.Site.Name).
			Try("send a shorter message, or put the long part in files")
	}
	return fault.New(fault.ProviderError, "the prompt box of %s did not keep the prompt: it holds %d of %d characters and differs after %d; nothing was sent",
		e.Site.Name, len(got), len(want), same).Try("send a shorter message, or put the long part in files")
}

// insert replaces the composer's text, and returns its text once the editor has reacted.
func (e *engine) insert(ctx context.Context, kind string, method insertion) (string, error) {
	if err := e.clear(ctx); err != nil {
		return "", err
	}
	var err error
	switch {
	case method != typing:
		err = promptError("the prompt box", e.actor.Edit(ctx, policy.SendPrompt, e.element(e.composer.Handle), "putText", method, e.Prompt, e.chip))
		if err == nil && method == writing && kind != "field" && kind != "line" {
			err = e.touchEditor(ctx)
		}
	case kind == "plain":
		if err = e.actor.Prepare(ctx, e.element(e.composer.Handle), "setPlainText", nil, true); err == nil {
			err = e.typeText(ctx, e.Prompt)
			_ = e.actor.Prepare(ctx, e.element(e.composer.Handle), "setPlainText", nil, false)
		}
	default:
		err = e.typeText(ctx, e.Prompt)
	}
	if err == nil {
		err = e.frame.Rendered(ctx)
	}
	if err != nil {
		return "", err
	}
	return e.composerText(ctx)
}

// touchEditor types a character and deletes it. Some editors read their document only after a real edit.
func (e *engine) touchEditor(ctx context.Context) error {
	if err := e.frame.Rendered(ctx); err != nil {
		return err
	}
	if err := e.actor.Prepare(ctx, e.element(e.composer.Handle), "moveCaretToEnd", nil); err != nil {
		return err
	}
	if err := e.typeText(ctx, "x"); err != nil {
		return err
	}
	if err := e.frame.Rendered(ctx); err != nil {
		return err
	}
	return e.pressKey(ctx, e.composer.Handle, "Backspace")
}

// errRedrawn says that the composer was replaced while it was being filled. Nothing has been sent.
var errRedrawn = fault.New(fault.NotActionable, "the prompt box kept being redrawn; nothing was sent").Try("call again")

func (e *engine) composerText(ctx context.Context) (string, error) {
	var text *string
	if err := e.run(ctx, "readEditor", &text, e.composer.Handle, e.chip); err != nil {
		return "", err
	}
	if text == nil {
		return "", errRedrawn
	}
	return *text, nil
}

// clear empties the composer and leaves it focused.
func (e *engine) clear(ctx context.Context) error {
	for attempt := 0; ; attempt++ {
		var focused bool
		if err := e.actor.Prepare(ctx, e.element(e.composer.Handle), "selectEditor", &focused, e.chip); err != nil {
			return err
		}
		text, err := e.composerText(ctx)
		switch {
		case err != nil:
			return err
		case !focused:
			return fault.New(fault.NotActionable, "the prompt box of %s cannot be focused, as if a dialog were open; nothing was sent", e.Site.Name).
				Try("look at the page with webpuppet_screenshot")
		case text == "" || attempt > 0 && strings.TrimSpace(text) == "":
			return nil
		case attempt == 3:
			return fault.New(fault.NotActionable, "a draft in the prompt box of %s could not be cleared; nothing was sent", e.Site.Name)
		}
		if err := e.pressKey(ctx, e.composer.Handle, "Backspace"); err != nil {
			return err
		}
		if err := e.frame.Rendered(ctx); err != nil {
			return err
		}
	}
}

// removePrompt removes the prompt after a failure, or the site would restore it as a draft.
func (e *engine) removePrompt(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	e.chip = ""
	_ = e.clear(ctx)
}

// sendBecomesEnabled reports whether the send control, if there is one, becomes enabled by the text.
func (e *engine) sendBecomesEnabled(ctx context.Context) bool {
	send, err := e.awaitSend(ctx, 500*time.Millisecond)
	return err == nil && (send.Ready || send.Handle == 0)
}

// sameText allows for the newline that editors keep at their end, and for sites' trimming.
func sameText(a, b string) bool {
	return strings.TrimRight(a, "\n") == strings.TrimRight(b, "\n")
}

// sameWords ignores the kind and amount of white space, but not where it is.
func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
