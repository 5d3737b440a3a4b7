package input

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// Check clicks a checkbox, radio button or switch unless it is already as wanted, and verifies the result.
func (d *Driver) Check(ctx context.Context, f Field, wanted bool) (Filled, error) {
	filled := Filled{Line: f.Line}
	switch {
	case f.Checked == fmt.Sprint(wanted):
		return filled, d.require(ctx, policy.Click, f.Frame, policy.Element{})
	case f.Radio && !wanted:
		return filled, f.refusal("a radio button cannot be unchecked").Try("check another of its group")
	}
	if err := d.ClickElement(ctx, policy.Click, f.Element); err != nil {
		return filled, err
	}
	done, err := wait.For(ctx, time.Second, dom.PollInterval, func() (bool, error) {
		now, err := d.inspect(ctx, f.Element)
		return now.Checked == fmt.Sprint(wanted), err
	})
	switch {
	case fault.Is(err, fault.StaleRef):
		filled.Note = "It left the page when it was clicked."
		return filled, nil
	case err == nil && !done:
		return filled, f.refusal("it was clicked, but is still %s", map[bool]string{true: "unchecked", false: "checked"}[wanted])
	}
	return filled, dom.IgnoreInterruption(err)
}

type options struct {
	Missing         int
	Chosen, Offered []string
	// Rivals are different options that all have a label that was asked for.
	Rivals []string
}

// Select chooses options by label or value, in a select or in a menu that the page draws itself.
func (d *Driver) Select(ctx context.Context, f Field, values []string) (Filled, error) {
	filled := Filled{Line: f.Line}
	if f.Kind != "select" {
		return filled, d.selectFromMenu(ctx, f, values)
	}
	if !f.Multiple && len(values) != 1 {
		return filled, fault.New(fault.InvalidArgument, "the field takes one value, not %d", len(values)).Quoting(f.Line.String())
	}
	facts, err := d.ready(ctx, f)
	var found options
	if err == nil {
		err = d.Run(ctx, f.Frame, "matchOptions", &found, f.Handle, values)
	}
	if err != nil {
		return filled, err
	}
	if found.Missing >= 0 {
		return filled, fault.New(fault.NotFound, "there is no option %.100q that can be chosen", values[found.Missing]).Quoting("Options: " + strings.Join(found.Offered, ", "))
	}
	if len(found.Rivals) > 0 {
		return filled, fault.New(fault.AmbiguousTarget, "several options have that label, and none was chosen").Try("give its value").Quoting(strings.Join(found.Rivals, "\n"))
	}
	act := d.onField(ctx, policy.Click, f.Element, facts)
	act.facts.Labels = strings.Join(append(slices.Clone(found.Chosen), facts.Labels), "\n")
	admission, err := d.admit(ctx, act)
	if err != nil {
		return filled, err
	}
	d.watch.quiet = true
	var selected []string
	switch err := f.Frame.Act(ctx, admission, "chooseOptions", &selected, f.Handle, values, found.Chosen); {
	case err != nil:
		return filled, dom.IgnoreInterruption(err)
	case selected == nil:
		return filled, ErrChanged
	case slices.ContainsFunc(found.Chosen, func(label string) bool { return !slices.Contains(selected, label) }):
		filled.Note, filled.Value = "The page changed the choice at once.", strings.Join(selected, ", ")
	}
	return filled, nil
}

func (d *Driver) selectFromMenu(ctx context.Context, f Field, values []string) error {
	if f.Kind != "menu" && !strings.HasPrefix(f.Line.String(), "combobox") {
		return f.refusal("the element has no options").Try("use webpuppet_click")
	}
	for _, value := range values {
		l := dom.OptionNamed(value)
		showing, err := d.Shows(ctx, l)
		if err == nil && !showing {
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
