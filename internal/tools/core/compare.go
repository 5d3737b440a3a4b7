package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxCompared = 16
	// overheadPerResult is roughly the size, in bytes, of our own text around one answer.
	overheadPerResult = 1200
)

type compareArgs struct {
	Providers   []string          `json:"providers"`
	Message     string            `json:"message"`
	Context     string            `json:"context,omitempty" jsonschema:"sent before the message"`
	Files       []string          `json:"files,omitempty" jsonschema:"as in webpuppet_prompt"`
	Models      map[string]string `json:"models,omitempty" jsonschema:"by provider"`
	Efforts     map[string]string `json:"efforts,omitempty" jsonschema:"by provider"`
	WaitSeconds *float64          `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	call.InSession
}

type comparePlan struct {
	requests []prompt.Request
	paths    []string
	timeout  time.Duration
}

func (s Set) compareTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name:        "webpuppet_compare",
		Description: "Send one message to several providers at once, each in a new conversation. Gives one prompt result for each.",
		Operation:   policy.SendPrompt, Browser: true, AtPage: true, OpenWorld: true,
		Example: `{"providers": ["claude", "gemini"], "message": "What is a monad?"}`,
	}, s.planCompare, s.compare)
}

func (s Set) planCompare(_ context.Context, c *call.Call, args compareArgs) (p comparePlan, subject call.Subject, err error) {
	if len(args.Providers) == 0 || len(args.Providers) > maxCompared {
		return p, subject, fault.New(fault.InvalidArgument, "providers must name from 1 to %d providers", maxCompared)
	}
	if subject.Prompt, err = promptText(promptArgs{Message: args.Message, Context: args.Context}); err != nil {
		return p, subject, err
	}
	for _, name := range args.Providers {
		site, err := s.Site(name)
		if err != nil {
			return p, subject, err
		}
		if !slices.ContainsFunc(p.requests, func(r prompt.Request) bool { return r.Site.ID == site.ID }) {
			req := s.newRequest(c)
			req.Site, req.Prompt = site, subject.Prompt
			p.requests = append(p.requests, req)
		}
	}
	err = cmp.Or(s.assign(p.requests, "models", args.Models, func(r *prompt.Request) *string { return &r.Model }),
		s.assign(p.requests, "efforts", args.Efforts, func(r *prompt.Request) *string { return &r.Settings.Effort }))
	if p.paths = args.Files; err != nil {
		return p, subject, err
	}
	p.timeout, err = work.TimeoutOf(args.WaitSeconds)
	return p, subject, err
}

// assign gives each provider's request its own value.
func (s Set) assign(requests []prompt.Request, argument string, values map[string]string, field func(*prompt.Request) *string) error {
	for name, value := range values {
		site, _ := s.Site(name)
		at := slices.IndexFunc(requests, func(r prompt.Request) bool { return r.Site.ID == site.ID })
		if at < 0 {
			return fault.New(fault.InvalidArgument, "%s names %.40q, which is not among the providers; nothing was sent", argument, name)
		}
		*field(&requests[at]) = strings.TrimSpace(value)
	}
	return nil
}

func (s Set) compare(ctx context.Context, c *call.Call, p comparePlan) (*call.Result, error) {
	results := make([]prompt.Result, len(p.requests))
	var (
		all        sync.WaitGroup
		progressMu sync.Mutex
	)
	// All get the same bytes, in the same form.
	files := s.selecting(ctx, c, p.paths, slices.ContainsFunc(p.requests, func(r prompt.Request) bool { return takesNoFiles(r.Site) }))
	for i, req := range p.requests {
		var id string
		_, err := c.AdmitOutgoing(ctx, policy.Request{Operation: policy.SendPrompt, URL: startAddress(req.Site), Provider: req.Site.ID}, req.Prompt)
		if err = cmp.Or(err, checkSupported(req, len(p.paths) > 0)); err == nil {
			id, _, err = s.start(ctx, c, req, files)
		}
		all.Go(func() {
			if err == nil {
				results[i], err = s.Prompts.Wait(ctx, c.Workspace, id, work.Waiter{Timeout: p.timeout, Ask: c.Client.Ask, Progress: func(message string) {
					progressMu.Lock()
					defer progressMu.Unlock()
					c.Progress(req.Site.ID + ": " + message)
				}})
			}
			if err != nil {
				results[i] = prompt.NewResult(work.Failed, id, req.Site.ID)
				results[i].Error = c.RedactFailure(err)
			}
		})
	}
	all.Wait()

	out := &call.Result{Failed: true}
	for i := range results {
		if err := pageAnswer(&results[i], "", (c.Budget()+overheadPerResult)/len(results)-overheadPerResult, c.Client.Whole); err != nil {
			return nil, err
		}
		if err := s.noteAnswer(c, results[i]); err != nil {
			return nil, err
		}
		describeRun(out.Say("## %s", results[i].Provider), results[i])
		out.Failed = out.Failed && results[i].Status == work.Failed
	}
	// While one is unfinished the others stay uncollected, so that repeating the call sends nothing twice.
	if !slices.ContainsFunc(results, func(r prompt.Result) bool { return !r.Final() }) {
		for _, result := range results {
			s.collect(ctx, c, out, result)
		}
	}
	data := map[string]any{"results": results}
	if out.Failed {
		data["error"], out.Outcome.Result = results[0].Error, string(results[0].Error.Code)
	}
	return out.With(data), nil
}
