package script

import (
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

//go:embed js/browser.js
var prelude string

const (
	maxStack     = 5000
	maxWaiting   = 1000 // applies to calls and to timers separately
	maxArguments = 16 << 20
)

// engine is the event loop of one goja runtime, whose globals persist between scripts.
type engine struct {
	vm            *goja.Runtime
	run, describe goja.Callable
	in            chan toEngine
	out           *json.Encoder

	lastCall  int
	calls     map[int]func(any) error
	timers    []*timer // soonest first
	unhandled map[*goja.Promise]bool
}

type timer struct {
	due  time.Time
	fire func(any) error
}

// Serve makes this process an engine. It exits when in ends, even in the middle of a script.
func Serve(in io.Reader, out io.Writer) error {
	// A terminal or a service manager signals the server's children too, while calls are still in their grace period.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	debug.SetMemoryLimit(maxMemory / 2)
	debug.SetMaxStack(maxMemory / 4)
	e, err := newEngine(out)
	if err != nil {
		return err
	}
	go func() {
		for decoder := json.NewDecoder(in); ; {
			var next toEngine
			if decoder.Decode(&next) != nil {
				os.Exit(0)
			}
			e.in <- next
		}
	}()
	for next := range e.in {
		if next.Call == 0 {
			result := e.execute(next.Code)
			_ = e.out.Encode(fromEngine{End: &result}) // if the server has exited, the input ends too
		}
	}
	return nil
}

func newEngine(out io.Writer) (*engine, error) {
	e := &engine{vm: goja.New(), in: make(chan toEngine, maxWaiting+1), out: json.NewEncoder(out)}
	e.vm.SetParserOptions(parser.WithDisableSourceMaps) // a source map comment could otherwise read a file
	e.vm.SetMaxCallStackSize(maxStack)
	e.vm.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		if e.unhandled[p] = true; operation == goja.PromiseRejectionHandle {
			delete(e.unhandled, p)
		}
	})
	_, source, _ := strings.Cut(prelude, "export ")
	value, err := e.vm.RunScript("browser", "'use strict';("+source+")")
	if err != nil {
		return nil, err
	}
	prepare, _ := goja.AssertFunction(value)
	log := func(line string) { _ = e.out.Encode(fromEngine{Log: &line}) }
	if value, err = prepare(nil, e.vm.ToValue(map[string]any{"call": e.call, "log": log, "sleep": e.sleep})); err != nil {
		return nil, err
	}
	e.run, _ = goja.AssertFunction(value.ToObject(e.vm).Get("run"))
	e.describe, _ = goja.AssertFunction(value.ToObject(e.vm).Get("describe"))
	return e, nil
}

func (e *engine) call(tool, arguments string) *goja.Promise {
	switch {
	case len(e.calls) >= maxWaiting:
		panic(e.vm.NewTypeError("%d calls are waiting, which is the limit; await some first", maxWaiting))
	case len(tool)+len(arguments) > maxArguments:
		panic(e.vm.NewTypeError("a call's arguments may have at most 16 MB"))
	}
	promise, resolve, _ := e.vm.NewPromise()
	e.lastCall++
	e.calls[e.lastCall] = resolve
	_ = e.out.Encode(fromEngine{Call: e.lastCall, Tool: tool, Arguments: json.RawMessage(arguments)})
	return promise
}

func (e *engine) sleep(ms float64) (*goja.Promise, func()) {
	if len(e.timers) >= maxWaiting {
		panic(e.vm.NewTypeError("%d timers are waiting, which is the limit", maxWaiting))
	}
	promise, resolve, _ := e.vm.NewPromise()
	t := &timer{time.Now().Add(time.Duration(min(ms, 1e9) * float64(time.Millisecond))), resolve}
	e.timers = append(e.timers, t)
	slices.SortStableFunc(e.timers, func(a, b *timer) int { return a.due.Compare(b.due) })
	return promise, func() { e.timers = slices.DeleteFunc(e.timers, func(other *timer) bool { return other == t }) }
}

// execute runs a script. It also waits for calls that the script did not await, and fails if one of those does.
func (e *engine) execute(code string) Result {
	e.calls, e.timers, e.unhandled = map[int]func(any) error{}, nil, map[*goja.Promise]bool{}
	script, err := e.compile(strings.TrimPrefix(code, "\ufeff"))
	if err != nil {
		return e.thrown(err)
	}
	started, err := e.run(nil, script)
	if err != nil {
		return e.thrown(err)
	}
	result := started.Export().(*goja.Promise)
	for err == nil && result.State() != goja.PromiseStateRejected && (result.State() == goja.PromiseStatePending || len(e.calls) > 0) {
		err = e.tick()
	}
	switch {
	case err != nil:
		return e.thrown(err)
	case result.State() == goja.PromiseStateRejected:
		return e.rejected(result.Result())
	}
	for promise := range maps.Keys(e.unhandled) {
		return e.rejected(promise.Result())
	}
	return Result{Value: json.RawMessage(result.Result().String())}
}

// tick waits for the next reply or timer, and runs what waited for it.
func (e *engine) tick() error {
	var due <-chan time.Time
	if len(e.timers) > 0 {
		due = time.After(time.Until(e.timers[0].due))
	} else if len(e.calls) == 0 {
		return errors.New("the script waits for a promise that nothing can settle")
	}
	select {
	case <-due:
		first := e.timers[0]
		e.timers = e.timers[1:]
		return first.fire(nil)
	case next := <-e.in:
		resolve := e.calls[next.Call]
		if delete(e.calls, next.Call); resolve == nil { // the reply is for an earlier script
			return nil
		}
		return resolve(next.Reply)
	}
}

func (e *engine) thrown(err error) Result {
	if overflow := new(goja.StackOverflowError); errors.As(err, &overflow) {
		return Result{Thrown: &Exception{Message: "RangeError: the call stack is too deep"}}
	}
	if exception := new(goja.Exception); errors.As(err, &exception) {
		return e.rejected(exception.Value())
	}
	return Result{Thrown: &Exception{Message: err.Error()}}
}

func (e *engine) rejected(reason goja.Value) Result {
	thrown := &Exception{Message: "something that cannot be described"}
	if described, err := e.describe(nil, reason); err == nil {
		_ = json.Unmarshal([]byte(described.String()), thrown)
	}
	return Result{Thrown: thrown}
}
