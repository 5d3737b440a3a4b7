package capture

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/policy"
)

// sieve cuts a trace, which is of whole processes, down to what may be kept of one tab.
type sieve struct {
	*tracer
	ctx  context.Context
	mask func(string) string
	// zero is the time of the first event, in the trace's microseconds.
	zero      float64
	frames    map[string]bool // the tab's
	processes map[int]bool    // that showed an open page of the tab
	barred    [][2]float64    // from and to, while the tab showed a page that may not be read
	texts     map[string]string
}

type traceEvent struct {
	Name, Ph string
	Pid      int
	Ts, Dur  float64
	Args     json.RawMessage

	whole json.RawMessage
}

type tracedFrame struct {
	Frame, URL, Parent string
	ProcessID          int
}

// traceEvents yields the events whose text has a word.
func traceEvents(chunks []json.RawMessage, word string) iter.Seq[traceEvent] {
	return func(yield func(traceEvent) bool) {
		for _, chunk := range chunks {
			var collected struct{ Value []json.RawMessage }
			if !bytes.Contains(chunk, []byte(word)) || json.Unmarshal(chunk, &collected) != nil {
				continue
			}
			for _, whole := range collected.Value {
				e := traceEvent{whole: whole}
				if bytes.Contains(whole, []byte(word)) && json.Unmarshal(whole, &e) == nil && !yield(e) {
					return
				}
			}
		}
	}
}

// isFrameNews tells the browser's own events about the traced tab, without which DevTools cannot read a trace.
func (e traceEvent) isFrameNews() bool {
	return e.Name == "TracingStartedInBrowser" || e.Name == "FrameCommittedInBrowser" || e.Name == "ProcessReadyInBrowser"
}

func newSieve(ctx context.Context, t *tracer, mask func(string) string, chunks []json.RawMessage) *sieve {
	s := &sieve{tracer: t, ctx: ctx, mask: mask, frames: map[string]bool{}, processes: map[int]bool{}, texts: map[string]string{}}
	top, shown := string(t.w.tab.FrameID()), map[float64]bool{}
	s.frames[top] = true
	for e := range traceEvents(chunks, "InBrowser") {
		var args struct {
			Data struct {
				tracedFrame
				Frames []tracedFrame
			}
		}
		if !e.isFrameNews() || json.Unmarshal(e.Args, &args) != nil {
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
	for e := range traceEvents(chunks, movedMark) {
		var args struct {
			Data struct{ Frame, Message string }
		}
		if json.Unmarshal(e.Args, &args) == nil && args.Data.Frame == top {
			shown[e.Ts] = s.mayRead(strings.TrimPrefix(args.Data.Message, movedMark))
		}
	}
	s.bar(shown)
	return s
}

// bar finds the times from each page that may not be read to the next one.
func (s *sieve) bar(shown map[float64]bool) {
	times := append(slices.Sorted(maps.Keys(shown)), math.Inf(1))
	for i, from := range times[:len(shown)] {
		if !shown[from] {
			s.barred = append(s.barred, [2]float64{from, times[i+1]})
		}
	}
}

func (s *sieve) mayRead(address string) bool {
	return s.w.tab.MayOpen(address) && s.admission.Renew(s.ctx, policy.ReadContent, address) == nil
}

// pass returns an event as it may be saved, or nil.
func (s *sieve) pass(e traceEvent) json.RawMessage {
	switch {
	case e.Ph == "M":
		if e.Name != "process_name" && e.Name != "thread_name" { // the labels of a process are its pages' titles
			return nil
		}
	case e.Name == "TracingStartedInBrowser":
	case !s.processes[e.Pid] && !e.isFrameNews() || s.isPrivate(e) || bytes.Contains(e.Args, []byte(movedMark)):
		return nil
	}
	if len(e.Args) <= len("{}") && s.clean(e.Name) == e.Name {
		return e.whole
	}
	var fields object
	decoder := json.NewDecoder(bytes.NewReader(e.whole))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return nil
	}
	foreign := false
	fields["name"], fields["args"] = s.clean(e.Name), s.scrub(fields["args"], &foreign)
	if foreign && e.Name != "TracingStartedInBrowser" {
		return nil
	}
	kept, _ := json.Marshal(fields) // it was JSON a moment ago
	return kept
}

func (s *sieve) isPrivate(e traceEvent) bool {
	for _, barred := range s.barred {
		if e.Ts+e.Dur >= barred[0] && e.Ts < barred[1] {
			return true
		}
	}
	since := func(micros float64) time.Duration { return time.Duration(micros-s.zero) * time.Microsecond }
	s.w.mu.Lock()
	defer s.w.mu.Unlock()
	return s.w.wasPrivate(s.began.from.Add(since(e.Ts)), s.began.to.Add(since(e.Ts+e.Dur)))
}

// scrub cleans an event's arguments, and notes if they name a frame that is not the tab's to show.
func (s *sieve) scrub(value any, foreign *bool) any {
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

var addressInText = regexp.MustCompile(`(?:https?|wss?)://[^\s"'<>]+`)

// clean withholds each address that the tab is not known to have asked for: a process may serve other tabs too.
func (s *sieve) clean(text string) string {
	const shortestSecret = 8
	if len(text) < shortestSecret {
		return text
	}
	cleaned, known := s.texts[text]
	if !known {
		cleaned = s.mask(addressInText.ReplaceAllStringFunc(text, func(address string) string {
			bare, _, _ := strings.Cut(address, "#")
			s.w.mu.Lock()
			defer s.w.mu.Unlock()
			if s.w.addresses[bare] {
				return bare
			}
			return closedAddress
		}))
		s.texts[text] = cleaned
	}
	return cleaned
}
