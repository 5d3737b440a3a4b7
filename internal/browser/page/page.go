// Package page reads and acts on what a tab shows. Its scripts observe from an isolated world,
// which the page cannot reach, and Go decides.
package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/policy"
)

// ErrNavigated says that the document was replaced under a script. Looking again is safe.
var ErrNavigated = fault.New(fault.NotActionable, "the page went to another address while it was being read").Try("call again")

// Page is a tab with its scripts.
type Page struct {
	*browser.Tab
	place
	// Interrupted is for whoever has the tab's turn: what an action that a dialog stopped had noted.
	Interrupted any

	mu        sync.Mutex
	installed map[*Scripts]installation
	latest    *Scripts // the set that was last installed
	popup     *Page
	frames    map[place]*Page
}

type installation struct {
	library, document proto.RuntimeRemoteObjectID
	world             proto.RuntimeExecutionContextID
	serial            int
}

// New wraps a tab.
func New(tab *browser.Tab) *Page {
	return &Page{Tab: tab, place: place{frame: tab.FrameID()}, installed: map[*Scripts]installation{}}
}

// Handle names one element for as long as it stays in the page. Zero names none.
type Handle int64

// Run calls an exported function of the scripts with arguments as data, and decodes its result
// into out unless that is nil.
func (p *Page) Run(ctx context.Context, scripts *Scripts, function string, out any, args ...any) error {
	const invoke = `async function (name, args) { return JSON.stringify(await this[name](...JSON.parse(args)) ?? null); }`
	result, err := p.call(ctx, scripts, invoke, function, args)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal([]byte(result.Value), out)
}

// Look is Run for a function that only reads, and so can be tried again on a page that is moving.
func (p *Page) Look(ctx context.Context, scripts *Scripts, function string, out any, args ...any) error {
	for attempt := 0; ; attempt++ {
		err := p.Run(ctx, scripts, function, out, args...)
		if !errors.Is(err, ErrNavigated) || attempt == 20 {
			return err
		}
		if err := Pause(ctx, 25*time.Millisecond); err != nil {
			return err
		}
	}
}

type remoteValue struct {
	Value    string
	ObjectID proto.RuntimeRemoteObjectID
}

func (p *Page) call(ctx context.Context, scripts *Scripts, invoke, function string, args []any) (remoteValue, error) {
	in, err := p.library(ctx, scripts)
	if err != nil {
		return remoteValue{}, err
	}
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return remoteValue{}, err
	}
	value, err := p.evaluate(ctx, "Runtime.callFunctionOn", map[string]any{
		"objectId": in.library, "functionDeclaration": invoke, "awaitPromise": true,
		"arguments": []map[string]string{{"value": function}, {"value": string(encoded)}},
	})
	if err != nil {
		err = fmt.Errorf("page script %s: %w", function, p.forgetIfNavigated(scripts, err))
	}
	return value, err
}

func (p *Page) forgetIfNavigated(scripts *Scripts, err error) error {
	if errors.Is(err, ErrNavigated) {
		p.mu.Lock()
		defer p.mu.Unlock()
		lost := p.installed[scripts]
		maps.DeleteFunc(p.installed, func(_ *Scripts, in installation) bool { return in == lost })
	}
	return err
}

func (p *Page) library(ctx context.Context, scripts *Scripts) (in installation, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	in, ok := p.installed[scripts]
	if ok && in.serial == p.Document().Serial {
		return in, nil
	}
	// Every set holds the base one, and what the last document needed this one is likely to need.
	wanted := scripts
	if scripts == baseScripts && p.latest != nil {
		wanted = p.latest
	}
	if in, ok = p.installed[wanted]; !ok || in.serial != p.Document().Serial {
		if in, err = p.install(ctx, wanted); err != nil {
			return in, err
		}
	}
	p.installed[scripts], p.installed[wanted], p.latest = in, in, wanted
	return in, nil
}

func (p *Page) install(ctx context.Context, scripts *Scripts) (in installation, err error) {
	in.serial = p.Document().Serial
	source, err := scripts.source()
	if err != nil {
		return in, err
	}
	world, err := proto.PageCreateIsolatedWorld{FrameID: p.frame, WorldName: "webpuppet"}.Call(p.client(ctx))
	if err != nil {
		return in, asNavigated(err)
	}
	in.world = world.ExecutionContextID
	for expression, into := range map[string]*proto.RuntimeRemoteObjectID{source: &in.library, "document": &in.document} {
		value, err := p.evaluate(ctx, "Runtime.evaluate", map[string]any{"expression": expression, "contextId": in.world})
		if *into = value.ObjectID; err != nil {
			return in, err
		}
	}
	// In a new process, the same context id may name the page's own world.
	if p.Document().Serial != in.serial {
		return in, ErrNavigated
	}
	return in, nil
}

func (p *Page) evaluate(ctx context.Context, method string, params map[string]any) (remoteValue, error) {
	reply, err := p.client(ctx).Call(ctx, "", method, params)
	if err != nil {
		return remoteValue{}, asNavigated(err)
	}
	var outcome struct {
		Result           remoteValue
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	if err := json.Unmarshal(reply, &outcome); err != nil {
		return remoteValue{}, err
	}
	if thrown := outcome.ExceptionDetails; thrown != nil {
		return remoteValue{}, errors.New(strings.ReplaceAll(thrown.Exception.Description, "\n   ", ""))
	}
	return outcome.Result, nil
}

// asNavigated: the browser has many ways to say that a script's document has gone, and no other
// reason to refuse these commands.
func asNavigated(err error) error {
	if refused := new(browser.ProtocolError); errors.As(err, &refused) {
		return ErrNavigated
	}
	return err
}

// Admit asks for an operation on the page at the address it has now, which redirects and the
// page's own scripts may have changed since it was opened.
func (p *Page) Admit(ctx context.Context, scope *gate.Scope, operation policy.Operation) error {
	return p.AdmitAt(ctx, scope, operation, p.Document().URL)
}

// AdmitAt asks for an operation on what was read from the page while it had that address.
func (p *Page) AdmitAt(ctx context.Context, scope *gate.Scope, operation policy.Operation, address string) error {
	if err := scope.Admit(ctx, policy.Request{Operation: operation, URL: address, Provider: p.Provider()}); err != nil {
		return err
	}
	return p.AdmitShown(ctx, scope, address)
}

// AdmitShown refuses a page whose own scripts have moved it to where the policy would not open it.
func (p *Page) AdmitShown(ctx context.Context, scope *gate.Scope, address string) error {
	open := policy.Request{Operation: policy.Navigate, URL: address, Provider: p.Provider()}
	if d := scope.Consider(ctx, open); d.Allowed || d.Ask && d.Reason == p.Document().Approved {
		return nil
	}
	return scope.Admit(ctx, open)
}

// Pause waits between two looks at a page.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
