package tab

import (
	"cmp"
	"context"
	_ "embed" // for the early scripts
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// World is the isolated world in which our scripts run.
const World = "webpuppet"

// switchTimeout bounds the wait for a page to learn whether the human has it.
const switchTimeout = 2 * time.Second

var (
	//go:embed early/js/passwords.js
	passwordsJS string
	//go:embed early/js/human.js
	humanJS string
)

// presence is whether the human has the tab. The tab's lock guards all but telling.
type presence struct {
	humans int // a pause and a hand-off may overlap
	// revealed says that some document may still show its passwords.
	revealed bool
	// switches counts the times that the human was given the tab.
	switches int
	// size is the viewport to go back to, and is zero where the window decides. fitted says that it is the viewer's now.
	size   devtools.Size
	fitted bool

	telling sync.Mutex
	scripts map[proto.TargetSessionID]proto.PageScriptIdentifier
}

func addEarlyScript(c proto.Client, source string) (proto.PageScriptIdentifier, error) {
	added, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: source, WorldName: World, RunImmediately: true}.Call(c)
	if err != nil {
		return "", err
	}
	return added.Identifier, nil
}

func maskPasswords(c proto.Client) error {
	_, err := addEarlyScript(c, passwordsJS)
	return err
}

// WithHuman reports whether the human has the tab.
func (t *Tab) WithHuman() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.humans > 0
}

// GiveToHuman leaves the dialogs of the tab and its popups to the human, and lets them see their passwords, until takeBack is called.
func (t *Tab) GiveToHuman(ctx context.Context) (takeBack func()) {
	_ = t.SetAttended(ctx, false)
	t.countHuman(1)
	return sync.OnceFunc(func() {
		t.countHuman(-1)
		ctx, cancel := context.WithTimeout(t.life, switchTimeout)
		defer cancel()
		t.browser.SaveCookies(ctx) // so that a crash cannot undo a sign-in
	})
}

func (t *Tab) countHuman(more int) {
	t.mu.Lock()
	t.humans += more
	present := t.humans > 0
	t.mu.Unlock()
	ctx, cancel := context.WithTimeout(t.life, switchTimeout)
	defer cancel()
	for _, window := range append(t.attachedPopups(), t) {
		if window != t {
			window.mu.Lock()
			window.humans = map[bool]int{true: 1}[present]
			window.mu.Unlock()
		}
		if !present {
			window.withoutHuman(ctx)
		}
		_ = window.tellDocuments(ctx) // WhileMasked tries again
	}
}

func (t *Tab) withoutHuman(ctx context.Context) {
	if t.OpenDialog() != nil {
		_ = t.closeDialog(ctx, false, "")
	}
	t.mu.Lock()
	t.credentials = nil
	t.mu.Unlock()
	_ = t.FitViewer(ctx, devtools.Size{})
}

// tellDocuments lets the documents of the tab, now and later, know whether the human has it.
func (t *Tab) tellDocuments(ctx context.Context) (err error) {
	t.telling.Lock()
	defer t.telling.Unlock()
	t.mu.Lock()
	present, sessions := t.humans > 0, []proto.TargetSessionID{t.session}
	if t.revealed = t.revealed || present; present {
		t.switches++
	}
	for session, target := range t.children {
		if target.Kind == "iframe" {
			sessions = append(sessions, session)
		}
	}
	t.mu.Unlock()
	_, function, _ := strings.Cut(humanJS, "export ")
	scripts := map[proto.TargetSessionID]proto.PageScriptIdentifier{}
	for _, session := range sessions {
		c := t.BackgroundClient(ctx, FrameHost{session})
		if old := t.scripts[session]; old != "" {
			_ = proto.PageRemoveScriptToEvaluateOnNewDocument{Identifier: old}.Call(c)
		}
		var failed error
		// A frame that has gone refuses the command.
		if scripts[session], failed = addEarlyScript(c, fmt.Sprintf("(%s)(%t)", function, present)); !errors.As(failed, new(*devtools.ProtocolError)) {
			err = errors.Join(err, failed)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scripts, t.revealed = scripts, present || err != nil
	return err
}

// WhileMasked calls capture, and fails if the tab may have shown a password meanwhile.
func (t *Tab) WhileMasked(ctx context.Context, capture func() error) error {
	state := func() (revealed bool, switches int) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.revealed || t.humans > 0, t.switches
	}
	if revealed, _ := state(); revealed && !t.WithHuman() {
		if err := t.tellDocuments(ctx); err != nil {
			return err
		}
	}
	revealed, before := state()
	if !revealed {
		err := capture()
		if revealed, after := state(); err != nil || !revealed && after == before {
			return err
		}
	}
	return fault.New(fault.Paused, "the tab belongs to the human for now").Try("see webpuppet_intervention_status")
}

// Resize sets the size of the tab's viewport.
func (t *Tab) Resize(ctx context.Context, size devtools.Size) error {
	t.mu.Lock()
	t.size = size
	t.mu.Unlock()
	return t.setMetrics(t.Client(ctx), size)
}

// FitViewer gives the tab the size of the human's screen while they have it. The zero size undoes that.
func (t *Tab) FitViewer(ctx context.Context, size devtools.Size) error {
	t.telling.Lock()
	defer t.telling.Unlock()
	t.mu.Lock()
	was := t.fitted
	t.fitted = size != devtools.Size{} && t.humans > 0
	fits := t.fitted
	t.mu.Unlock()
	switch {
	case fits:
		return t.Stretch(ctx, size)
	case was:
		return t.Stretch(ctx, devtools.Size{})
	}
	return nil
}

// Stretch gives the viewport a size for a while. The zero size gives it back its own.
func (t *Tab) Stretch(ctx context.Context, size devtools.Size) error {
	t.mu.Lock()
	size = cmp.Or(size, t.size)
	t.mu.Unlock()
	c := t.BackgroundClient(ctx, FrameHost{})
	if size == (devtools.Size{}) {
		return proto.EmulationClearDeviceMetricsOverride{}.Call(c)
	}
	return t.setMetrics(c, size)
}

func (t *Tab) attachedPopups() (windows []*Tab) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, window := range t.browser.bySession {
		if slices.ContainsFunc(t.popups, func(p *popup) bool { return p.target == window.target }) && !slices.Contains(windows, window) {
			windows = append(windows, window)
		}
	}
	return windows
}

// AnswerForHuman closes the open dialog as the human has chosen in the live view.
func (t *Tab) AnswerForHuman(ctx context.Context, accept bool, text string) error {
	if !t.WithHuman() {
		return nil
	}
	return t.closeDialog(ctx, accept, text)
}

// MoveForHuman goes back one page, or else loads the page again. The guard checks each page as it loads.
func (t *Tab) MoveForHuman(ctx context.Context, back bool) error {
	before, move := t.Document(), proto.PageReload{}.Call
	if back {
		entry, err := t.History(ctx, -1)
		if err != nil {
			return err
		}
		move = proto.PageNavigateToHistoryEntry{EntryID: entry.id}.Call
	}
	if err := move(t.Client(ctx)); err != nil {
		return err
	}
	return t.awaitWithin(ctx, loadGrace, func() bool {
		d := t.document
		return t.dialog != nil || d.Loaded && (d.Generation != before.Generation || d.URL != before.URL)
	})
}
