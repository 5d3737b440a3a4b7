package scripts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/script"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxCode        = 256 << 10
	maxValue       = 60_000 // characters, which leaves room for the log
	maxTimeout     = time.Minute
	defaultTimeout = 55 * time.Second // under the minute after which clients give up
)

const runDescription = `Run JavaScript that makes many calls, and get its return value. Code is: async (browser) => { … }
Await each method. A failure throws an Error with .code. A target is a ref (e12), a CSS selector, or getByRole("button", {name: "Save"}), getByText(…), getByLabel(…).
navigate(url), reload(), title(), url(), content(selector?) as Markdown, snapshot(find?) with refs,
click(target), type(target, text, {submit}), evaluate(expression or function, ...args) in the page,
screenshot(), screenshotPng(), prompt(provider, message) gives {text, …}, close(), connected(), debugLog(…),
send(method, params) and sendBrowser(…) for some CDP commands.
call(tool, args) reaches any other webpuppet_ tool; call("help") lists them.
No files, network or imports. The page and globalThis last between calls.`

var pageGlobalError = lazy.Regexp(`^ReferenceError: (document|window|location|navigator|localStorage|fetch|URL|URLSearchParams|atob|btoa) is not`)

type runArgs struct {
	Code           string   `json:"code"`
	TimeoutSeconds *float64 `json:"timeout_seconds,omitempty" jsonschema:"default 55, at most 60"`
	call.InSession
}

func (s *Set) runTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_run", Description: runDescription,
		// The script can do nothing itself. The guard checks each of its calls.
		Operation: policy.ControlSession, Browser: true, Destructive: true, OpenWorld: true,
		Example: `{"code": "async (browser) => [await browser.title(), await browser.content()]"}`,
	}, func(_ context.Context, c *call.Call, args runArgs) (_ runArgs, _ call.Subject, err error) {
		switch {
		case c.IsWithin("run"):
			err = fault.New(fault.InvalidArgument, "a script cannot run another")
		case strings.TrimSpace(args.Code) == "":
			err = fault.New(fault.InvalidArgument, "code must not be blank")
		case len(args.Code) > maxCode:
			err = fault.New(fault.TooLarge, "the script has %d bytes; the limit is 256 KB", len(args.Code))
		case args.TimeoutSeconds != nil && *args.TimeoutSeconds <= 0:
			err = fault.New(fault.InvalidArgument, "timeout_seconds must be more than zero")
		case args.TimeoutSeconds != nil && *args.TimeoutSeconds > maxTimeout.Seconds():
			err = fault.New(fault.TooLarge, "timeout_seconds is over the limit of 60 s")
		}
		return args, call.Subject{}, err
	}, s.run)
}

func (s *Set) run(ctx context.Context, c *call.Call, args runArgs) (*call.Result, error) {
	// In code mode a stateless client has no other tool to get a session from.
	session, isNew, err := c.Workspace.SessionOrNew(c.SessionID)
	if err != nil {
		return nil, err
	}
	// The run is not tied to the session, as a script that closes its own goes on to its end.
	spec := work.Spec{ID: guard.NewID("j"), Kind: work.Script, Workspace: c.Workspace, Scope: c.Scope}
	run, err := s.Work.Start(spec, func(ctx context.Context, run *work.Run, _ *guard.Scope) {
		defer c.Workspace.Retain(session.ID, run.ID)()
		defer session.KeepForSteps()()
		out, err := s.perform(ctx, c, session, args)
		if err != nil {
			out = new(call.Result).Fail(c.RedactFailure(err))
		}
		run.End(out)
	})
	if err != nil {
		return nil, err
	}
	if _, err := run.Wait(ctx, c.Waiter(wait.Forever, false)); errors.Is(context.Cause(ctx), work.ErrClientGone) {
		return nil, ctx.Err()
	} else if err != nil {
		run.Cancel()
	}
	s.Work.Forget(run)
	out := run.State().Result.(*call.Result)
	if isNew && (session.Page() == nil || session.Life().Err() != nil) {
		session.Close()
	} else if isNew {
		out.Data.(map[string]any)["session_id"] = session.ID
		out.Say("session_id: `%s`", session.ID)
	}
	return out, nil
}

func (s *Set) perform(ctx context.Context, c *call.Call, in *session.Session, args runArgs) (_ *call.Result, err error) {
	defer c.Recover("the script", &err)
	timeout := defaultTimeout
	if args.TimeoutSeconds != nil {
		timeout = time.Duration(*args.TimeoutSeconds * float64(time.Second))
	}
	late := fault.New(fault.TooLarge, "the script was ended after %s; the limit is 60 s", timeout).Try("do the work in several calls; the page stays as it is")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		c.Workspace.Requests.SleepBesideApprovals(ctx, timeout)
		cancel(late)
	}()

	h := newHost(ctx, c, in.ID)
	ending, err := s.execute(ctx, in, args.Code, h)
	h.close()
	return h.report(ending, err), nil
}

// report quotes all of the script's output, as a page may have written any of it.
func (h *host) report(ending script.Result, err error) *call.Result {
	out := new(call.Result).Flag(h.findings)
	if out.Image = h.picture; len(h.log) > 0 {
		out.Say("Log:").Quote(strings.Join(h.log, "\n"))
	}
	if err != nil {
		failure := h.call.RedactFailure(err)
		failure.Text += fmt.Sprintf(". It had made %d calls", h.made)
		return out.Fail(failure)
	}
	if ending.Thrown != nil {
		return h.reportThrow(out, *ending.Thrown)
	}
	value := h.withoutPictures(string(ending.Value))
	if size := utf8.RuneCountInString(value); size > maxValue {
		return out.Fail(fault.New(fault.TooLarge, "the script ran to its end, but its value has %d characters as JSON; the limit is 60,000", size).
			Try("keep it in a global, and return a part at a time"))
	}
	data := map[string]any{"result": json.RawMessage(value)}
	var text string
	if json.Unmarshal([]byte(value), &text) == nil && strings.Contains(text, "\n") {
		return out.Quote(text).With(data)
	}
	return out.QuoteJSON(json.RawMessage(value)).With(data)
}

// reportThrow takes a call's failure from our own record, so that a script cannot make one up.
func (h *host) reportThrow(out *call.Result, thrown script.Exception) *call.Result {
	where := "the script"
	if thrown.Line > 0 {
		where = fmt.Sprintf("line %d of the script", thrown.Line)
	}
	failed, ok := h.failures[thrown.Call]
	if !ok {
		failure := fault.New(fault.ScriptError, "%s threw", where).Quoting(thrown.Message)
		if pageGlobalError().MatchString(thrown.Message) {
			failure = failure.Try("a script does not run in the page; use that inside browser.evaluate(() => …)")
		}
		return out.Fail(h.call.RedactFailure(failure))
	}
	if failure := failed.Failure(); failure != nil {
		failure.Text = fmt.Sprintf("%s called %.60s, which failed: %s", where, failed.tool, failure.Text)
		return out.Fail(failure)
	}
	data := map[string]any{}
	_ = json.Unmarshal(failed.Data, &data)
	out.Outcome.Result = failed.Outcome
	out.Say("**%s**: %s stopped at a call of %.60s, and does not go on by itself. That call said:", failed.Outcome, where, failed.tool)
	return out.Relay(failed.Reply).With(data)
}
