package pages

import (
	"context"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	defaultWait = 10 * time.Second
	maxWait     = 50 * time.Second // under the minute after which clients give up
)

type waitArgs struct {
	Text           string   `json:"text,omitempty"`
	TextGone       string   `json:"text_gone,omitempty"`
	Target         string   `json:"target,omitempty"`
	State          string   `json:"state,omitempty" jsonschema:"of the target: visible (default) or hidden"`
	URL            string   `json:"url,omitempty" jsonschema:"a part of the address"`
	TimeoutSeconds *float64 `json:"timeout_seconds,omitempty" jsonschema:"default 10"`
	call.InSession
}

type waitPlan struct {
	dom.Condition
	timeout time.Duration
}

func (s Set) waitForTool() call.Tool {
	return call.DefineAt(onPage(call.Spec{
		Name: "webpuppet_wait_for", Description: "Wait until text or a target shows or goes, or the address changes.",
		Operation: policy.ReadContent, ReadOnly: true, Example: `{"target": "body"}`,
	}), planWait, func(ctx context.Context, c *call.Call, p waitPlan) (*call.Result, error) {
		return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
			started := time.Now()
			lines, err := view.DOM().WaitFor(ctx, p.Condition, p.timeout)
			// A challenge may have appeared, whose page the agent may not read.
			if waiting, failed := s.CheckChallenge(ctx, c, view.Session, view.Page, view.Site); waiting != nil || failed != nil && err == nil {
				return waiting, failed
			} else if fault.Is(err, fault.Timeout) && p.Text != "" && isDrawn(ctx, view) {
				return nil, fault.From(err).Try("much of this page is a canvas, whose text only webpuppet_screenshot shows")
			} else if err != nil {
				return nil, err
			}
			s.RecordAction(c, view.Session, nil)
			out := call.Say("That holds, after %.1f s.", time.Since(started).Seconds()).QuotePieces(untrusted.Lines(lines))
			_ = pagetool.DescribeEvents(out, view.Page)
			return out, nil
		})
	})
}

// isDrawn reports whether much of a page is a canvas, as a terminal often is.
func isDrawn(ctx context.Context, view pagetool.View) bool {
	tree, err := view.DOM().Read(ctx, dom.ReadOptions{Budget: defaultChars})
	return err == nil && tree.Drawing
}

func planWait(_ context.Context, _ *call.Call, args waitArgs) (p waitPlan, subject call.Subject, err error) {
	state := strings.ToLower(args.State)
	p = waitPlan{dom.Condition{Text: strings.TrimSpace(args.Text), TextGone: strings.TrimSpace(args.TextGone), URL: args.URL}, defaultWait}
	if p.Target, err = dom.ParseTarget(args.Target); err != nil {
		return p, subject, err
	}
	if args.TimeoutSeconds != nil {
		p.timeout = time.Duration(min(*args.TimeoutSeconds, maxWait.Seconds()) * float64(time.Second))
	}
	if p.Hidden = state == "hidden"; p.Hidden && p.Target.IsZero() && p.TextGone == "" {
		p.Text, p.TextGone = "", p.Text
	}
	switch {
	case p.Text+p.TextGone+p.URL == "" && p.Target.IsZero():
		err = fault.New(fault.InvalidArgument, "give text, text_gone, target or url")
	case state != "" && state != "visible" && state != "hidden":
		err = fault.New(fault.InvalidArgument, "state must be visible or hidden, not %.40q", args.State)
	case p.timeout < 0:
		err = fault.New(fault.InvalidArgument, "timeout_seconds must not be negative")
	}
	return p, subject, err
}
