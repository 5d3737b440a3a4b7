package adapter

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/providers"
)

// chosenEffort is the level that the page confirmed, and how the setting's proof looked then.
type chosenEffort struct {
	level, looked string
	// named says that the proof names the level, so that no change can leave it as it is.
	named bool
}

// Option is a model, a level or a mode that a site offers to this account.
type Option struct {
	Name   string `json:"name"`
	Chosen bool   `json:"chosen,omitempty"`
	Locked bool   `json:"locked,omitempty"`
	// Reason is what the site says of one that is locked.
	Reason string `json:"reason,omitempty"`
}

// levelControl is whichever of its controls a setting with levels shows.
type levelControl struct {
	toggle, slider *control
	options        []control
}

// openLevels takes the steps to the levels. The caller must close the menus.
func (e *engine) openLevels(ctx context.Context) (l levelControl, err error) {
	s := e.Site.Settings.Effort
	var found [][]control
	if _, err := wait.For(ctx, stepTimeout, pollInterval, func() (_ bool, err error) {
		found, err = e.find(ctx, s.Toggle, s.Proof)
		return len(found[0])+len(found[1]) > 0, err
	}); err != nil {
		return l, err
	}
	if len(found[0]) > 0 {
		return levelControl{toggle: &found[0][0]}, nil
	} else if len(found[1]) == 0 {
		return l, e.missingError("effort")
	}
	either := providers.Target{CSS: providers.CSS(strings.Trim(string(s.Slider.CSS+","+s.Options.CSS), ","))}
	if len(s.Press) > 1 { // a submenu's rows may look like those of its menu
		opener, err := e.reach(ctx, "effort", s.Press)
		if err != nil {
			return l, err
		} else if opener[0].Locked {
			return l, e.lockedError(ctx, "effort", opener[0])
		}
	}
	shown, err := e.reach(ctx, "effort", append(slices.Clone(s.Press[max(0, len(s.Press)-1):]), either))
	if err != nil {
		return l, err
	}
	if found, err = e.find(ctx, s.Slider); len(found[0]) > 0 {
		return levelControl{slider: &found[0][0]}, err
	}
	return levelControl{options: shown}, err
}

// chooseEffort selects the job's level, and reads it back from the control itself.
func (e *engine) chooseEffort(ctx context.Context) error {
	if e.Settings.Effort == "" {
		return nil
	}
	level, changed, err := e.setLevel(ctx)
	// What a control shows just after a press may be undone as its menu closes.
	if err == nil && changed {
		if level, changed, err = e.setLevel(ctx); err == nil && changed {
			err = fault.New(fault.ProviderError, "%s did not keep that effort; nothing was sent", e.Site.Name)
		}
	}
	if err != nil {
		return err
	}
	e.effort = chosenEffort{level: level}
	e.effort.looked, err = e.effortProof(ctx)
	e.effort.named = strings.Contains(modelName(e.effort.looked), modelName(level))
	return cmp.Or(err, e.findComposer(ctx))
}

// setLevel returns the level's name on the site, and whether it had to be changed.
func (e *engine) setLevel(ctx context.Context) (level string, changed bool, err error) {
	defer e.closeMenus(ctx)
	l, err := e.openLevels(ctx)
	wanted := levelKey(e.Settings.Effort)
	switch {
	case err != nil:
		return "", false, err
	case l.slider != nil:
		return e.slideTo(ctx, *l.slider, wanted)
	case l.toggle != nil:
		on := wanted == "on" || wanted == levelKey(l.toggle.Title)
		if !on && wanted != "off" {
			return "", false, e.unknownLevel(ctx, []Option{{Name: "on"}, {Name: "off"}}, 0)
		}
		l.toggle.Chosen, l.toggle.Title = l.toggle.Chosen == on, map[bool]string{true: "on", false: "off"}[on]
		return e.pressLevel(ctx, *l.toggle)
	}
	at := slices.IndexFunc(l.options, func(c control) bool { return levelKey(c.Title) == wanted })
	if at < 0 {
		var locked dom.Handle
		if i := slices.IndexFunc(l.options, func(c control) bool { return c.Locked }); i >= 0 {
			locked = l.options[i].Handle
		}
		return "", false, e.unknownLevel(ctx, optionsOf(l.options), locked)
	}
	return e.pressLevel(ctx, l.options[at])
}

func (e *engine) pressLevel(ctx context.Context, c control) (level string, changed bool, err error) {
	switch {
	case c.Chosen:
		return c.Title, false, nil
	case c.Locked:
		return "", false, e.lockedError(ctx, "that effort", c)
	}
	return c.Title, true, e.click(ctx, c.Handle, "the effort's option")
}

func optionsOf(controls []control) (options []Option) {
	for _, c := range controls {
		options = append(options, Option{Name: c.Title, Chosen: c.Chosen, Locked: c.Locked})
	}
	return options
}

// levelKey is equal for "Extra High", "extra-high" and "extra_high".
func levelKey(name string) string { return strings.ReplaceAll(modelName(name), " ", "") }

// unknownLevel gives the reason of a locked control too, as that may be what hides the level.
func (e *engine) unknownLevel(ctx context.Context, offered []Option, locked dom.Handle) error {
	var names []string
	for _, option := range offered {
		names = append(names, option.Name+map[bool]string{true: " (locked)"}[option.Locked])
	}
	said, or := "Levels: "+strings.Join(names, "; "), ""
	if locked != 0 {
		said, or = strings.TrimSpace(said+". "+e.reasonFor(ctx, locked)), ", or it is locked"
	}
	return fault.New(fault.InvalidArgument, "%s has no effort called %q for this account and model%s; nothing was sent", e.Site.Name, e.Settings.Effort, or).
		Try("name one of the levels seen").Quoting(said)
}

// slider is the state of one. Locked is its first tick that cannot be reached.
type slider struct {
	Now, Min, Max int
	Status        string
	Locked        dom.Handle
}

// sliderStatus has the level's name, perhaps after the model's, and then its place, as in "5.6 Sol High, 3 of 5."
var (
	sliderStatus = lazy.Regexp(`^(.+?)(?:[,，、] ?\D*(\d+)\D+\d+\D*)?$`)
	afterModel   = lazy.Regexp(`(?i)^.*\d.*? ((?:extra |very )?\pL+)$`)
)

// level is empty while the status text lags behind the thumb.
func (s slider) level() string {
	parts := sliderStatus().FindStringSubmatch(s.Status)
	if parts == nil || parts[2] != "" && parts[2] != fmt.Sprint(s.Now-s.Min+1) {
		return ""
	}
	return afterModel().ReplaceAllString(parts[1], "$1")
}

// step presses an arrow key, or none, and returns the slider once it has moved, or has had time to.
func (e *engine) step(ctx context.Context, key string, from slider) (now slider, err error) {
	read := func() (dom.Handle, error) { // the control is replaced after a choice
		found, err := e.find(ctx, e.Site.Settings.Effort.Slider)
		if err != nil || len(found[0]) == 0 {
			return 0, cmp.Or(err, e.missingError("effort"))
		}
		return found[0][0].Handle, e.run(ctx, "readSlider", &now, found[0][0].Handle)
	}
	handle, err := read()
	if err == nil && key != "" {
		if err = e.actor.Prepare(ctx, e.element(handle), "focusEditor", nil); err == nil {
			err = e.pressKey(ctx, handle, key)
		}
	}
	if err == nil {
		_, err = wait.For(ctx, menuTimeout/2, pollInterval/2, func() (bool, error) {
			_, err := read()
			return now.level() != "" && (key == "" || now.Now != from.Now && now.Status != from.Status), err
		})
	}
	return now, err
}

// scan moves a slider through its levels until one is wanted. If none is, it puts the slider back, and returns them all.
func (e *engine) scan(ctx context.Context, c control, wanted func(level string) bool) (start, now slider, levels []Option, err error) {
	if start, err = e.step(ctx, "", slider{}); err != nil || wanted(start.level()) {
		return start, start, nil, err
	}
	now, seen := start, map[int]string{start.Now: start.level()}
	move := func(to int, stops func(string) bool) {
		for err == nil && now.Now != to && !c.Locked && !stops(now.level()) {
			was := now
			if now, err = e.step(ctx, map[bool]string{true: "ArrowRight", false: "ArrowLeft"}[to > now.Now], was); now.Now == was.Now {
				return
			}
			seen[now.Now] = now.level()
		}
	}
	move(start.Max, wanted)
	if move(start.Min, wanted); err != nil || wanted(now.level()) {
		return start, now, nil, err
	}
	move(start.Now, func(string) bool { return false })
	for at := start.Min; at <= start.Max && at < start.Min+20; at++ {
		if seen[at] != "" {
			levels = append(levels, Option{Name: seen[at], Chosen: at == start.Now})
		}
	}
	return start, now, levels, err
}

func (e *engine) slideTo(ctx context.Context, c control, wanted string) (level string, changed bool, err error) {
	isWanted := func(level string) bool { return levelKey(level) == wanted }
	start, now, levels, err := e.scan(ctx, c, isWanted)
	switch {
	case err != nil:
		return "", false, err
	case isWanted(now.level()):
		return now.level(), now.Now != start.Now, nil
	}
	return "", false, e.unknownLevel(ctx, levels, cmp.Or(now.Locked, map[bool]dom.Handle{true: c.Handle}[c.Locked]))
}

// effortProof is all that the closed control shows of the level.
func (e *engine) effortProof(ctx context.Context) (string, error) {
	found, err := e.find(ctx, e.Site.Settings.Effort.Toggle, e.Site.Settings.Effort.Proof)
	if toggles := found[0]; len(toggles) > 0 {
		return map[bool]string{true: "on", false: "off"}[toggles[0].Chosen], err
	} else if len(found[1]) > 0 {
		return found[1][0].Text + " " + found[1][0].State, err
	}
	return "", err
}

// keepEffort looks in the menu again unless the closed control still names the level.
func (e *engine) keepEffort(ctx context.Context) error {
	if e.checkEffort(ctx) == nil && e.effort.named {
		return nil
	}
	return e.chooseEffort(ctx)
}

func (e *engine) checkEffort(ctx context.Context) error {
	if e.Settings.Effort == "" {
		return nil
	}
	if looks, err := e.effortProof(ctx); err != nil || looks == "" || looks != e.effort.looked {
		return cmp.Or[error](err, e.resetError("the effort").Quoting("The control shows: "+looks))
	}
	return nil
}
