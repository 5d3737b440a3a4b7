package capture

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Kind is a kind of recording.
type Kind string

// The kinds. A HAR covers all the session's tabs, and the others one tab.
const (
	Trace Kind = "trace"
	HAR   Kind = "har"
	Video Kind = "video"
)

// Operation returns the policy operation that a recording needs on each page that it covers.
func (k Kind) Operation() policy.Operation {
	if k == Video {
		return policy.Screenshot
	}
	return policy.ReadContent
}

// Recording says what is to be recorded.
type Recording struct {
	Kind Kind
	File guard.Destination
	// Cursor draws the pointer in a video, and makes it glide.
	Cursor bool
}

// Saved is a finished recording. Its texts contain nothing from a page.
type Saved struct {
	Path    string
	Bytes   int64
	Summary string
	Notes   []string
}

type recording struct {
	Recording
	recorder
}

type recorder interface {
	// finish ends the recording and writes it, with mask applied to all that a page wrote.
	finish(ctx context.Context, out io.Writer, mask func(string) string) (Saved, error)
	// release frees what it holds, whether or not it was finished.
	release()
}

// Start begins a recording, if the policy allows it on the tab's page. Later pages are checked in the same scope.
func (rec *Recorder) Start(ctx context.Context, scope *guard.Scope, t *tab.Tab, what Recording) error {
	rec.mu.Lock()
	w, running := rec.watchers[t], rec.recorders[what.Kind] != nil
	rec.mu.Unlock()
	if running {
		return fault.New(fault.Busy, "a %s is already being recorded in this session", what.Kind).Try("stop it first")
	}
	r := &recording{Recording: what}
	admission, err := scope.Admit(ctx, policy.Request{Operation: what.Kind.Operation(), URL: t.Document().URL})
	if err != nil {
		return err
	}
	switch what.Kind {
	case HAR:
		r.recorder = rec.startArchive(admission)
	case Trace:
		r.recorder, err = w.startTrace(ctx, admission)
	case Video:
		r.recorder, err = w.startVideo(ctx, admission, what)
	}
	if err != nil {
		return err
	}
	rec.mu.Lock()
	rec.recorders[what.Kind] = r
	rec.mu.Unlock()
	if rec.life.Err() != nil {
		rec.discardRecordings()
	}
	return nil
}

// Stop ends a recording and saves it: in file, or where Start said if that is zero.
// If no file can be made there, the recording goes on.
func (rec *Recorder) Stop(ctx context.Context, admission guard.Admission, kind Kind, file guard.Destination) (saved Saved, err error) {
	if err := admission.Check(ctx, kind.Operation()); err != nil {
		return saved, err
	}
	rec.mu.Lock()
	r := rec.recorders[kind]
	rec.mu.Unlock()
	if r == nil {
		return saved, fault.New(fault.NotFound, "no %s is being recorded in this session", kind).Try("begin one with action start")
	}
	file = cmp.Or(file, r.File)
	draft, err := file.Begin()
	if err != nil {
		return saved, unwritable(err)
	}
	defer draft.Discard()
	rec.mu.Lock()
	ours := rec.recorders[kind] == r
	delete(rec.recorders, kind)
	rec.mu.Unlock()
	if !ours {
		return saved, fault.New(fault.NotFound, "the session was closed")
	}
	defer r.release()
	out := bufio.NewWriter(draft)
	if saved, err = r.finish(ctx, out, func(text string) string { return Mask(admission.Scope().Redact(text)) }); err != nil {
		return saved, err
	}
	err = out.Flush()
	saved.Path = file.Path()
	saved.Bytes, _ = draft.Seek(0, io.SeekCurrent)
	if err == nil {
		err = draft.Commit()
	}
	if err == nil {
		admission.Scope().LogSaved(saved.Path)
	}
	return saved, unwritable(err)
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.InvalidArgument, "the recording cannot be saved: %v", err)
}

func (rec *Recorder) discardRecordings() {
	rec.mu.Lock()
	running := slices.Collect(maps.Values(rec.recorders))
	clear(rec.recorders)
	rec.mu.Unlock()
	for _, r := range running {
		r.release()
	}
}
