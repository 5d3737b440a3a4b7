package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// Check clicks a checkbox, radio button or switch unless it is already as wanted, and sees that it then is.
func (d *Driver) Check(ctx context.Context, f Field, wanted bool) (Filled, error) {
	filled := Filled{Line: f.Line}
	switch {
	case f.Checked == fmt.Sprint(wanted):
		return filled, d.Admit(ctx, policy.Click, f.Frame, policy.Element{})
	case f.Radio && !wanted:
		return filled, f.refusal("a radio button cannot be unchecked").Try("check another of its group")
	}
	if err := d.ClickElement(ctx, policy.Click, f.Element); err != nil {
		return filled, err
	}
	for deadline := time.Now().Add(time.Second); ; {
		now, err := d.inspect(ctx, f.Element)
		switch {
		case fault.Is(err, fault.StaleRef):
			filled.Note = "It left the page when it was clicked."
			return filled, nil
		case err != nil || now.Checked == fmt.Sprint(wanted):
			return filled, input.UnlessStopped(err)
		case time.Now().After(deadline):
			return filled, f.refusal("it was clicked, but is still %s", map[bool]string{true: "unchecked", false: "checked"}[wanted])
		}
		_ = wait.Sleep(ctx, dom.PollInterval)
	}
}

type options struct {
	Missing                   int
	Chosen, Selected, Offered []string
}

// Select chooses options by label or value, in a select or in a menu that the page draws itself.
func (d *Driver) Select(ctx context.Context, f Field, values []string) (Filled, error) {
	filled := Filled{Line: f.Line}
	if f.Kind != "select" {
		return filled, d.selectFromMenu(ctx, f, values)
	}
	if !f.Multiple && len(values) != 1 {
		return filled, fault.New(fault.InvalidArgument, "the field takes one value, not %d", len(values)).Quoting(dom.Plain(f.Line))
	}
	facts, err := d.ready(ctx, f)
	var found, set options
	if err == nil {
		err = d.Run(ctx, f.Frame, "matchOptions", &found, f.Handle, values, nil)
	}
	if err != nil {
		return filled, err
	}
	if found.Missing >= 0 {
		return filled, fault.New(fault.NotFound, "there is no option %.100q that can be chosen", values[found.Missing]).Quoting("Options: " + strings.Join(found.Offered, ", "))
	}
	facts.Labels = strings.Join(append(slices.Clone(found.Chosen), facts.Labels), "\n")
	if err := d.Admit(ctx, policy.Click, f.Frame, facts); err != nil {
		return filled, err
	}
	if err := d.begin(ctx, f.Frame); err != nil {
		return filled, err
	}
	d.watch.quiet = true
	if err := d.Run(ctx, f.Frame, "matchOptions", &set, f.Handle, values, found.Chosen); err != nil {
		return filled, input.UnlessStopped(err)
	}
	if slices.ContainsFunc(found.Chosen, func(label string) bool { return !slices.Contains(set.Selected, label) }) {
		filled.Note, filled.Holds = "The page changed the choice at once.", strings.Join(set.Selected, ", ")
	}
	return filled, nil
}

func (d *Driver) selectFromMenu(ctx context.Context, f Field, values []string) error {
	if f.Kind != "menu" && !strings.HasPrefix(f.Line, "combobox") {
		return f.refusal("the element has no options").Try("use webpuppet_click")
	}
	for _, value := range values {
		l := Locator{source: fmt.Sprintf("the option %q", value), steps: []step{{Kind: "option", Pattern: &pattern{Text: value, Exact: true}}}}
		var showing matches
		err := d.search(ctx, d.Top, l, &showing)
		if err == nil && showing.Present == 0 {
			err = d.ClickElement(ctx, policy.Click, f.Element)
		}
		var option dom.Element
		if err == nil {
			option, err = d.Find(ctx, l)
		}
		if err == nil {
			err = d.ClickElement(ctx, policy.Click, option)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Upload gives files, whose paths the caller has had admitted, to a file input or to the chooser that a control opens.
func (d *Driver) Upload(ctx context.Context, f Field, paths []string) (Filled, error) {
	filled := Filled{Line: f.Line}
	if f.Kind == "file" && f.Disabled {
		return filled, f.refusal("the file input is disabled")
	} else if f.Kind == "file" && !f.Multiple && len(paths) > 1 {
		return filled, f.refusal("the input takes one file, not %d", len(paths))
	}
	var facts policy.Element
	if err := d.Run(ctx, f.Frame, "fieldFacts", &facts, f.Handle); err != nil {
		return filled, err
	}
	request, err := d.Request(ctx, policy.UploadFile, f.Frame, facts)
	if err == nil {
		err = d.Scope.Admit(ctx, request)
	}
	if err == nil {
		err = d.Scope.AdmitFiles(ctx, request, paths)
	}
	if err == nil {
		err = d.begin(ctx, f.Frame)
	}
	if err != nil {
		return filled, err
	}
	if f.Kind == "file" {
		return filled, input.UnlessStopped(f.Frame.SetFiles(ctx, f.Handle, paths))
	}
	clicked := false
	err = f.Frame.ChooseFiles(ctx, paths, func() (bool, error) {
		if clicked {
			return false, nil
		}
		clicked = true
		return true, d.ClickElement(ctx, policy.Click, f.Element)
	})
	if errors.Is(err, dom.ErrNoChooser) {
		return filled, f.refusal("the element was clicked, but opened no file chooser").Try(`name the input itself, such as input[type=file]; it may be hidden`)
	}
	return filled, input.UnlessStopped(err)
}

// AnswerDialog accepts or dismisses the open dialog. Accepting is judged as a click on its message.
func (d *Driver) AnswerDialog(ctx context.Context, accept bool, text *string) error {
	open := d.Page.OpenDialog()
	if open == nil {
		return fault.New(fault.NotFound, "no dialog is open")
	}
	request := policy.Request{Operation: policy.Click, URL: d.Top.Address, Provider: d.Page.Provider()}
	if accept && open.Kind != "alert" {
		request.Element = policy.Element{Role: "button", Name: "OK", Context: open.Message}
	}
	err := d.Scope.Admit(ctx, request)
	answer := open.Default
	if err == nil && accept && text != nil {
		answer, request.Operation, request.Element = *text, policy.TypeText, policy.Element{Role: "textbox", Name: open.Message}
		err = d.Scope.AdmitTyping(ctx, request, answer, false)
	}
	if err != nil {
		return err
	}
	if d.Page.OpenDialog() != open {
		return input.ErrChanged
	}
	// The page has stood still since the action that opened the dialog, and that one's notes still hold.
	if d.watch, _ = d.Page.Interrupted.(*watch); d.watch == nil {
		d.watch = &watch{document: d.Page.Document(), frames: []*dom.Frame{d.Top}, before: Tree{Cut: true}}
	}
	d.watch.began = time.Now()
	return d.Page.AnswerDialog(ctx, accept, answer)
}
