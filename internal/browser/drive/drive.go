// Package drive sees and acts on any web page for an agent: snapshots, locators, and actions that
// are judged at the element.
package drive

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/policy"
)

//go:embed js/*.js
var files embed.FS

var scripts = page.NewScripts(files)

const (
	pollInterval = 25 * time.Millisecond
	maxDepth     = 8 // of frames in frames
)

// Driver is one call's hold on a page. The caller must have had that page admitted for reading.
type Driver struct {
	page  *page.Page
	scope *gate.Scope
	refs  *atomic.Int64
	top   *frame

	readable map[string]bool   // by a frame's address
	sought   map[string]Sought // by target; see Note
	watch    *watch            // set once an action has begun
	// maySubmit says that the guard has allowed this call to submit a form.
	maySubmit bool
}

// New returns a driver. refs counts the refs that the page's session has given out.
func New(p *page.Page, scope *gate.Scope, refs *atomic.Int64) *Driver {
	d := &Driver{page: p, scope: scope, refs: refs, readable: map[string]bool{p.Document().URL: true}}
	d.top = &frame{Page: p, address: p.Document().URL}
	return d
}

// frame is one document of the page.
type frame struct {
	*page.Page
	parent *frame
	iframe page.Handle // in the parent
	depth  int
	// searched is when closed roots were last looked for.
	searched time.Time
	// address is what the guard judges. A frame that has none of its own has its parent's.
	address string
}

// errClosedFrame says that the policy would not open a frame's page, so nothing is read from it.
var errClosedFrame = errors.New("the policy does not allow this frame")

// scripted is one call of a script, whose result is decoded into out unless that is nil.
type scripted struct {
	function string
	out      any
	args     []any
}

func script(function string, out any, args ...any) scripted {
	return scripted{function, out, append([]any{}, args...)}
}

func (d *Driver) run(ctx context.Context, f *frame, function string, out any, args ...any) error {
	return d.runAll(ctx, f, script(function, out, args...))
}

// runAll calls scripts in a frame, in one exchange, so the page does not run between them. What they
// return is dropped unless the address at which they ran may be read.
func (d *Driver) runAll(ctx context.Context, f *frame, all ...scripted) error {
	var calls [][]any
	for _, s := range all {
		calls = append(calls, []any{s.function, s.args})
	}
	var reply struct {
		Values  []json.RawMessage
		LastRef int64
		Address string
	}
	err := f.Run(ctx, scripts, "withRefs", &reply, d.refs.Load(), calls)
	if err != nil {
		return err
	}
	if reply.LastRef > d.refs.Load() {
		d.refs.Store(reply.LastRef)
	}
	if f.address = reply.Address; f.parent != nil && !strings.HasPrefix(reply.Address, "http") && !strings.HasPrefix(reply.Address, "chrome") {
		f.address = f.parent.address
	}
	err = d.admitReading(ctx, f)
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i].out != nil {
			err = json.Unmarshal(reply.Values[i], all[i].out)
		}
	}
	return err
}

func (d *Driver) admitReading(ctx context.Context, f *frame) error {
	if d.readable[f.address] {
		return nil
	}
	if f.parent != nil {
		for _, operation := range []policy.Operation{policy.Navigate, policy.ReadContent} {
			if verdict := d.scope.Consider(ctx, policy.Request{Operation: operation, URL: f.address}); !verdict.Allowed && !verdict.Ask {
				return errClosedFrame
			}
		}
	}
	err := d.page.AdmitAt(ctx, d.scope, policy.ReadContent, f.address)
	d.readable[f.address] = err == nil
	return err
}

// look is run for a script that only reads, after closed shadow roots have been revealed to it.
func (d *Driver) look(ctx context.Context, f *frame, function string, out any, args ...any) error {
	return d.lookAll(ctx, f, false, script(function, out, args...))
}

// lookAll skips its first search for closed roots if the caller has only just made one.
func (d *Driver) lookAll(ctx context.Context, f *frame, searched bool, all ...scripted) (err error) {
	for attempt := range 20 {
		if err = nil; attempt > 0 || !searched {
			err = f.RevealClosedRoots(ctx, scripts)
			f.searched = time.Now()
		}
		if err == nil {
			err = d.runAll(ctx, f, all...)
		}
		if !errors.Is(err, page.ErrNavigated) {
			return err
		}
		if err := page.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
	return err
}

func (d *Driver) enter(ctx context.Context, parent *frame, iframe page.Handle) (*frame, error) {
	if parent.depth >= maxDepth {
		return nil, page.ErrNavigated
	}
	inner, err := parent.Frame(ctx, scripts, iframe)
	return &frame{Page: inner, parent: parent, iframe: iframe, depth: parent.depth + 1}, err
}

// unreadable reports whether an error only says that one frame cannot be read.
func unreadable(err error) bool {
	return errors.Is(err, errClosedFrame) || errors.Is(err, page.ErrNavigated)
}

// Line is part of a snapshot. What a page wrote stands between NULs in it.
type Line = string

// plain is a line as it reads.
func plain(line Line) string { return strings.ReplaceAll(line, "\x00", "") }
