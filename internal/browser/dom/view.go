package dom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// PollInterval is the time between two readings of a page that is being waited for.
	PollInterval = 25 * time.Millisecond
	maxDepth     = 8 // of frames in frames
)

// View reads one page for one call. It is not safe for concurrent use.
type View struct {
	Page  *Page
	Scope *guard.Scope
	Top   *Frame

	reading   policy.Operation
	readable  map[string]bool  // by a frame's address
	queries   map[string]Query // by target; see RecordQueries
	challenge *challengeCheck  // see CheckWithNext
	ahead     []ranAhead
}

// View returns a view of a page that was admitted. Any other address that it reads needs ReadContent.
func (p *Page) View(admission guard.Admission) *View {
	v := p.ViewAs(admission.Scope(), policy.ReadContent)
	v.readable[admission.Request().URL] = admission.Verify() == nil
	return v
}

// ViewAs returns a view that asks the guard for the given operation at each address that it reads.
func (p *Page) ViewAs(scope *guard.Scope, reading policy.Operation) *View {
	v := &View{Page: p, Scope: scope, reading: reading, readable: map[string]bool{}}
	v.Restart()
	return v
}

// Restart forgets the frames, as after a navigation.
func (v *View) Restart() { v.Top = &Frame{Page: v.Page, Address: v.Page.Document().URL} }

// Frame is one document of the page.
type Frame struct {
	*Page
	Parent *Frame
	Iframe Handle // in the parent
	// Address is what the guard judges. A frame that has none of its own has its parent's.
	Address string
	// Searched is when the frame was last searched for closed shadow roots.
	Searched time.Time

	depth int
}

// SameAs reports whether two values are the same frame.
func (f *Frame) SameAs(other *Frame) bool {
	return f.depth == other.depth && f.Iframe == other.Iframe && (f.Parent == nil || f.Parent.SameAs(other.Parent))
}

// ErrClosedFrame says that the policy would not open a frame's page, so nothing is read from it.
var ErrClosedFrame = errors.New("the policy does not allow this frame")

// Unreadable reports whether an error only says that one frame cannot be read.
func Unreadable(err error) bool {
	return errors.Is(err, ErrClosedFrame) || errors.Is(err, ErrNavigated)
}

// ScriptCall is one call of a script.
type ScriptCall struct {
	function string
	out      any
	args     []any
}

// Script returns a call whose result is decoded into out, unless that is nil.
func Script(function string, out any, args ...any) ScriptCall {
	return ScriptCall{function, out, append([]any{}, args...)}
}

// Run calls one script in a frame.
func (v *View) Run(ctx context.Context, f *Frame, function string, out any, args ...any) error {
	return v.RunAll(ctx, f, Script(function, out, args...))
}

// RunAll calls scripts in a frame in one round trip, so the page does not run between them. Their results are dropped
// unless the policy allows reading the address at which they ran.
func (v *View) RunAll(ctx context.Context, f *Frame, all ...ScriptCall) error {
	values, err := v.exchange(ctx, f, all)
	if err != nil {
		return err
	}
	return decode(values, all)
}

func (v *View) exchange(ctx context.Context, f *Frame, all []ScriptCall) ([]json.RawMessage, error) {
	if v.Scope == nil {
		return nil, guard.Admission{}.Verify()
	} else if v.challenge.hasFailed() {
		return nil, errChallenged
	} else if values := v.takeAhead(f, all); values != nil {
		return values, nil
	}
	checks := v.challenge.isDue() && f == v.Top
	if checks {
		all = append(slices.Clip(all), signalsScript(v.challenge.site))
	}
	var calls [][]any
	for _, s := range all {
		calls = append(calls, []any{s.function, s.args})
	}
	var reply struct {
		Values  []json.RawMessage
		LastRef int64
		Address string
	}
	err := f.Run(ctx, "withRefs", &reply, v.Page.Refs.Load(), calls)
	if reply.LastRef > v.Page.Refs.Load() {
		v.Page.Refs.Store(reply.LastRef)
	}
	if err == nil && checks {
		err = v.judge(ctx, reply.Values[len(all)-1])
	}
	if err != nil {
		return nil, err
	}
	if f.Address = reply.Address; f.Parent != nil && !strings.HasPrefix(reply.Address, "http") && !strings.HasPrefix(reply.Address, "chrome") {
		f.Address = f.Parent.Address
	}
	return reply.Values, v.admitReading(ctx, f)
}

func decode(values []json.RawMessage, all []ScriptCall) (err error) {
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i].out != nil {
			err = json.Unmarshal(values[i], all[i].out)
		}
	}
	return err
}

// RunAfterInput is Run, without the address check, for a cleanup script whose result has nothing from a new address.
func (v *View) RunAfterInput(ctx context.Context, f *Frame, function string, out any) error {
	return f.Run(ctx, function, out)
}

func (v *View) admitReading(ctx context.Context, f *Frame) error {
	if v.readable[f.Address] {
		return nil
	}
	if f.Parent != nil {
		for _, operation := range []policy.Operation{policy.Navigate, v.reading} {
			if verdict := v.Scope.Evaluate(ctx, policy.Request{Operation: operation, URL: f.Address}); !verdict.Allowed && !verdict.Ask {
				return ErrClosedFrame
			}
		}
	}
	err := v.Page.RequireAt(ctx, v.Scope, v.reading, f.Address)
	v.readable[f.Address] = err == nil
	return err
}

// RefuseFrame returns the logged denial of a frame that the policy would not open.
func (v *View) RefuseFrame(ctx context.Context, f *Frame) error {
	if err := v.Page.RequireAt(ctx, v.Scope, v.reading, f.Address); err != nil {
		return err
	}
	return fault.New(fault.Denied, "%v", ErrClosedFrame)
}

// Observe is Run for a script that only reads, after closed shadow roots have been revealed to it.
func (v *View) Observe(ctx context.Context, f *Frame, function string, out any, args ...any) error {
	return v.observeAll(ctx, f, false, Script(function, out, args...))
}

// observeAll skips its first search for closed roots if the caller has only just made one.
func (v *View) observeAll(ctx context.Context, f *Frame, searched bool, all ...ScriptCall) error {
	return whileNavigating(ctx, func() error {
		if searched {
			searched = false
			return v.RunAll(ctx, f, all...)
		}
		// Few pages have closed roots, so the scripts do not wait for the search. They run again if it finds a new one.
		var (
			search    sync.WaitGroup
			found     bool
			searchErr error
		)
		search.Go(func() { found, searchErr = f.revealClosedRoots(ctx) })
		values, err := v.exchange(ctx, f, all)
		search.Wait()
		if f.Searched = time.Now(); err != nil || searchErr != nil {
			return cmp.Or(err, searchErr)
		} else if found {
			return v.RunAll(ctx, f, all...)
		}
		return decode(values, all)
	})
}

// RevealClosedRoots lets the scripts see into a frame's closed shadow roots.
func (v *View) RevealClosedRoots(ctx context.Context, f *Frame) error {
	defer func() { f.Searched = time.Now() }()
	_, err := f.revealClosedRoots(ctx)
	return err
}

// Enter returns the frame in an iframe element.
func (v *View) Enter(ctx context.Context, parent *Frame, iframe Handle) (*Frame, error) {
	if parent.depth >= maxDepth {
		return nil, ErrNavigated
	}
	inner, err := parent.enterFrame(ctx, iframe)
	return &Frame{Page: inner, Parent: parent, Iframe: iframe, depth: parent.depth + 1}, err
}

// RunOn calls a script on an element, or on its frame's document if it has no handle.
func (v *View) RunOn(ctx context.Context, on Element, function string, out any, args ...any) error {
	var value json.RawMessage
	if err := v.Observe(ctx, on.Frame, "onElement", &value, function, on.Handle, append([]any{}, args...)); err != nil {
		return err
	}
	if string(value) == "null" {
		return ErrNavigated
	}
	return json.Unmarshal(value, out)
}

// WalkFrames visits a target, or the page, and then each iframe that a visit returns. It counts
// the frames that could not be read.
func (v *View) WalkFrames(ctx context.Context, target Locator, visit func(Element) ([]Handle, error)) (unread int, err error) {
	var descend func(Element) error
	descend = func(on Element) error {
		iframes, err := visit(on)
		if err != nil {
			return err
		}
		for _, iframe := range iframes {
			inner, err := v.Enter(ctx, on.Frame, iframe)
			if err == nil {
				err = descend(Element{Frame: inner})
			}
			if Unreadable(err) {
				unread++
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	start := Element{Frame: v.Top}
	if !target.IsZero() {
		if start, err = v.Find(ctx, target); err != nil {
			return 0, err
		}
	}
	err = descend(start)
	return unread, err
}
