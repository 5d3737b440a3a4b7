// Package adapter is the one engine that drives any provider's manifest: compose, send, await, read.
// Where a manifest's selectors miss, or it has none, the engine goes by the page's structure.
//
// It works on the server's own browser tabs, so it cannot be called from another module, and its
// names are not part of the module's compatibility promise.
package adapter

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// Job is one piece of work on a provider's page.
type Job struct {
	Site  providers.Manifest
	Page  *dom.Page
	Scope *guard.Scope
	Owner Owner

	// Conversation is the address to continue or read. Empty starts a new conversation, unless InPlace is set.
	Conversation string
	// InPlace continues the conversation that the page already shows.
	InPlace  bool
	Prompt   string
	Files    []guard.File
	Model    string
	Settings Settings
	// Save, unless nil, checks and stores a picture or a file of the answer.
	Save func(ctx context.Context, title string, isPicture bool, data []byte) (artifact.File, error)
	// Copies is for ReadLast: how often the conversation showed the prompt before it was sent.
	Copies int
	// Conventions is how the site's earlier answers ended.
	Conventions ending.Conventions
}

// Owner is the run on whose behalf the engine works. An error from it ends the job.
type Owner interface {
	// HandOver blocks until the human has dealt with a challenge, and the page has what the work needs.
	HandOver(ctx context.Context, c intervention.Challenge, goal dom.Goal) error
	// Submitting is the last call before Send is pressed. It blocks until the provider may be
	// sent to, and returns once the intent has been stored, with the number of earlier copies
	// of the prompt that the conversation shows.
	Submitting(ctx context.Context, copies int) error
	// Report passes on progress, and must not block.
	Report(Progress)
	// Unconfirmed gives the latest state of an answer whose end has no proof, or nil once the site is working again.
	// settled says that it has not changed for a long time.
	Unconfirmed(answer *Answer, settled bool)
	// Superseded reports whether later work waits for the page, so that an unconfirmed answer should be left as it is.
	Superseded() bool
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
	Conversation string // the permanent address, once there is one
}

// Answer is what was read.
type Answer struct {
	// Whole says that the end was proved. Otherwise WaitingFor names the proof that is lacking.
	Whole      bool
	WaitingFor string

	// These come from the page.
	Content   screening.Page
	Citations []Citation
	Artifacts []Artifact
	Model     string

	// Settings are those that the page confirmed at Send.
	Settings Settings
	// Turns is for ReadAll, and Account for ReadAccount.
	Turns   []Turn
	Account *Account
	// LeftOut counts, by kind, the parts of the turn that are no part of the answer.
	LeftOut map[string]int
	// SentFrom is the page's address at the send. ClosedFrame is that of a frame which the policy did not allow to be searched.
	SentFrom, ClosedFrame string
	// Conventions is what is now known of how the site's answers end, unless it is nil.
	Conventions *ending.Conventions
	// Drift names the parts for which the manifest's selectors missed.
	Drift []string
	Notes []string
}

// Citation is a source that an answer names. A notebook's own sources have no URL.
type Citation struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Artifact is a picture, file, drawing or frame of an answer or, with no Kind, a document beside it.
type Artifact struct {
	Kind, Title, URL string
	// Text has a drawing's labels. Content is a document whose panel was open.
	Text    string
	Content *screening.Page
	File    artifact.File

	// Handle is its element, and Downloads says that pressing that saves it.
	Handle    dom.Handle
	Downloads bool
}

// Ask sends the job's prompt, at most once, and returns the answer to it. With an error it returns
// whatever part of the answer had appeared.
func Ask(ctx context.Context, job Job) (Answer, error) {
	e := newEngine(job)
	if job.Site.Kind == providers.Search {
		return e.finish(e.search(ctx))
	}
	e.needsComposer = true
	return e.finish(e.ask(ctx))
}

// ReadLast returns the last answer of the job's conversation once it has ended, and sends nothing.
// If the job has a prompt, it returns the answer to the last copy of it, unless that is one of the earlier Copies.
func ReadLast(ctx context.Context, job Job) (Answer, error) {
	e := newEngine(job)
	return e.finish(e.readLast(ctx))
}

// engine is the state of one job.
type engine struct {
	Job
	answer   Answer
	composer found
	// frame is the document that has the chat, and searched is the time of the last search for closed shadow roots.
	frame     *dom.Frame
	searched  time.Time
	hasFrames bool // the page has a frame that may yet load a chat
	actor     *input.Actor
	// modelLabel is what the picker showed once the job's model was chosen. Some never name the model.
	modelLabel      string
	labelNamesModel bool
	effort          chosenEffort
	// chip matches the marks in the composer that belong to the job's mode. It is empty until that is chosen.
	chip string
	// beganChat says that the page is a new chat which the job has opened.
	beganChat bool
	// menusAtRest counts what looks like a menu before any is opened.
	menusAtRest int
	saved       map[string]artifact.File
	escapes     int
	// opened is the address that the job last opened, and startedAt the one that it found the page at.
	opened, startedAt string
	// needsComposer is false for a job that only reads.
	needsComposer bool
}

func newEngine(job Job) *engine {
	e := &engine{Job: job, saved: map[string]artifact.File{}, startedAt: job.Page.Document().URL, actor: &input.Actor{View: job.Page.ViewAs(job.Scope, policy.ReadResponse)}}
	e.viewPage()
	return e
}

// found is an element and the selector that matched it, which is empty if it was found by structure.
type found struct {
	Handle   dom.Handle
	Selector string
	Ready    bool
	// Sure says that the composer is certainly the chat's, so no frame needs to be searched.
	Sure bool
}

func (e *engine) finish(err error) (Answer, error) { return e.answer, err }

func (e *engine) run(ctx context.Context, function string, out any, args ...any) error {
	return e.frame.Run(ctx, function, out, args...)
}

// query runs a script that only reads, with the site's selectors as its first argument.
func (e *engine) query(ctx context.Context, function string, out any, args ...any) error {
	return e.frame.Observe(ctx, function, out, append([]any{e.Site.Selectors}, args...)...)
}

func (e *engine) report(phase Phase, waitingFor string) {
	e.Owner.Report(Progress{Phase: phase, WaitingFor: waitingFor})
}

func (e *engine) reportAnswer(x *exchange, waitingFor string) {
	from := ""
	if x.Page.Anchored { // or the site has moved to some other page
		from = e.answer.SentFrom
	}
	address := ConversationURL(e.Site, e.Page, from)
	if x.Page.Anchored {
		x.conversation = cmp.Or(address, x.conversation)
	}
	e.Owner.Report(Progress{Phase: Answering, Chars: x.Page.Chars, WaitingFor: waitingFor, Conversation: address})
}

// recordDrift records that a part was found by structure although the manifest has selectors for it.
func (e *engine) recordDrift(part string, selectors []string, matched string) {
	if len(selectors) > 0 && matched == "" && !slices.Contains(e.answer.Drift, part) {
		e.answer.Drift = append(e.answer.Drift, part)
	}
}

func (e *engine) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.answer.Notes, note) {
		e.answer.Notes = append(e.answer.Notes, note)
	}
}

func (e *engine) providerChanged(part, what string) *fault.Error {
	return fault.New(fault.ProviderChanged, "%s: %s (part %q of its manifest), by its selectors or by the page's structure", e.Site.Name, what, part).
		Try("run `webpuppet-mcp doctor %s` to see what the page has, and override that part", e.Site.ID)
}
