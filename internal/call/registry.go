package call

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// Registry holds the tools. It is safe for concurrent use.
type Registry struct {
	// Before, unless nil, is called before each of a client's own calls. It returns what the result must also say.
	Before func(client string, tool Tool) (notice string)
	// Queue, unless nil, takes over a client's call that has to wait longer for its turn at the browser.
	Queue func(ctx context.Context, c *Call, waitsFor string, run Runner) (*Result, error)

	// Detach, unless nil, takes over a client's call that waits for an approval, and returns what to say meanwhile.
	Detach func(ctx context.Context, c *Call, p *Pending, first *human.Request) (*Result, error)

	guard  *guard.Guard
	screen *screening.Screen
	tools  []Tool
	// warmUp compiles the screening rules and the policy's word lists while the first browser starts.
	warmUp    func()
	overflows overflowStore
}

// NewRegistry returns a registry of the given tools.
func NewRegistry(g *guard.Guard, screen *screening.Screen, tools ...Tool) *Registry {
	warmUp := func() {
		screen.Text("A page")
		g.Policy().Decide(context.Background(), policy.Request{Operation: policy.Click, Element: policy.Element{Role: "button", Name: "OK", Context: "A page"}})
	}
	return &Registry{guard: g, screen: screen, tools: tools, warmUp: sync.OnceFunc(func() { go warmUp() })}
}

// All returns the tools in the order in which they are listed to clients.
func (r *Registry) All() []Tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t Tool) bool { return t.unlisted })
}

// Reachable returns the unlisted tools too.
func (r *Registry) Reachable() []Tool { return slices.Clone(r.tools) }

// Find returns a tool by its full name.
func (r *Registry) Find(name string) (Tool, bool) {
	if i := slices.IndexFunc(r.tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return r.tools[i], true
	}
	return Tool{}, false
}

// Call runs a tool. Every failure, a panic too, is a Reply.
func (r *Registry) Call(ctx context.Context, client Client, name string, arguments json.RawMessage) Reply {
	reply := r.call(ctx, client, lineage{calls: new(atomic.Int64), detached: new(atomic.Bool)}, name, arguments)
	reply.Invitations = invitationsTo(reply.Waits)
	return r.fitFor(client, reply)
}

// Refuse is the reply to a call that could not be brought to any registry.
func (r *Registry) Refuse(client Client, err error) Reply {
	reply, outcome := new(Result).Fail(fault.From(err)).toReply(r.screen, secrets.Redact, false)
	reply.Outcome = outcome.Result
	return r.fitFor(client, reply)
}

func (r *Registry) fitFor(client Client, reply Reply) Reply {
	if client.Whole {
		return reply
	}
	return r.overflows.fit(reply)
}

func (r *Registry) call(ctx context.Context, client Client, from lineage, name string, arguments json.RawMessage) Reply {
	started := time.Now()
	var (
		tool Tool
		b    binding
		err  error = fault.New(fault.NotFound, "there is no tool %.80q", name)
	)
	if found, ok := r.Find(name); ok {
		tool = found
		b, err = tool.bind(arguments)
	}
	err = cmp.Or(from.checkLimits(), err)
	notice, outermost := "", len(from.tools) == 0
	if outermost && r.Before != nil {
		notice = r.Before(client.Name, tool)
	}
	w, release := client.Workspaces.Enter(b.session, b.runID)
	defer release()
	caller := guard.Caller{Client: cmp.Or(strings.TrimSuffix(w.Client, "#"), client.Name), Session: b.session, Parent: from.parent, MayOpen: client.MayOpen}
	c := &Call{Client: client, Workspace: w, registry: r, lineage: from}
	if caller.Ask = func(ctx context.Context, q guard.Question) (guard.Answer, error) { return c.ask(ctx, q) }; !w.Stateless() {
		caller.Standing = &w.Requests.Standing
	}
	caller.Memory = w.Memory
	caller.SignedIn = func(origin string, isProvider bool) bool { return w.MayBeSignedIn(b.session, origin, isProvider) }
	caller.App = func() guard.App { return w.AppOf(b.session) }
	if tool.Browser {
		caller.CheckPause = func(context.Context) error { return w.Requests.CheckPause(b.session) }
	}
	c.Scope = r.guard.Begin(fmt.Sprintf("%.80s", name), caller)
	c.Tool, c.Arguments, c.SessionID = strings.TrimPrefix(name, Prefix), arguments, b.session
	var result *Result
	switch {
	case err != nil:
		c.LogRefusal(tool.Operation, fault.From(err).Code)
	case outermost:
		w.SetName(caller.Client)
		result, err = r.runOwn(ctx, c, tool, b)
	default:
		result, err = admitAndRun(ctx, c, tool, b)
	}
	if err != nil {
		result = new(Result).Fail(c.RedactFailure(err))
	}
	if notice != "" {
		result.Say("Note: %s", notice)
	}
	reply, outcome := result.toReply(r.screen, c.HideNamed, !outermost)
	reply.Outcome, reply.Waits = outcome.Result, w.Requests.Pending("")
	c.End(outcome)
	slog.Debug("call", "tool", name, "id", c.ID, "outcome", outcome.Result, "took", time.Since(started))
	return reply
}

// runOwn runs a client's own call, which becomes a run if it has to wait for the browser or for an approval.
func (r *Registry) runOwn(ctx context.Context, c *Call, tool Tool, b binding) (*Result, error) {
	in := b.session
	if tool.AtPage {
		in = cmp.Or(in, session.DefaultSession)
	}
	c.pending, c.ask = newPending(c.ID), c.asker(in)
	return r.runOrDetach(ctx, c, func(ctx context.Context) (*Result, error) {
		result, err := admitAndRun(ctx, c, tool, b)
		if busy := fault.From(err); r.Queue != nil && busy != nil && busy.Rule == browser.TurnRule {
			return r.Queue(ctx, c, busy.Text, b.runAdmitted)
		}
		return result, err
	})
}

func admitAndRun(ctx context.Context, c *Call, tool Tool, b binding) (result *Result, err error) {
	defer c.Recover(tool.Name, &err)
	err = c.CheckPause(ctx)
	var subject Subject
	if err == nil {
		subject, err = b.subject(ctx, c)
	}
	if err != nil {
		c.LogRefusal(tool.Operation, fault.From(err).Code)
		return nil, err
	}
	c.request = policy.Request{Operation: cmp.Or(subject.Operation, tool.Operation), URL: subject.URL, Provider: subject.Provider, App: subject.App}
	if tool.AtPage && subject.URL == "" {
		c.admission, err = c.AdmitOrPostpone(ctx, c.request)
	} else {
		c.admission, err = c.AdmitOutgoing(ctx, c.request, subject.Prompt)
	}
	if err != nil {
		return nil, err
	}
	if *cmp.Or(subject.Opens, &tool.Browser) {
		c.Workspace.Requests.StartWork(cmp.Or(b.session, session.DefaultSession))
		c.registry.warmUp()
	}
	return b.runAdmitted(ctx, c)
}

// Runner runs the tool of a call that has been admitted.
type Runner func(context.Context, *Call) (*Result, error)

func (b binding) runAdmitted(ctx context.Context, c *Call) (*Result, error) {
	result, err := b.run(ctx, c)
	// A tool that never reached a page returns no result until its postponed approval has been given.
	if err == nil && result.Outcome.Result == "" && !result.Failed && !c.HasAdmitted(c.request.Operation) {
		_, err = c.Admission(ctx)
	}
	return result, err
}
