package capture

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
)

const (
	traceBufferKB = 24 << 10
	maxTraceBytes = 100 << 20
	traceTimeout  = 40 * time.Second
)

// traceCategories are those of DevTools' Performance panel, less its screenshots.
var traceCategories = []string{
	"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-devtools.timeline.frame",
	"blink.user_timing", "loading", "v8.execute", "disabled-by-default-v8.cpu_profiler",
}

// tracer records a Chrome trace of one tab.
type tracer struct {
	w         *watcher
	admission guard.Admission
	client    proto.Client
	detach    func()
	// began brackets the time of the trace's first event, which ties its clock to ours.
	began    span
	complete chan struct{}

	mu     sync.Mutex
	chunks []json.RawMessage
	bytes  int
	full   bool
}

func (w *watcher) startTrace(ctx context.Context, admission guard.Admission) (_ *tracer, err error) {
	t := &tracer{w: w, admission: admission, complete: make(chan struct{}, 1)}
	if t.client, t.detach, err = w.tab.OpenSession(ctx, t.handleEvent); err != nil {
		return nil, err
	}
	t.began.from = time.Now()
	_, err = t.client.Call(ctx, "", "Tracing.start", object{"transferMode": "ReportEvents", "traceConfig": object{
		"recordMode": "recordUntilFull", "traceBufferSizeInKb": traceBufferKB, "includedCategories": traceCategories, "excludedCategories": []string{"*"},
	}})
	if t.began.to = time.Now(); err == nil {
		return t, nil
	}
	t.detach()
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) && strings.Contains(refused.Message, "already") {
		return nil, fault.New(fault.Busy, "the browser records one trace at a time, and another session has one").Try("stop that one first")
	}
	return nil, err
}

func (t *tracer) handleEvent(event *cdp.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if event.Method == "Tracing.dataCollected" {
		if t.full = t.full || t.bytes+len(event.Params) > maxTraceBytes; !t.full {
			t.chunks, t.bytes = append(t.chunks, event.Params), t.bytes+len(event.Params)
		}
	}
	on(event, "Tracing.tracingComplete", func(e *proto.TracingTracingComplete) {
		t.full = t.full || e.DataLossOccurred
		select {
		case t.complete <- struct{}{}:
		default:
		}
	})
}

func (t *tracer) release() { t.detach() }

func (t *tracer) finish(ctx context.Context, out io.Writer, mask func(string) string) (saved Saved, err error) {
	if t.w.tab.Err() != nil {
		return saved, fault.New(fault.NotFound, "the trace was lost with its tab, which has closed")
	}
	if err := (proto.TracingEnd{}).Call(t.client); err != nil {
		return saved, err
	}
	select {
	case <-t.complete:
	case <-ctx.Done():
		return saved, ctx.Err()
	case <-time.After(traceTimeout):
		return saved, fault.New(fault.Timeout, "the browser did not deliver the trace within %s", traceTimeout)
	}
	t.mu.Lock()
	chunks, full := t.chunks, t.full
	t.mu.Unlock()
	count, separator, filter := 0, "", newTraceFilter(ctx, t, mask, chunks)
	_, err = io.WriteString(out, `{"traceEvents":[`)
	for event := range traceEvents(chunks, "") {
		if kept := filter.apply(event); kept != nil && err == nil {
			_, err = fmt.Fprintf(out, "%s\n%s", separator, kept)
			count, separator = count+1, ","
		}
	}
	if err == nil {
		_, err = io.WriteString(out, "\n]}\n")
	}
	if saved.Summary = fmt.Sprintf("%d events", count); full {
		saved.Notes = append(saved.Notes, "The trace filled its buffer, so its end is missing.")
	}
	return saved, errors.Join(ctx.Err(), unwritable(err))
}
