// Package dom reads what a page shows, through its frames and closed shadow roots: visibility, roles, names, text and
// screenshots. Its scripts run in an isolated world, which the page cannot reach.
package dom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/pagescript"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

// ErrNavigated says that the document was replaced while a script ran. It is safe to read again.
var ErrNavigated = fault.New(fault.NotActionable, "the page went to another address while it was being read").Try("call again")

// Page is a tab with its scripts.
type Page struct {
	*tab.Tab
	frameKey
	// Refs is the highest ref so far. The pages of a session share it, so that no ref is used twice.
	Refs *atomic.Int64
	// Interrupted keeps the state of an action that a dialog stopped. Only the call that has the tab's turn may use it.
	Interrupted any
	drafts      drafts
	listing     atomic.Pointer[Listing]

	mu        sync.Mutex
	installed *installation // nil until the scripts are in the document
	popup     *Page
	frames    map[frameKey]*Page
}

type installation struct {
	bundle, document proto.RuntimeRemoteObjectID
	world            proto.RuntimeExecutionContextID
	generation       int
}

// New wraps a tab.
func New(t *tab.Tab) *Page {
	return &Page{Tab: t, frameKey: frameKey{frame: t.FrameID()}, Refs: new(atomic.Int64)}
}

// Handle names one element for as long as it stays in the page. Zero names none.
type Handle int64

// Run calls an exported function of the scripts with arguments as data, and decodes its result
// into out unless that is nil.
func (p *Page) Run(ctx context.Context, function string, out any, args ...any) error {
	return p.runIn(ctx, "this", function, out, args)
}

// Act is Run for a function of actions.js, which changes the page as input does. It is for package input alone.
func (p *Page) Act(ctx context.Context, admission guard.Admission, function string, out any, args ...any) error {
	if err := admission.Verify(); err != nil {
		return err
	}
	return p.runIn(ctx, "this.actions", function, out, args)
}

func (p *Page) runIn(ctx context.Context, namespace, function string, out any, args []any) error {
	invoke := `async function (name, args) { return JSON.stringify(await ` + namespace + `[name](...JSON.parse(args)) ?? null); }`
	result, err := p.call(ctx, invoke, function, args)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal([]byte(result.Value), out)
}

// Observe is Run for a function that only reads, and so can be retried while the page navigates.
func (p *Page) Observe(ctx context.Context, function string, out any, args ...any) error {
	return whileNavigating(ctx, func() error { return p.Run(ctx, function, out, args...) })
}

// whileNavigating tries read up to 20 times, for as long as it fails with ErrNavigated.
func whileNavigating(ctx context.Context, read func() error) (err error) {
	attempts := 0
	ended := wait.Until(ctx, PollInterval, func() (bool, error) {
		attempts, err = attempts+1, read()
		return attempts == 20 || !errors.Is(err, ErrNavigated), nil
	})
	return cmp.Or(ended, err)
}

type remoteValue struct {
	Value    string
	ObjectID proto.RuntimeRemoteObjectID
}

func (p *Page) call(ctx context.Context, invoke, function string, args []any) (remoteValue, error) {
	in, err := p.bundle(ctx)
	if err != nil {
		return remoteValue{}, err
	}
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return remoteValue{}, err
	}
	value, err := p.evaluate(ctx, "Runtime.callFunctionOn", map[string]any{
		"objectId": in.bundle, "functionDeclaration": invoke, "awaitPromise": true,
		"arguments": []map[string]string{{"value": function}, {"value": string(encoded)}},
	})
	if err != nil {
		err = fmt.Errorf("page script %s: %w", function, p.forgetIfNavigated(err))
	}
	return value, err
}

func (p *Page) forgetIfNavigated(err error) error {
	if errors.Is(err, ErrNavigated) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.installed = nil
	}
	return err
}

// bundle installs the scripts once in each document.
func (p *Page) bundle(ctx context.Context) (installation, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.installed == nil || p.installed.generation != p.Document().Generation {
		in, err := p.install(ctx)
		if err != nil {
			return in, err
		}
		p.installed = &in
	}
	return *p.installed, nil
}

func (p *Page) install(ctx context.Context) (in installation, err error) {
	in.generation = p.Document().Generation
	world, err := proto.PageCreateIsolatedWorld{FrameID: p.frame, WorldName: tab.World}.Call(p.client(ctx))
	if err != nil {
		return in, asNavigated(err)
	}
	in.world = world.ExecutionContextID
	for expression, into := range map[string]*proto.RuntimeRemoteObjectID{pagescript.Bundle: &in.bundle, "document": &in.document} {
		value, err := p.evaluate(ctx, "Runtime.evaluate", map[string]any{"expression": expression, "contextId": in.world})
		if *into = value.ObjectID; err != nil {
			return in, err
		}
	}
	// In a new process, the same context id may name the page's own world.
	if p.Document().Generation != in.generation {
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

// asNavigated turns a protocol error into ErrNavigated. The browser has many ways to say that a script's document has
// gone, and no other reason to refuse these commands.
func asNavigated(err error) error {
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) {
		return ErrNavigated
	}
	return err
}

// IgnoreInterruption drops the error of input that opened a dialog, navigated or closed its page, because that input did arrive.
func IgnoreInterruption(err error) error {
	if errors.Is(err, tab.ErrDialog) || errors.Is(err, ErrNavigated) || errors.Is(err, tab.ErrClosed) {
		return nil
	}
	return err
}

// Admit asks the guard for an operation at the page's current URL, which redirects and the page's own scripts may have
// changed since it was opened.
func (p *Page) Admit(ctx context.Context, scope *guard.Scope, operation policy.Operation) (guard.Admission, error) {
	address := p.Document().URL
	admission, err := scope.Admit(ctx, policy.Request{Operation: operation, URL: address, Provider: p.Provider()})
	if err == nil {
		err = p.AdmitShown(ctx, scope, address)
	}
	if err != nil {
		return guard.Admission{}, err
	}
	return admission, nil
}

// Require is Admit for an operation that must be allowed too, but needs no admission of its own.
func (p *Page) Require(ctx context.Context, scope *guard.Scope, operation policy.Operation) error {
	return p.RequireAt(ctx, scope, operation, p.Document().URL)
}

// RequireAt is Require for what was read from the page while it had that address.
func (p *Page) RequireAt(ctx context.Context, scope *guard.Scope, operation policy.Operation, address string) error {
	if d := p.Document(); strings.HasPrefix(address, "chrome-error:") {
		return cmp.Or[error](p.LoadError(), fault.New(fault.Network, "%s answered HTTP %d %s, with no page", weburl.HostPort(d.URL), d.Status, http.StatusText(d.Status)))
	}
	if err := scope.Require(ctx, policy.Request{Operation: operation, URL: address, Provider: p.Provider()}); err != nil {
		return err
	}
	return p.AdmitShown(ctx, scope, address)
}

// AdmitShown refuses a page whose own scripts have moved it to where the policy would not open it.
func (p *Page) AdmitShown(ctx context.Context, scope *guard.Scope, address string) error {
	open := policy.Request{Operation: policy.Navigate, URL: address, Provider: p.Provider()}
	if p.Document().Admission.Covers(open, scope.Evaluate(ctx, open)) {
		return nil
	}
	return scope.Require(ctx, open)
}
