package call

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/screening"
)

// Result is what a tool returns. Nothing in it but an image reaches the caller unscreened.
type Result struct {
	// Data is the main part of structuredContent. It must encode as a JSON object.
	Data any
	// Value is for a flow or a script that made the call, in place of reading its text. It must encode as JSON.
	Value any
	Image *Image
	// Failed marks a result that is an error although it has content of its own.
	Failed bool
	// Acted says that the call had its effect, even if a challenge or a failure followed.
	Acted   bool
	Outcome guard.Outcome
	// IfLost undoes what assumed that the caller would get this result.
	IfLost []func()
	// IfDelivered is for what cannot be undone.
	IfDelivered []func()
	// Collects has the ids of the runs whose last results these are, for a client that Acknowledges.
	Collects []string

	parts    []part
	findings []screening.Finding
	own      []string
	excerpts []string
}

// Image is an inline picture.
type Image struct {
	Data     []byte
	MIMEType string
	// Beside says that it only illustrates a result, which keeps its structured form.
	Beside bool
}

// part is one paragraph. Exactly one of its first four fields is set.
type part struct {
	own      string
	quoted   untrusted.Text
	data     any        // quoted, as JSON
	screened *paragraph // of an earlier reply
	inData   bool       // Data has the same content in another shape
}

// Say starts a result with a paragraph of our own.
func Say(format string, args ...any) *Result { return new(Result).Say(format, args...) }

// Say adds a paragraph of our own text. Where Data repeats one of the string arguments, that counts as our own
// too.
func (r *Result) Say(format string, args ...any) *Result {
	for _, arg := range args {
		if text, ok := arg.(string); ok {
			r.own = append(r.own, text)
		}
	}
	r.parts = append(r.parts, part{own: fmt.Sprintf(format, args...)})
	return r
}

// Quote adds what a page wrote, which is marked off as untrusted. Empty text adds nothing.
func (r *Result) Quote(text string) *Result {
	return r.QuotePieces(untrusted.Of(text))
}

// QuotePieces is Quote for a listing.
func (r *Result) QuotePieces(text untrusted.Text) *Result {
	if !text.IsEmpty() {
		r.parts = append(r.parts, part{quoted: text})
	}
	return r
}

// addScreened adds paragraphs that have been screened already, with their findings.
func (r *Result) addScreened(paragraphs []paragraph, findings []screening.Finding) *Result {
	for _, p := range paragraphs {
		p.inData = false
		r.parts = append(r.parts, part{screened: &p})
	}
	return r.Flag(findings)
}

// QuoteJSON is Quote for a value, whose strings are screened one by one so that it stays JSON.
func (r *Result) QuoteJSON(data any) *Result {
	r.parts = append(r.parts, part{data: data})
	return r
}

// AlsoInData says that Data contains all of the last quotation, so the structured form need not repeat it.
func (r *Result) AlsoInData() *Result {
	if last := len(r.parts) - 1; last >= 0 && r.parts[last].own == "" {
		r.parts[last].inData = true
	}
	return r
}

// Length counts the paragraphs so far.
func (r *Result) Length() int { return len(r.parts) }

// Then adds another result's text, and takes its data and outcome.
func (r *Result) Then(next *Result) *Result {
	r.own, r.excerpts = append(r.own, next.own...), append(r.excerpts, next.excerpts...)
	r.parts, r.Data, r.Outcome.Result = append(r.parts, next.parts...), next.Data, next.Outcome.Result
	return r
}

// Clone returns a copy that another call can return.
func (r *Result) Clone() *Result {
	clone := *r
	clone.parts, clone.own, clone.findings = slices.Clip(r.parts), slices.Clip(r.own), slices.Clip(r.findings)
	clone.excerpts = slices.Clip(r.excerpts)
	clone.Outcome = guard.Outcome{Result: r.Outcome.Result}
	return &clone
}

// Fail ends a result with an error, after whatever it says was done.
func (r *Result) Fail(failure *fault.Error) *Result {
	r.Failed, r.Outcome.Result, r.Data = true, string(failure.Code), map[string]any{"status": "failed", "error": failure}
	return r.Explain(failure)
}

// Flag notes what an earlier screening of a quoted text found, so that the reply warns of it.
func (r *Result) Flag(findings []screening.Finding) *Result {
	r.findings = append(r.findings, findings...)
	return r
}

// Excerpt says that a text is a part of one that was screened whole, so that it is not screened again. On its own,
// a part that starts inside a code block would be taken for prose.
func (r *Result) Excerpt(text string) *Result {
	r.excerpts = append(r.excerpts, text)
	return r
}

// Explain adds a failure: what happened, what to try, and what the page said.
func (r *Result) Explain(failure *fault.Error) *Result {
	r.own = append(r.own, failure.Text)
	r.Say("**Error** (`%s`): %s.", failure.Code, strings.TrimRight(failure.Text, "."))
	if failure.Hint != "" {
		r.Say("**Try**: %s", failure.Hint)
	}
	return r.Quote(failure.PageText)
}

// With sets Data and returns r.
func (r *Result) With(data any) *Result {
	r.Data = data
	return r
}

// AwaitsHuman adds the notice of a request to the human.
func (r *Result) AwaitsHuman(n *human.Notice) *Result {
	return r.Say("**needs_human** (%s): %s", n.Reason, n.Message).Quote(n.PageText)
}
