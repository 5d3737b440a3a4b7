package adapter

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const menuTimeout = 2 * time.Second

type modelPicker struct {
	found
	Label  string
	Native bool
}

type modelOption struct {
	Handle                  dom.Handle
	Title, Text             string
	Chosen, Locked, Submenu bool
}

// chooseChatMode leaves any mode in which a prompt would start other work, on another allowance.
func (e *engine) chooseChatMode(ctx context.Context) error {
	var toggle dom.Handle
	isOn := func() (bool, error) {
		err := e.query(ctx, "findChatModeToggle", &toggle)
		return toggle == 0, err
	}
	if len(e.Site.Selectors.ModeSwitch) == 0 {
		return nil
	}
	if on, err := isOn(); on || err != nil {
		return err
	}
	if err := e.click(ctx, toggle, "the switch to Chat"); err != nil {
		return err
	}
	if on, err := wait.For(ctx, menuTimeout, pollInterval, isOn); !on {
		return cmp.Or[error](err, fault.New(fault.ProviderError, "%s did not switch to its Chat mode; nothing was sent", e.Site.Name))
	}
	return e.findComposer(ctx)
}

// chooseModel selects the job's model, and then checks that the site shows it as selected.
func (e *engine) chooseModel(ctx context.Context) error {
	if e.Model == "" {
		return nil
	}
	picker, err := e.awaitPicker(ctx)
	if err != nil {
		return err
	}
	if modelName(picker.Label) == modelName(e.Model) {
		e.answer.Model, e.modelLabel, e.labelNamesModel = picker.Label, picker.Label, true
		return nil
	}
	option, err := e.findModel(ctx, picker)
	switch {
	case err != nil:
	case option.Locked:
		err = fault.New(fault.InvalidArgument, "that model is locked for this account; nothing was sent").Quoting(strings.TrimSpace(option.Text + " " + e.reasonFor(ctx, option.Handle)))
	case option.Chosen:
	case picker.Native:
		err = promptError("the model's option", e.actor.Edit(ctx, policy.SendPrompt, e.element(option.Handle), "selectNativeOption"))
	default:
		err = e.click(ctx, option.Handle, "the model's option")
	}
	if err == nil && !option.Chosen {
		err = e.verifyModel(ctx, picker, option)
	}
	if err == nil {
		e.answer.Model = option.Title
	}
	e.closeMenu(ctx, picker)
	if err != nil {
		return err
	}
	if err := e.query(ctx, "findModelPicker", &picker); err != nil {
		return err
	}
	e.modelLabel = picker.Label
	e.labelNamesModel = strings.Contains(modelName(picker.Label), modelName(option.Title))
	return e.findComposer(ctx) // choosing a model may redraw it
}

func (e *engine) awaitPicker(ctx context.Context) (picker modelPicker, err error) {
	if _, err := wait.For(ctx, menuTimeout, pollInterval, func() (bool, error) {
		err := e.query(ctx, "findModelPicker", &picker)
		return picker.Handle != 0, err
	}); err != nil {
		return picker, err
	}
	if picker.Handle == 0 {
		return picker, e.providerChanged("model_picker", "nothing was sent, as no model picker was found")
	}
	e.recordDrift("model_picker", e.Site.Selectors.ModelPicker, picker.Selector)
	return picker, nil
}

// keepModel chooses the model again unless the picker still names it, because sites reset it silently.
func (e *engine) keepModel(ctx context.Context) error {
	if e.checkModel(ctx) == nil && e.labelNamesModel {
		return nil
	}
	return e.chooseModel(ctx)
}

// noteModelLabel checks the model again after another setting has changed the picker's label.
func (e *engine) noteModelLabel(ctx context.Context) error {
	if e.checkModel(ctx) == nil {
		return nil
	}
	return e.chooseModel(ctx)
}

// checkModel fails unless the picker is as it was when the model had been chosen.
func (e *engine) checkModel(ctx context.Context) error {
	if e.Model == "" {
		return nil
	}
	var picker modelPicker
	if err := e.query(ctx, "findModelPicker", &picker); err != nil || picker.Handle != 0 && picker.Label == e.modelLabel {
		return err
	}
	return fault.New(fault.ProviderError, "%s put another model in place of the one that was chosen; nothing was sent", e.Site.Name).
		Try("call again").Quoting("The picker shows: " + picker.Label)
}

// findModel opens the picker, and its submenus until the model is among the options.
func (e *engine) findModel(ctx context.Context, picker modelPicker) (modelOption, error) {
	option, offered, err := e.searchModels(ctx, picker, e.Model)
	if err != nil || option.Handle != 0 {
		return option, err
	}
	var titles []string
	for _, option := range offered {
		titles = append(titles, option.Title)
	}
	return modelOption{}, fault.New(fault.InvalidArgument, "%s has no single model called %q; nothing was sent", e.Site.Name, e.Model).
		Try("name one of the options seen").Quoting("Options: " + strings.Join(titles, "; "))
}

// searchModels returns the wanted option, or else all that there are.
func (e *engine) searchModels(ctx context.Context, picker modelPicker, wanted string) (_ modelOption, offered []modelOption, _ error) {
	opener, opened := picker.Handle, []dom.Handle{}
	for opener != 0 {
		if !picker.Native {
			if err := e.click(ctx, opener, "the model picker"); err != nil {
				return modelOption{}, nil, err
			}
		}
		opened, opener = append(opened, opener), 0
		var options []modelOption
		isNew := func(o modelOption) bool {
			return !slices.ContainsFunc(offered, func(old modelOption) bool { return old.Text == o.Text })
		}
		if _, err := wait.For(ctx, menuTimeout, pollInterval, func() (bool, error) {
			err := e.query(ctx, "listModels", &options, picker.Handle)
			return slices.ContainsFunc(options, isNew), err
		}); err != nil {
			return modelOption{}, nil, err
		}
		for _, option := range options {
			if isNew(option) {
				offered = append(offered, option)
			}
			if option.Submenu && opener == 0 && !slices.Contains(opened, option.Handle) {
				opener = option.Handle
			}
		}
		// A loose match is taken only once every option has been seen.
		if option, ok := matchModel(offered, wanted, opener == 0); ok && wanted != "" {
			return option, nil, nil
		}
	}
	if len(offered) == 0 {
		return modelOption{}, nil, e.providerChanged("model_option", "the model picker showed no options")
	}
	return modelOption{}, slices.DeleteFunc(offered, func(o modelOption) bool { return o.Submenu }), nil
}

// matchModel takes the option with exactly that title or, if loose, the only one that contains its words.
func matchModel(options []modelOption, wanted string, loose bool) (modelOption, bool) {
	want := modelName(wanted)
	tests := []func(modelOption) bool{func(o modelOption) bool { return modelName(o.Title) == want || modelName(o.Text) == want }}
	if loose {
		tests = append(tests, func(o modelOption) bool { return strings.Contains(modelName(o.Title), want) })
	}
	for _, test := range tests {
		matches := slices.DeleteFunc(slices.Clone(options), func(o modelOption) bool { return o.Submenu || !test(o) })
		if len(matches) == 1 {
			return matches[0], true
		}
	}
	return modelOption{}, false
}

// modelName is a name's words in any script, each between spaces. "4.5" is one word, so that
// "4" does not match it.
func modelName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && r != '.' && r != '+'
	})
	return " " + strings.Join(words, " ") + " "
}

// verifyModel trusts the picker's label if that has changed to the model, or else the menu's check mark.
func (e *engine) verifyModel(ctx context.Context, before modelPicker, option modelOption) error {
	var picker modelPicker
	shown, err := wait.For(ctx, menuTimeout, pollInterval, func() (bool, error) {
		err := e.query(ctx, "findModelPicker", &picker)
		label, title := modelName(picker.Label), modelName(option.Title)
		return label == title || picker.Label != before.Label && strings.Contains(label, title), err
	})
	if shown || err != nil {
		return err
	}
	e.closeMenu(ctx, picker)
	if again, err := e.findModel(ctx, picker); err == nil && again.Chosen {
		return nil
	}
	return fault.New(fault.ProviderError, "%s did not switch to that model; nothing was sent", e.Site.Name).Quoting("The picker shows: " + picker.Label)
}

func (e *engine) closeMenu(ctx context.Context, picker modelPicker) {
	for range 3 {
		var open []modelOption
		if picker.Native || e.frame.Rendered(ctx) != nil || e.query(ctx, "listModels", &open, picker.Handle) != nil || len(open) == 0 {
			return
		}
		_ = e.pressKey(ctx, 0, "Escape")
	}
}
