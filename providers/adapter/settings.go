package adapter

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/providers"
)

const (
	// stepTimeout is how long a control is given to appear. A site's list of tools fills in stages.
	stepTimeout = 4 * time.Second
	// tooltipTimeout is how long a locked control is given to say why.
	tooltipTimeout = 1200 * time.Millisecond
)

// Settings are what a prompt asks for beside its model, or what the page has confirmed of that.
type Settings struct {
	Effort    string `json:"effort,omitempty"`
	Mode      string `json:"mode,omitempty"`
	Temporary bool   `json:"temporary,omitempty"`
	Project   string `json:"project_url,omitempty"`
}

// control is a match of a manifest's target.
type control struct {
	Handle dom.Handle
	// State has the attributes in which a control names its value.
	Title, Text, State           string
	Chosen, Locked, Busy, Failed bool
}

// find returns the matches of each target.
func (e *engine) find(ctx context.Context, targets ...providers.Target) ([][]control, error) {
	found := make([][]control, len(targets))
	err := e.query(ctx, "findTargets", &found, targets)
	return found, err
}

func (e *engine) isOn(ctx context.Context, name string) (bool, error) {
	found, err := e.find(ctx, e.Site.Settings.Named(name).Proof)
	return len(found[0]) > 0, err
}

// switches names the job's settings that are on or off, in the order in which they are made.
func (e *engine) switches() (names []string) {
	if e.Settings.Project != "" && e.beganChat {
		names = append(names, "project")
	}
	if e.Settings.Temporary && e.beganChat {
		names = append(names, "temporary")
	}
	return names
}

// chooseChat makes the settings that decide which chat this is, and may replace all of the page.
func (e *engine) chooseChat(ctx context.Context) error {
	for _, name := range e.switches() {
		if err := e.turnOn(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) chooseMode(ctx context.Context) error {
	if e.Settings.Mode == "" {
		return nil
	}
	// From here on the composer's chips are no draft.
	e.chip = strings.Join(e.Site.Selectors.Chip, ", ")
	return e.turnOn(ctx, e.Settings.Mode)
}

// turnOn takes a setting's steps unless its proof shows, and then wants the proof.
func (e *engine) turnOn(ctx context.Context, name string) error {
	setting, proved := e.Site.Settings.Named(name), func() (bool, error) { return e.isOn(ctx, name) }
	if on, err := proved(); on || err != nil {
		return err
	}
	if len(setting.Press) > 0 {
		last, err := e.reach(ctx, name, setting.Press)
		if err == nil && last[0].Locked {
			err = e.lockedError(ctx, name, last[0])
		} else if err == nil {
			err = e.click(ctx, last[0].Handle, "the control for "+name)
		}
		if err != nil {
			e.closeMenus(ctx)
			return err
		}
	}
	on, err := wait.For(ctx, stepTimeout, pollInterval, proved)
	if e.closeMenus(ctx); !on {
		return cmp.Or[error](err, fault.New(fault.ProviderError, "%s does not show that %s is on; nothing was sent", e.Site.Name, name))
	}
	return e.findComposer(ctx) // it may have been redrawn
}

// reach presses the steps that lead to the last one, and returns what matches that.
func (e *engine) reach(ctx context.Context, name string, steps []providers.Target) ([]control, error) {
	pressed, last := -1, len(steps)-1
	var before [][]control
	for {
		at, found := -1, []control(nil)
		_, err := wait.For(ctx, stepTimeout, pollInterval, func() (bool, error) {
			all, err := e.find(ctx, steps...)
			if pressed < 0 {
				before = all
			}
			for i := pressed + 1; i <= last && (pressed >= 0 || i == 0); i++ {
				// A suggestion elsewhere on the page may have a row's words, but was there before the menu.
				if fresh := slices.DeleteFunc(slices.Clone(all[i]), func(c control) bool { return i > 0 && hasHandle(before[i], c.Handle) }); len(fresh) > 0 {
					at, found = i, fresh
				}
			}
			return at >= 0, err
		})
		switch {
		case err != nil:
			return nil, err
		case at < 0:
			return nil, e.missingError(name)
		case at == last:
			return found, nil
		case found[0].Locked:
			return nil, e.lockedError(ctx, name, found[0])
		}
		if err := e.click(ctx, found[0].Handle, "the menu for "+name); err != nil {
			return nil, err
		}
		pressed = at
	}
}

func hasHandle(controls []control, handle dom.Handle) bool {
	return slices.ContainsFunc(controls, func(c control) bool { return c.Handle == handle })
}

func (e *engine) missingError(name string) error {
	return fault.New(fault.ProviderChanged, "%s shows no control for %s; nothing was sent", e.Site.Name, name).
		Try("this account or chat may not have it; if it has, override settings.%s in the manifest", name)
}

// lockedError gives the site's reason, which is often in a tooltip.
func (e *engine) lockedError(ctx context.Context, what string, locked control) error {
	return fault.New(fault.InvalidArgument, "%s is locked for this account on %s; nothing was sent", what, e.Site.Name).Quoting(cmp.Or(e.reasonFor(ctx, locked.Handle), locked.Text))
}

func (e *engine) reasonFor(ctx context.Context, locked dom.Handle) (reason string) {
	hovering, stop := context.WithTimeout(ctx, tooltipTimeout)
	_ = e.actor.HoverElement(hovering, e.element(locked))
	stop()
	wait.Briefly(ctx, tooltipTimeout, pollInterval, func() bool { return e.run(ctx, "reasonShown", &reason, locked) != nil || reason != "" })
	return reason
}

// closeMenus presses Escape more than once, as the first may only close a tooltip or a submenu.
func (e *engine) closeMenus(ctx context.Context) {
	for range 4 {
		var open int
		if e.frame.Rendered(ctx) != nil || e.run(ctx, "countMenus", &open) != nil || open <= e.menusAtRest {
			return
		}
		_ = e.pressKey(ctx, 0, "Escape")
	}
}

// keepSettings makes again what the site has reset since, as filling the prompt can.
func (e *engine) keepSettings(ctx context.Context) error {
	steps := []func(context.Context) error{e.keepModel}
	if e.Settings.Mode != "" || e.Settings.Effort != "" {
		steps = []func(context.Context) error{e.chooseMode, e.keepModel, e.keepEffort, e.noteModelLabel}
	}
	return inOrder(ctx, steps...)
}

// checkSettings is the last look before Send. It presses nothing.
func (e *engine) checkSettings(ctx context.Context) error {
	confirmed := Settings{Effort: e.effort.level, Temporary: e.Settings.Temporary, Project: e.Settings.Project}
	for _, name := range append(e.switches(), providers.Modes...) {
		if !e.Site.Settings.Named(name).Usable() {
			continue
		}
		on, err := e.isOn(ctx, name)
		switch isMode := slices.Contains(providers.Modes, name); {
		case err != nil:
			return err
		case !on && (!isMode || name == e.Settings.Mode), name == "project" && !e.Site.IsProject(e.Page.Document().URL):
			return e.resetError(name)
		case on && isMode && (confirmed.Mode == "" || name == e.Settings.Mode):
			confirmed.Mode = name
		}
	}
	e.answer.Settings = confirmed
	return e.checkEffort(ctx)
}

func (e *engine) resetError(name string) *fault.Error {
	return fault.New(fault.ProviderError, "%s reset %s after it had been chosen; nothing was sent", e.Site.Name, name).Try("call again")
}

func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
