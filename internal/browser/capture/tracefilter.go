package capture

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/policy"
)

// traceFilter reduces a trace, which covers whole processes, to what may be kept of one tab.
type traceFilter struct {
	*tracer
	ctx  context.Context
	mask func(string) string
	// zero is the time of the first event, in the trace's microseconds.
	zero      float64
	frames    map[string]bool // the tab's
	processes map[int]bool    // those that showed an allowed page of the tab
	denied    [][2]float64    // the intervals in which the tab showed a page that may not be read
	texts     map[string]string
}

type traceEvent struct {
	Name, Ph string
	Pid      int
	Ts, Dur  float64
	Args     json.RawMessage

	raw json.RawMessage
}

type tracedFrame struct {
	Frame, URL, Parent string
	ProcessID          int
}

// traceEvents yields the events whose JSON contains word.
func traceEvents(chunks []json.RawMessage, word string) iter.Seq[traceEvent] {
	return func(yield func(traceEvent) bool) {
		for _, chunk := range chunks {
			var collected struct{ Value []json.RawMessage }
			if !bytes.Contains(chunk, []byte(word)) || json.Unmarshal(chunk, &collected) != nil {
				continue
			}
			for _, whole := range collected.Value {
				e := traceEvent{raw: whole}
				if bytes.Contains(whole, []byte(word)) && json.Unmarshal(whole, &e) == nil && !yield(e) {
					return
				}
			}
		}
	}
}

// isFrameMetadata identifies the browser's events about the traced tab, without which DevTools cannot read a
// trace.
func (e traceEvent) isFrameMetadata() bool {
	return e.Name == "TracingStartedInBrowser" || e.Name == "FrameCommittedInBrowser" || e.Name == "ProcessReadyInBrowser"
}

func newTraceFilter(ctx context.Context, t *tracer, mask func(string) string, chunks []json.RawMessage) *traceFilter {
	s := &traceFilter{tracer: t, ctx: ctx, mask: mask, frames: map[string]bool{}, processes: map[int]bool{}, texts: map[string]string{}}
	top, shown := string(t.w.tab.FrameID()), map[float64]bool{}
	s.frames[top] = true
	for e := range traceEvents(chunks, "InBrowser") {
		var args struct {
			Data struct {
				tracedFrame
				Frames []tracedFrame
			}
		}
		if !e.isFrameMetadata() || json.Unmarshal(e.Args, &args) != nil {
			continue
		}
		if e.Name == "TracingStartedInBrowser" {
			s.zero = e.Ts
		}
		for _, f := range append(args.Data.Frames, args.Data.tracedFrame) {
			if f.Frame == "" || !s.frames[f.Frame] && !s.frames[f.Parent] {
				continue
			}
			open := !isWebAddress(f.URL) || s.mayRead(f.URL)
			if f.Frame == top && f.URL != "" {
				shown[e.Ts] = open
			}
			if s.frames[f.Frame] = open || f.Frame == top; open && (isWebAddress(f.URL) || f.Frame == top || e.Name == "ProcessReadyInBrowser") {
				s.processes[f.ProcessID] = true
				s.texts[f.URL] = mask(f.URL)
			}
		}
	}
	for e := range traceEvents(chunks, navigationMark) {
		var args struct {
			Data struct{ Frame, Message string }
		}
		if json.Unmarshal(e.Args, &args) == nil && args.Data.Frame == top {
			shown[e.Ts] = s.mayRead(strings.TrimPrefix(args.Data.Message, navigationMark))
		}
	}
	s.markDenied(shown)
	return s
}

// markDenied records the interval from each page that may not be read to the next page.
func (s *traceFilter) markDenied(shown map[float64]bool) {
	times := append(slices.Sorted(maps.Keys(shown)), math.Inf(1))
	for i, from := range times[:len(shown)] {
		if !shown[from] {
			s.denied = append(s.denied, [2]float64{from, times[i+1]})
		}
	}
}

func (s *traceFilter) mayRead(address string) bool {
	return s.w.tab.MayOpen(address) && s.admission.Renew(s.ctx, policy.ReadContent, address) == nil
}

// apply returns an event as it may be saved, or nil.
func (s *traceFilter) apply(e traceEvent) json.RawMessage {
	switch {
	case e.Ph == "M":
		if e.Name != "process_name" && e.Name != "thread_name" { // the labels of a process are its pages' titles
			return nil
		}
	case e.Name == "TracingStartedInBrowser":
	case !s.processes[e.Pid] && !e.isFrameMetadata() || s.isPrivate(e) || bytes.Contains(e.Args, []byte(navigationMark)):
		return nil
	}
	if len(e.Args) <= len("{}") && s.clean(e.Name) == e.Name {
		return e.raw
	}
	var fields object
	decoder := json.NewDecoder(bytes.NewReader(e.raw))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return nil
	}
	foreign := false
	fields["name"], fields["args"] = s.clean(e.Name), s.scrub(fields["args"], &foreign)
	if foreign && e.Name != "TracingStartedInBrowser" {
		return nil
	}
	kept, _ := json.Marshal(fields) // it was just decoded from JSON
	return kept
}

func (s *traceFilter) isPrivate(e traceEvent) bool {
	for _, interval := range s.denied {
		if e.Ts+e.Dur >= interval[0] && e.Ts < interval[1] {
			return true
		}
	}
	since := func(micros float64) time.Duration { return time.Duration(micros-s.zero) * time.Microsecond }
	s.w.mu.Lock()
	defer s.w.mu.Unlock()
	return s.w.wasPrivate(s.began.from.Add(since(e.Ts)), s.began.to.Add(since(e.Ts+e.Dur)))
}

// scrub cleans an event's arguments, and sets foreign if they name a frame that is denied or not the tab's.
func (s *traceFilter) scrub(value any, foreign *bool) any {
	switch v := value.(type) {
	case string:
		return s.clean(v)
	case []any:
		for i := range v {
			v[i] = s.scrub(v[i], foreign)
		}
	case object:
		if frame, ok := v["frame"].(string); ok && frame != "" && !s.frames[frame] {
			*foreign = true
		}
		delete(v, "headers")
		for name := range v {
			if _, isText := v[name].(string); isText && isCredential(name) {
				v[name] = masked
			} else {
				v[name] = s.scrub(v[name], foreign)
			}
		}
	}
	return value
}

var addressInText = lazy.Regexp(`(?:https?|wss?)://[^\s"'<>]+`)

// clean withholds each address that the tab is not known to have asked for: a process may serve other tabs too.
func (s *traceFilter) clean(text string) string {
	const shortestSecret = 8
	if len(text) < shortestSecret {
		return text
	}
	cleaned, known := s.texts[text]
	if !known {
		cleaned = s.mask(addressInText().ReplaceAllStringFunc(text, func(address string) string {
			bare, _, _ := strings.Cut(address, "#")
			s.w.mu.Lock()
			defer s.w.mu.Unlock()
			if s.w.addresses[bare] {
				return bare
			}
			return withheldAddress
		}))
		s.texts[text] = cleaned
	}
	return cleaned
}
