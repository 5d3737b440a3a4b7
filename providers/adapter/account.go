package adapter

import (
	"cmp"
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// Account is what a site offers to whoever is signed in. The levels are those of the model that is chosen.
type Account struct {
	Models  []Option `json:"models"`
	Efforts []Option `json:"efforts"`
	Modes   []Option `json:"modes"`
}

func (a Account) String() string {
	line := func(what string, options []Option) string {
		var names []string
		for _, o := range options {
			switch {
			case o.Locked:
				o.Name += " (" + strings.TrimSuffix("locked: "+o.Reason, ": ") + ")"
			case o.Chosen:
				o.Name += " (chosen)"
			}
			names = append(names, o.Name)
		}
		return what + ": " + cmp.Or(strings.Join(names, "; "), "none")
	}
	return line("Models", a.Models) + "\n" + line("Efforts", a.Efforts) + "\n" + line("Modes", a.Modes)
}

// ReadAccount looks in the site's menus, leaves each choice as it was, and sends nothing.
func ReadAccount(ctx context.Context, job Job) (Answer, error) {
	e := newEngine(job)
	e.needsComposer, e.answer.Account = true, &Account{[]Option{}, []Option{}, []Option{}}
	err := inOrder(ctx, e.openComposer, e.beginComposing, e.listModels, e.listEfforts, e.listModes)
	e.answer.Whole = err == nil
	return e.finish(err)
}

func (e *engine) beginComposing(ctx context.Context) error {
	if err := e.actor.AdmitPage(ctx, policy.SendPrompt); err != nil {
		return err
	}
	if len(e.Site.Settings.Usable()) == 0 {
		return nil
	}
	return e.run(ctx, "countMenus", &e.menusAtRest)
}

// orNone takes a control that is missing or locked for an account that has none.
func (e *engine) orNone(what string, err error) error {
	if fault.Is(err, fault.ProviderChanged) || fault.Is(err, fault.InvalidArgument) {
		e.note("No control for %s could be used on the page.", what)
		return nil
	}
	return err
}

func (e *engine) listModels(ctx context.Context) error {
	picker, err := e.awaitPicker(ctx)
	if err != nil {
		return e.orNone("the model", err)
	}
	defer e.closeMenu(ctx, picker)
	_, offered, err := e.searchModels(ctx, picker, "")
	for _, o := range offered {
		e.answer.Account.Models = append(e.answer.Account.Models, Option{Name: o.Title, Chosen: o.Chosen, Locked: o.Locked})
	}
	return e.orNone("the model", err)
}

func (e *engine) listEfforts(ctx context.Context) error {
	if !e.Site.Settings.Effort.Usable() {
		return nil
	}
	defer e.closeMenus(ctx)
	l, err := e.openLevels(ctx)
	levels := optionsOf(l.options)
	for i := range levels {
		if levels[i].Locked {
			levels[i].Reason = e.reasonFor(ctx, l.options[i].Handle)
		}
	}
	if l.toggle != nil {
		levels = []Option{{Name: "on", Chosen: l.toggle.Chosen, Locked: l.toggle.Locked}, {Name: "off", Chosen: !l.toggle.Chosen}}
	} else if l.slider != nil {
		var now slider
		if _, now, levels, err = e.scan(ctx, *l.slider, func(string) bool { return false }); now.Locked != 0 {
			levels = append(levels, Option{Name: "further levels", Locked: true, Reason: e.reasonFor(ctx, now.Locked)})
		}
	}
	e.answer.Account.Efforts = append(e.answer.Account.Efforts, levels...)
	return e.orNone("effort", err)
}

func (e *engine) listModes(ctx context.Context) error {
	for _, name := range providers.Modes {
		steps := e.Site.Settings.Named(name).Press
		if len(steps) == 0 {
			continue
		}
		found, err := e.reach(ctx, name, steps)
		if err == nil {
			mode := Option{Name: name, Locked: found[0].Locked}
			if mode.Locked {
				mode.Reason = e.reasonFor(ctx, found[0].Handle)
			}
			e.answer.Account.Modes = append(e.answer.Account.Modes, mode)
		}
		if e.closeMenus(ctx); e.orNone(name, err) != nil {
			return err
		}
	}
	return nil
}
