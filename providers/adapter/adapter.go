// Package adapter is the one engine that drives any provider's manifest: compose, send, await, read.
// Where a manifest's selectors miss, or it has none, the engine goes by the page's structure.
//
// It works on the server's own browser tabs, so it cannot be called from another module, and its
// names are not part of the module's compatibility promise.
package adapter

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

//go:embed js/*.js
var scriptFiles embed.FS

var scripts = page.NewScripts(scriptFiles)

// Job is one piece of work on a provider's page.
type Job struct {
	Site  providers.Manifest
	Page  *page.Page
	Scope *gate.Scope
	Owner Owner

	// Conversation is the address to continue or read. Empty starts a new conversation, unless InPlace is set.
	Conversation string
	// InPlace continues the conversation that the page already shows.
	InPlace bool
	Prompt  string
	Files   []string
	Model   string
	// Copies is for ReadLast: how often the conversation showed the prompt before it was sent.
	Copies int
}

// Owner is the run on whose behalf the engine works. An error from it ends the job.
type Owner interface {
	// SafePoint blocks while work is paused.
	SafePoint(ctx context.Context) error
	// HandOver blocks until the human has dealt with a wall.
	HandOver(ctx context.Context, wall intervention.Challenge) error
	// Submitting is the last call before Send is pressed. It blocks until the provider may be
	// sent to, and returns once the intent has been stored, with the number of earlier copies
	// of the prompt that the conversation shows.
	Submitting(ctx context.Context, copies int) error
	// Report tells of progress, and must not block.
	Report(Progress)
}

// Phase is how far a job has come.
type Phase string

// The phases, in order.
const (
	Opening   Phase = "opening"
	Composing Phase = "composing"
	Sending   Phase = "sending"
	Answering Phase = "answering"
)

// Progress is the state of a job.
type Progress struct {
	Phase        Phase
	Chars        int    // of the answer so far
	WaitingFor   string // what has not yet come true
	Conversation string // the lasting address, once there is one
}

// Answer is what was read. All of it but Drift and Notes was written by the page.
type Answer struct {
	Content   screening.Page
	Citations []Citation
	Artifacts []Artifact
	Model     string
	// Drift names the parts for which the manifest's selectors missed.
	Drift []string
	Notes []string
}

// Citation is a source that an answer names. A notebook's own sources have no URL.
type Citation struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Artifact is a document that stands beside an answer. Content is nil unless its panel was open.
type Artifact struct {
	Title   string
	Content *screening.Page
}

// Ask sends the job's prompt, at most once, and returns the whole answer to it. With an error it
// returns whatever part of the answer had appeared.
func Ask(ctx context.Context, job Job) (Answer, error) {
	e := &engine{Job: job}
	if job.Site.Kind == providers.Search {
		return e.finish(e.search(ctx))
	}
	return e.finish(e.ask(ctx))
}

// ReadLast returns the last answer of the job's conversation once it is whole, and sends nothing.
// If the job has a prompt, it returns the answer to the last copy of it, unless that is one of the earlier Copies.
func ReadLast(ctx context.Context, job Job) (Answer, error) {
	e := &engine{Job: job}
	return e.finish(e.readLast(ctx))
}

// engine is the state of one job.
type engine struct {
	Job
	answer   Answer
	composer found
	// dress is how the controls of the empty composer looked.
	dress string
}

// found is an element and the selector that matched it, which is empty if structure did.
type found struct {
	Handle   page.Handle
	Selector string
	Ready    bool
}

func (e *engine) finish(err error) (Answer, error) { return e.answer, err }

func (e *engine) run(ctx context.Context, function string, out any, args ...any) error {
	return e.Page.Run(ctx, scripts, function, out, args...)
}

// look runs a script that only reads, with the site's selectors as its first argument.
func (e *engine) look(ctx context.Context, function string, out any, args ...any) error {
	return e.Page.Look(ctx, scripts, function, out, append([]any{e.Site.Selectors}, args...)...)
}

func (e *engine) report(phase Phase, chars int, waitingFor string) {
	e.Owner.Report(Progress{Phase: phase, Chars: chars, WaitingFor: waitingFor, Conversation: LastingAddress(e.Site, e.Page)})
}

// drifted notes that a part was found by structure although the manifest has selectors for it.
func (e *engine) drifted(part string, selectors []string, matched string) {
	if len(selectors) > 0 && matched == "" && !slices.Contains(e.answer.Drift, part) {
		e.answer.Drift = append(e.answer.Drift, part)
	}
}

func (e *engine) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.answer.Notes, note) {
		e.answer.Notes = append(e.answer.Notes, note)
	}
}

func (e *engine) changed(part, what string) *fault.Error {
	return fault.New(fault.ProviderChanged, "%s: %s (part %q of its manifest), by its selectors or by the page's structure", e.Site.Name, what, part).
		Try("run `webpuppet-mcp doctor %s` to see what the page has, and override that part", e.Site.ID)
}

// LastingAddress is the address under which the page's conversation can be opened again, or empty
// while it has none. A site that does not say what such addresses look like is taken at its word.
func LastingAddress(site providers.Manifest, p *page.Page) string {
	d := p.Document()
	if site.Kind == providers.Search || d.SignIn || d.Status == 0 || site.Conversation != "" && !site.IsConversation(d.URL) {
		return ""
	}
	return d.URL
}
