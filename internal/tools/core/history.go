package core

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/policy"
)

const defaultListed, maxListed = 20, 200

type historyArgs struct {
	Query    string `json:"query,omitempty" jsonschema:"words in the prompt or answer"`
	Provider string `json:"provider,omitempty"`
	Limit    int    `json:"limit,omitempty" jsonschema:"default 20"`
	call.OfRun
	ConversationURL string `json:"conversation_url,omitempty"`

	request prompt.Request
	stored  store.Run
}

type listedRun struct {
	RunID        string    `json:"run_id"`
	Time         time.Time `json:"time"`
	Provider     string    `json:"provider"`
	Status       string    `json:"status"`
	Prompt       string    `json:"prompt"`
	Answer       string    `json:"answer"`
	Conversation string    `json:"conversation_url"`
}

func (s Set) historyTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name:        "webpuppet_history",
		Description: "List or search earlier prompts. With run_id, read that conversation as stored; with conversation_url, all of it from the site.",
		Operation:   policy.ReadResponse, ReadOnly: true, OpenWorld: true, Example: `{"query": "monad"}`,
	}, s.planHistory, s.history)
}

func (s Set) planHistory(ctx context.Context, c *call.Call, args historyArgs) (p historyArgs, subject call.Subject, err error) {
	p, p.request = args, s.newRequest(c)
	switch reads := args.RunID + args.ConversationURL; {
	case reads != "" && (args.Query+args.Provider != "" || args.RunID != "" && args.ConversationURL != ""):
		err = fault.New(fault.InvalidArgument, "give run_id alone, conversation_url alone, or else query and provider")
	case args.Limit < 0 || args.Limit > maxListed:
		err = fault.New(fault.InvalidArgument, "limit must be from 1 to %d", maxListed)
	case args.RunID != "":
		p.stored, err = s.Prompts.Find(ctx, c.Workspace, args.RunID)
		subject = call.Subject{URL: p.stored.Conversation, Provider: p.stored.Provider}
	case args.ConversationURL != "":
		p.request.Reading = prompt.AllTurns
		subject, err = s.planReading(ctx, c, &p.request, args.ConversationURL)
	}
	return p, subject, err
}

func (s Set) history(ctx context.Context, c *call.Call, p historyArgs) (*call.Result, error) {
	switch site := p.request.Site; {
	case p.RunID != "":
		rows, err := s.Prompts.Conversation(ctx, c.Workspace, p.stored)
		if err != nil {
			return nil, err
		}
		if err := s.noteAnswer(c, prompt.Result{Provider: p.stored.Provider, Conversation: p.stored.Conversation}); err != nil {
			return nil, err
		}
		turns, err := prompt.TurnsOf(rows)
		out := call.Say("What was asked of %s from here. Turns that were made on the site itself are not stored.", p.stored.Provider)
		describeTurns(out, turns)
		return out.With(map[string]any{"provider": p.stored.Provider, "conversation_url": p.stored.Conversation, "turns": turns}), err
	case p.ConversationURL == "":
		return s.listRuns(ctx, c, p)
	case site.ID == "":
		return nil, errNoProvider
	case len(site.Selectors.UserTurn) == 0 || len(site.Selectors.Turn) == 0:
		return nil, fault.New(fault.InvalidArgument, "the speakers on %s cannot be told apart, as its manifest lacks user_turn or turn", site.Name).Try("read it from the store, by a run's id")
	}
	if err := s.checkConversation(ctx, p.request.Site, p.request.Conversation); err != nil {
		return nil, err
	}
	return s.readSite(ctx, c, p.request)
}

func (s Set) listRuns(ctx context.Context, c *call.Call, p historyArgs) (*call.Result, error) {
	site, _ := s.Site(p.Provider) // one that is no longer set up may have runs
	provider, words := cmp.Or(site.ID, strings.ToLower(p.Provider)), strings.Fields(strings.ToLower(p.Query))
	runs, more := []listedRun{}, false
	// The human has approved the list if the policy asks about every answer, but not if it asks about one site's.
	asked := c.Evaluate(ctx, policy.Request{Operation: policy.ReadResponse}).Ask
	for row, err := range s.Prompts.Visible(ctx, c.Workspace) {
		if err != nil {
			return nil, err
		}
		if provider != "" && row.Provider != provider || !row.Has(words) {
			continue
		}
		if d := c.Evaluate(ctx, policy.Request{Operation: policy.ReadResponse, URL: row.Conversation, Provider: row.Provider}); !d.Allowed && (!d.Ask || !asked) {
			continue
		}
		if more = len(runs) == cmp.Or(p.Limit, defaultListed); more {
			break
		}
		if err := s.noteAnswer(c, prompt.Result{Provider: row.Provider, Conversation: row.Conversation}); err != nil {
			return nil, err
		}
		result, _ := prompt.ResultOf(row)
		run := listedRun{row.ID, row.Created.Truncate(time.Second), row.Provider, row.Status, prompt.Opening(row.Prompt), prompt.Opening(result.Text), row.Conversation}
		runs = append(runs, run)
	}
	out := call.Say("Runs found: %d, newest first, each with the start of its prompt and of its answer.", len(runs))
	for _, run := range runs {
		out.Say("`%s` %s, %s, %s %s", run.RunID, run.Time.Format(time.DateTime), run.Provider, run.Status, run.Conversation).Quote(run.Prompt).AlsoInData().Quote(run.Answer).AlsoInData()
	}
	if more {
		out.Say("There are more; narrow the query, or raise limit.")
	}
	return out.With(map[string]any{"runs": runs, "more": more}), nil
}

// describeTurns quotes each turn by itself, so that no text can pose as another speaker's.
func describeTurns(out *call.Result, turns []prompt.Turn) {
	for _, turn := range turns {
		out.Say("%s", turn.Heading()).Quote(turn.Markdown()).AlsoInData()
	}
}
