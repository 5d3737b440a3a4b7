package prompt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers/adapter"
	"github.com/webpuppet/webpuppet/screening"
)

// Result is a prompt's result. It is also the stored form, so it may only gain fields.
type Result struct {
	Status   work.Status `json:"status"`
	RunID    string      `json:"run_id"`
	Provider string      `json:"provider"`
	// Text is the screened answer. Partial says that it is not all of it.
	Text    string `json:"text"`
	Partial bool   `json:"partial,omitempty"`
	// Watching says that the run still follows an unconfirmed answer.
	Watching     bool               `json:"watching,omitempty"`
	NextCursor   string             `json:"next_cursor,omitempty"`
	Conversation string             `json:"conversation_url"`
	Citations    []adapter.Citation `json:"citations"`
	Artifacts    []Artifact         `json:"artifacts,omitempty"`
	LeftOut      map[string]int     `json:"left_out,omitempty"`
	Model        string             `json:"model,omitempty"`
	// Settings are those that the page confirmed.
	adapter.Settings
	// FilesSent may be cut short, but not FileCount.
	FilesSent []audit.File `json:"files_sent,omitempty"`
	FileCount int          `json:"file_count,omitempty"`
	// Turns and Account stand in place of Text for those readings.
	Turns   []Turn           `json:"turns,omitempty"`
	Account *adapter.Account `json:"account,omitempty"`
	// Transient says that the run is removed from the store once all of it has been delivered.
	Transient    bool           `json:"transient,omitempty"`
	Screening    Screening      `json:"screening"`
	Drift        []string       `json:"drift,omitempty"`
	BlockedHosts map[string]int `json:"blocked_hosts,omitempty"`
	Notes        []string       `json:"notes,omitempty"`
	Progress     string         `json:"progress,omitempty"`
	Intervention *human.Notice  `json:"intervention,omitempty"`
	Error        *fault.Error   `json:"error,omitempty"`
}

// Final reports whether the result will not change.
func (r Result) Final() bool { return r.Status.Ended() && !r.Watching }

// Artifact is a picture, file, drawing or frame of the answer or, with no Kind, a document beside it.
// Text holds a drawing's labels, or a document whose panel was open.
type Artifact struct {
	Kind  string `json:"kind,omitempty"`
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`
	Text  string `json:"text,omitempty"`
	artifact.File
}

// Line names the artifact, and says where it is.
func (a Artifact) Line() string {
	line := fmt.Sprintf("%s: %s", cmp.Or(a.Kind, "document"), a.Title)
	switch {
	case a.Path != "":
		return fmt.Sprintf("%s, saved as %s (%s, %s)", line, a.Path, a.Type, humanize.Bytes(uint64(a.Size)))
	case a.Problem != "":
		return fmt.Sprintf("%s (not saved: %s)", strings.TrimSpace(line+" "+a.URL), a.Problem)
	}
	return strings.TrimSpace(line + " " + a.URL)
}

// Confirmed describes the settings that the page showed at Send, or is empty.
func (r Result) Confirmed() string {
	var parts []string
	for _, part := range [][2]string{{"effort ", r.Effort}, {"mode ", r.Mode}, {"a temporary ", map[bool]string{true: "chat"}[r.Temporary]}, {"project ", r.Project}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// Markdown is the document under its title, unless it begins with that itself.
func (a Artifact) Markdown() string {
	if first, _, _ := strings.Cut(a.Text, "\n"); strings.Trim(first, "# ") == a.Title {
		return a.Text
	}
	return "# " + a.Title + "\n\n" + a.Text
}

// Screening is the outcome of screening an answer.
type Screening struct {
	Passed   bool                `json:"passed"`
	Risk     int                 `json:"risk"`
	Findings []screening.Finding `json:"findings"`
}

// Has reports whether a finding has the action.
func (s Screening) Has(action screening.Action) bool {
	return slices.ContainsFunc(s.Findings, func(f screening.Finding) bool { return f.Action == action })
}

func (s *Screening) add(r screening.Result) {
	s.Passed, s.Risk, s.Findings = s.Passed && r.Passed, max(s.Risk, r.Risk), append(s.Findings, r.Findings...)
}

// NewResult returns a result with no answer in it.
func NewResult(status work.Status, id, provider string) Result {
	return Result{
		Status: status, RunID: id, Provider: provider,
		Citations: []adapter.Citation{}, Screening: Screening{Passed: true, Findings: []screening.Finding{}},
	}
}

// ResultOf decodes a stored run.
func ResultOf(row store.Run) (Result, error) {
	r := NewResult(work.Status(row.Status), row.ID, row.Provider)
	if row.Result != "" {
		if err := json.Unmarshal([]byte(row.Result), &r); err != nil {
			return r, fmt.Errorf("stored run %s: %w", row.ID, err)
		}
	}
	r.Conversation = row.Conversation
	return r, nil
}

// fill screens an answer into the result, and returns its unscreened text.
func (r *Result) fill(screen *screening.Screen, answer adapter.Answer) (raw string, err error) {
	body, err := screen.Page(answer.Content)
	if err != nil {
		return "", err
	}
	r.Screening.add(body)
	text := func(written string) string {
		screened := screen.Text(written)
		r.Screening.add(screened)
		return screened.Text
	}
	r.Text, r.Model, r.Drift, r.Notes, r.LeftOut = body.Text, text(answer.Model), answer.Drift, answer.Notes, answer.LeftOut
	r.Settings, r.Account = answer.Settings, answer.Account
	r.Effort = text(r.Effort)
	for _, turn := range answer.Turns {
		said, err := screen.Page(turn.Content)
		if err != nil {
			return "", err
		}
		r.Screening.add(said)
		r.Turns = append(r.Turns, Turn{Speaker: turn.Speaker, Text: said.Text})
	}
	for _, c := range answer.Citations {
		r.Citations = append(r.Citations, adapter.Citation{Title: text(c.Title), URL: text(c.URL)})
	}
	for _, a := range answer.Artifacts {
		kept := Artifact{Kind: a.Kind, Title: text(a.Title), URL: text(a.URL), Text: text(a.Text), File: a.File}
		if a.Content != nil {
			document, err := screen.Page(*a.Content)
			if err != nil {
				return "", err
			}
			r.Screening.add(document)
			kept.Text = document.Text
		}
		r.Artifacts = append(r.Artifacts, kept)
	}
	for _, hidden := range answer.Content.Hidden {
		if !hidden.Interface && !body.Passed {
			body.Raw += fmt.Sprintf("\n\n[hidden by %s] %s", hidden.How, strings.TrimSpace(hidden.Text))
		}
	}
	return body.Raw, nil
}

// fail ends the result with an error. It names blocked hosts, which are a common cause of a missing element.
func (r *Result) fail(err error, blocked guard.Blocked) {
	failure := fault.From(err)
	r.Partial = r.Text != "" || len(r.Artifacts)+len(r.Turns) > 0
	if failure.Code == fault.Cancelled {
		r.Status, r.Notes = work.Cancelled, append(r.Notes, strings.ToUpper(failure.Text[:1])+failure.Text[1:]+".")
		return
	}
	hosts, commands := blocked.Remedy()
	switch remedy := "the owner can run " + commands; {
	case hosts == "", r.Partial: // an answer that began had the hosts that it needed
	case failure.Code == fault.Denied && len(blocked.Pages) > 0:
		failure.Hint = "if that host is part of the site, " + remedy
	case slices.Contains([]fault.Code{fault.ProviderChanged, fault.ProviderError, fault.Unconfirmed, fault.Timeout, fault.NotActionable, fault.NotFound}, failure.Code):
		failure.Text += "; the policy blocked " + hosts
		failure.Hint = strings.TrimSuffix("if the page needs that, "+remedy+"; else "+failure.Hint, "; else ")
	}
	r.Status, r.Error = work.Failed, failure
}

// StatusOf reports a running run whose process has died as interrupted, and one that only watches as unconfirmed.
func StatusOf(s *store.Store, row store.Run) string {
	if row.Status == store.Running && !s.Alive(row.Owner) {
		return "interrupted"
	}
	if row.Status == store.Running {
		if result, err := ResultOf(row); err == nil {
			return string(result.Status)
		}
	}
	return row.Status
}
