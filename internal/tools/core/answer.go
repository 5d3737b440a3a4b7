package core

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/runs"
	"github.com/webpuppet/webpuppet/internal/visit"
)

func (s Set) deliver(ctx context.Context, c *call.Call, result runs.Result, cursor string) (*call.Result, error) {
	out := &call.Result{Failed: result.Status == runs.Failed}
	out.Outcome = gate.Outcome{Result: string(result.Status), Provider: result.Provider, Answer: result.Text, Detail: map[string]string{"run": result.RunID}}
	if result.Error != nil {
		out.Outcome.Result = string(result.Error.Code)
	}
	if err := pageAnswer(c, &result, cursor, call.PageChars); err != nil {
		return nil, err
	}
	describeRun(out, result)
	return out.With(result), s.Runs.Collected(ctx, result)
}

// pageAnswer cuts a result down to one page. Documents that do not fit beside the answer follow it
// in the paged text.
func pageAnswer(c *call.Call, r *runs.Result, cursor string, chars int) (err error) {
	whole := r.Text
	for _, a := range r.Artifacts {
		if a.Text != "" {
			whole += "\n\n" + a.Markdown()
		}
	}
	if cursor == "" && (c.Client.Whole || utf8.RuneCountInString(whole) <= chars) {
		return nil
	}
	r.Artifacts = slices.Clone(r.Artifacts)
	for i := range r.Artifacts {
		r.Artifacts[i].Text = ""
	}
	r.Text, r.NextCursor, err = c.Page(whole, cursor, chars)
	return err
}

func describeRun(out *call.Result, r runs.Result) {
	out.Flag(r.Screening.Findings)
	switch r.Status {
	case runs.Complete:
		out.Say("Answer from %s:", r.Provider)
	case runs.Running:
		out.Say("%s is still running (%s). webpuppet_result with run_id `%s` waits for the answer.", r.Provider, r.Progress, r.RunID)
	case runs.NeedsHuman:
		visit.DescribeHold(out, r.Intervention)
		out.Say("webpuppet_result with run_id `%s` waits for the answer.", r.RunID)
	case runs.Cancelled:
		out.Say("The run on %s was cancelled.", r.Provider)
	case runs.Failed:
		out.Explain(r.Error)
	}
	if r.Partial {
		out.Say("**Partial** text, which is not the whole answer:")
	}
	out.Quote(r.Text)
	if r.NextCursor != "" {
		out.Say("The answer goes on: webpuppet_result with run_id `%s` and cursor `%s` gives the next part.", r.RunID, r.NextCursor)
	}
	for _, a := range r.Artifacts {
		if a.Text == "" {
			out.Say("A document stands beside the answer, at the conversation's address:").Quote(a.Title)
		} else {
			out.Say("A document stands beside the answer:").Quote(a.Markdown())
		}
	}
	var sources []string
	for _, citation := range r.Citations {
		if citation.URL == "" || !strings.Contains(r.Text, citation.URL) {
			sources = append(sources, strings.TrimSpace(fmt.Sprintf("- %s %s", citation.Title, citation.URL)))
		}
	}
	if len(sources) > 0 {
		out.Say("Sources:").Quote(strings.Join(sources, "\n"))
	}
	if len(r.Drift) > 0 {
		out.Say("Drift: the site has changed. The manifest's selectors missed for %s, so the page's structure was used as a fallback. "+
			"`webpuppet-mcp doctor %s` shows what matches now.", strings.Join(r.Drift, ", "), r.Provider)
	}
	for _, note := range r.Notes {
		out.Say("Note: %s", note)
	}
	visit.DescribeBlocked(out, r.BlockedHosts)
	if r.Conversation != "" {
		out.Say("conversation_url: %s", r.Conversation)
	}
}
