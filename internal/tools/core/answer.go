package core

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

func (s Set) deliver(ctx context.Context, c *call.Call, result prompt.Result, cursor string) (*call.Result, error) {
	out := &call.Result{Failed: result.Status == work.Failed}
	out.Outcome = guard.Outcome{Result: string(result.Status), Provider: result.Provider, Answer: result.Text, Detail: map[string]string{"run": result.RunID}}
	if result.Error != nil {
		out.Outcome.Result = string(result.Error.Code)
	}
	if cursor == "" && !c.Client.Whole {
		out.Image = firstPicture(result.Artifacts)
	}
	if err := pageAnswer(&result, cursor, c.Budget(), c.Client.Whole); err != nil {
		return nil, err
	}
	if err := s.noteAnswer(c, result); err != nil {
		return nil, err
	}
	if cursor != "" || result.NextCursor != "" {
		out.Excerpt(result.Text)
	}
	describeRun(out, result)
	s.collect(ctx, c, out, result)
	return out.With(result), nil
}

// noteAnswer tells the guard what the client is shown, which may come from a run of an earlier connection.
func (s Set) noteAnswer(c *call.Call, result prompt.Result) error {
	site, _ := s.Site(result.Provider)
	page := cmp.Or(result.Conversation, startAddress(site))
	c.NoteLinks(page, result.Conversation)
	c.NoteLinks(page, result.Text)
	for _, citation := range result.Citations {
		c.NoteLinks(page, citation.URL)
	}
	return c.NoteRead(policy.ReadResponse, page)
}

func firstPicture(artifacts []prompt.Artifact) *call.Image {
	for _, a := range artifacts {
		if strings.HasPrefix(a.Type, "image/") {
			if data, mediaType := artifact.Preview(a.File, maxInlineImage); data != nil {
				return &call.Image{Data: data, MIMEType: mediaType, Beside: true}
			}
		}
	}
	return nil
}

// collect lets the same prompt start a new run, once the caller has this one's last result.
func (s Set) collect(ctx context.Context, c *call.Call, out *call.Result, result prompt.Result) {
	switch {
	case !result.Final() || result.RunID == "" || result.Transient && result.NextCursor != "":
	case c.Client.Acknowledges:
		out.Collects = append(out.Collects, result.RunID)
	case result.Transient:
		out.IfDelivered = append(out.IfDelivered, func() { s.Prompts.Collect(context.WithoutCancel(ctx), result) })
	default:
		out.IfLost = append(out.IfLost, s.Prompts.Collect(ctx, result))
	}
}

// pageAnswer cuts a result down to one part. Documents that do not fit beside the answer follow it in the paged
// text, and long lists of sources and artifacts come in a last part of their own.
func pageAnswer(r *prompt.Result, cursor string, room int, listsAllFiles bool) (err error) {
	if !listsAllFiles {
		r.FilesSent = r.FilesSent[:min(len(r.FilesSent), maxFilesListed)]
	}
	whole, named := r.Text, slices.Clone(r.Artifacts)
	for i, a := range r.Artifacts {
		if named[i].Text = ""; a.Text != "" {
			whole += "\n\n" + a.Markdown()
		}
	}
	encoded, err := json.Marshal([]any{r.Citations, named, r.Screening.Findings, r.Notes, r.BlockedHosts, r.Error, r.FilesSent})
	lists := 2 * len(encoded) // the message may repeat them
	if err != nil || cursor == "" && len(whole)+lists <= room && call.Size(whole)+lists <= room {
		return err
	}
	if r.Artifacts = named; lists <= room/2 {
		r.Text, r.NextCursor, err = call.Page(whole, cursor, room-lists)
		return err
	}
	if r.Text, r.NextCursor, err = call.Page(whole, cursor, room*3/4); r.Text != "" {
		r.NextCursor = cmp.Or(r.NextCursor, call.CursorAt(whole, len(whole)))
		r.Citations, r.Artifacts, r.Screening.Findings = r.Citations[:0], nil, call.AppendDistinct([]screening.Finding{}, r.Screening.Findings)
	}
	return err
}

func describeRun(out *call.Result, r prompt.Result) {
	out.Flag(r.Screening.Findings)
	switch r.Status {
	case work.Complete:
		if r.Account != nil || len(r.Turns) > 0 {
			out.Say("From %s:", r.Provider)
			break
		}
		out.Say("Answer from %s:", r.Provider)
	case work.Unconfirmed:
		if len(r.Turns) > 0 {
			out.Say("**unconfirmed**: this may not be all of the conversation (%s).", r.Progress)
			break
		}
		next := "The run has stopped watching; webpuppet_result with the conversation_url reads the page again."
		if r.Watching {
			next = fmt.Sprintf("The run goes on watching: webpuppet_result with run_id `%s` gives the latest.", r.RunID)
		}
		out.Say("**unconfirmed**: %s gave no proof that its answer has ended (%s), so this may not be all of it. Do not send the prompt again. %s", r.Provider, r.Progress, next)
	case work.Running:
		out.Say("%s is still running (%s). webpuppet_result with run_id `%s` waits for the answer.", r.Provider, r.Progress, r.RunID)
	case work.NeedsHuman:
		out.AwaitsHuman(r.Intervention)
		out.Say("webpuppet_result with run_id `%s` waits for the answer.", r.RunID)
	case work.Cancelled:
		out.Say("The run on %s was cancelled.", r.Provider)
	case work.Failed:
		out.Explain(r.Error)
	}
	if r.Partial {
		out.Say("**Partial** text, which is not the whole answer:")
	}
	out.Quote(r.Text)
	describeTurns(out, r.Turns)
	describeAccount(out, r.Account)
	if r.NextCursor != "" {
		out.Say("The answer goes on: webpuppet_result with run_id `%s` and cursor `%s` gives the next part.", r.RunID, r.NextCursor)
	}
	for _, a := range r.Artifacts {
		switch {
		case a.Kind != "":
			out.Say("The answer has a %s:", a.Kind).Quote(strings.TrimSpace(strings.TrimPrefix(a.Line(), a.Kind+": ") + "\n" + a.Text)).AlsoInData()
		case a.Text == "":
			out.Say("A document stands beside the answer, at the conversation's address:").Quote(a.Title)
		default:
			out.Say("A document stands beside the answer:").Quote(a.Markdown()).AlsoInData()
		}
	}
	var sources []string
	for _, citation := range r.Citations {
		if citation.URL == "" || !strings.Contains(r.Text, citation.URL) {
			sources = append(sources, strings.TrimSpace(fmt.Sprintf("- %s %s", citation.Title, citation.URL)))
		}
	}
	if len(sources) > 0 {
		out.Say("Sources:").Quote(strings.Join(sources, "\n")).AlsoInData()
	}
	if r.Model != "" {
		out.Say("Model:").Quote(r.Model)
	}
	if confirmed := r.Confirmed(); confirmed != "" {
		out.Say("The page confirmed:").Quote(confirmed)
	}
	if r.FileCount > 0 {
		out.Say("Files sent: %d.", r.FileCount)
	}
	if len(r.LeftOut) > 0 {
		var counts []string
		for _, kind := range slices.Sorted(maps.Keys(r.LeftOut)) {
			counts = append(counts, fmt.Sprintf("%s %d", kind, r.LeftOut[kind]))
		}
		out.Say("Left out of the turn: %s.", strings.Join(counts, ", "))
	}
	if len(r.Drift) > 0 {
		out.Say("Drift: the site has changed. The manifest's selectors missed for %s, so the page's structure was used as a fallback. "+
			"`webpuppet-mcp doctor %s` shows what matches now.", strings.Join(r.Drift, ", "), r.Provider)
	}
	for _, note := range r.Notes {
		out.Say("Note: %s", note)
	}
	pagetool.DescribeBlocked(out, r.BlockedHosts)
	if r.RunID != "" && r.Final() && !r.Transient {
		out.Say("run_id: `%s`", r.RunID)
	}
	if r.Conversation != "" {
		out.Say("conversation_url: %s", r.Conversation)
	}
}
