package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

const (
	maxMessage = 4000
	maxAddress = 4000
)

// Levels are the values of Message.Level, most severe first.
var Levels = []string{"error", "warning", "info", "debug"}

// Message is a console entry. Its texts come from the page, and are not yet masked.
type Message struct {
	Source
	Number int
	Level  string
	// Kind is uncaught or browser, or empty for the page's own call of console.
	Kind string
	// In is frame or worker, or empty for the page itself.
	In          string
	Text, Place string
	Count       int // consecutive repeats
}

// Messages returns a tab's console, oldest first, and how many of the session's messages were dropped.
func (rec *Recorder) Messages(t *tab.Tab) (list []Message, dropped int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, m := range rec.messages.Entries {
		if m.tab == t {
			list = append(list, *m)
		}
	}
	return list, rec.messages.Dropped
}

type (
	codeLocation struct {
		URL        string
		LineNumber int
	}
	stack   struct{ CallFrames []codeLocation }
	preview struct {
		Subtype, Description string
		Overflow             bool
		Properties           []struct{ Name, Type, Value string }
		Entries              []struct{ Key, Value *preview }
	}
	remoteValue struct {
		Type, Subtype, Description, UnserializableValue string
		Value                                           json.RawMessage
		Preview                                         *preview
	}
)

func (p codeLocation) String() string {
	if p.URL == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", Truncate(p.URL, maxAddress), p.LineNumber+1)
}

func (w *watcher) trackConsole(from tab.Target, event *cdp.Event) {
	on(event, "Runtime.consoleAPICalled", func(e *struct {
		Type               string
		Args               []remoteValue
		ExecutionContextID int
		Timestamp          float64
		StackTrace         stack
	}) {
		levels := map[string]string{"error": "error", "assert": "error", "warning": "warning", "debug": "debug"}
		m := Message{Level: cmp.Or(levels[e.Type], "info"), Text: formatArguments(e.Args)}
		if calls := e.StackTrace.CallFrames; len(calls) > 0 {
			m.Place = calls[0].String()
		}
		if e.Type == "assert" {
			m.Text = "Assertion failed: " + m.Text
		}
		if e.Type != "endGroup" && e.Type != "clear" {
			w.logFromWorld(from, e.ExecutionContextID, e.Timestamp, m)
		}
		// The browser keeps every logged object alive for us until it is told not to.
		if w.logged++; w.logged%maxEntries == 0 {
			go func() {
				_ = proto.RuntimeReleaseObjectGroup{ObjectGroup: "console"}.Call(w.tab.BackgroundClient(w.life, from.Host))
			}()
		}
	})
	on(event, "Runtime.exceptionThrown", func(e *struct {
		Timestamp        float64
		ExceptionDetails struct {
			codeLocation
			Text               string
			Exception          *remoteValue
			ExecutionContextID int
		}
	}) {
		thrown := e.ExceptionDetails
		if thrown.Exception != nil {
			thrown.Text += " " + thrown.Exception.String()
		}
		w.logFromWorld(from, thrown.ExecutionContextID, e.Timestamp, Message{Level: "error", Kind: "uncaught", Text: thrown.Text, Place: thrown.String()})
	})
	on(event, "Log.entryAdded", func(e *struct {
		Entry struct {
			Source, Level, Text, URL string
			Timestamp                float64
			NetworkRequestID         proto.NetworkRequestID
		}
	}) {
		entry, frame := e.Entry, e.Entry.URL
		if request := w.open[entry.NetworkRequestID]; request != nil && !request.withheld {
			frame = request.Frame
		} else if entry.NetworkRequestID != "" || entry.Source == "worker" { // a worker reports its own entries
			return
		}
		level := strings.Replace(entry.Level, "verbose", "debug", 1)
		w.log(from, entry.Timestamp, Message{Level: level, Kind: "browser", Text: entry.Text, Place: Truncate(entry.URL, maxAddress)}, frame)
	})
}

func (w *watcher) logFromWorld(from tab.Target, id int, millis float64, m Message) {
	realm := w.worlds[worldID{from.Host, id}]
	if realm.frame == w.tab.FrameID() {
		w.log(from, millis, m)
		return
	}
	if realm.frame != "" {
		m.In = "frame"
	}
	w.log(from, millis, m, w.frames[realm.frame], realm.origin)
}

func (w *watcher) log(from tab.Target, millis float64, m Message, frames ...string) {
	var kept bool
	if m.Source, kept = w.source(from, time.UnixMicro(int64(millis*1000)), frames...); !kept {
		return
	}
	if strings.HasSuffix(from.Kind, "worker") {
		m.In = "worker"
	}
	m.Text = Truncate(m.Text, maxMessage)
	if all := w.messages.Entries; len(all) > 0 {
		last := all[len(all)-1]
		if m.Number, m.Count = last.Number, last.Count; m == *last {
			last.Count++
			return
		}
	}
	m.Number, m.Count = w.messages.Count()+1, 1
	w.messages.Add(&m, len(m.Text)+len(m.Place), maxEntries, maxLogBytes)
}

var formatVerb = lazy.Regexp(`%[sdifoOc%]`)

// formatArguments does what a console does with its format string.
func formatArguments(args []remoteValue) string {
	var words []string
	if len(args) > 1 && args[0].Type == "string" {
		format := args[0].String()
		args = args[1:]
		words = append(words, formatVerb().ReplaceAllStringFunc(format, func(verb string) (text string) {
			switch {
			case verb == "%%":
				return "%"
			case len(args) == 0:
				return verb
			case verb != "%c":
				text = args[0].String()
			}
			args = args[1:]
			return text
		}))
	}
	for _, arg := range args {
		words = append(words, arg.String())
	}
	return strings.Join(words, " ")
}

func (v remoteValue) String() (text string) {
	switch {
	case v.Type == "string":
		_ = json.Unmarshal(v.Value, &text)
		return text
	case v.Preview != nil && (v.Subtype == "" || v.Subtype == "array" || v.Subtype == "map" || v.Subtype == "set"):
		return v.Preview.String()
	}
	return cmp.Or(v.Description, v.UnserializableValue, string(v.Value), v.Type)
}

func (p preview) String() string {
	var items []string
	for _, entry := range p.Entries {
		if entry.Key != nil && entry.Value != nil {
			items = append(items, fmt.Sprintf("%s: %q", entry.Key.Description, entry.Value.Description))
		} else if entry.Value != nil {
			items = append(items, entry.Value.Description)
		}
	}
	for _, property := range p.Properties {
		value := cmp.Or(property.Value, property.Type)
		if property.Type == "string" {
			value = fmt.Sprintf("%q", property.Value)
		}
		switch p.Subtype {
		case "":
			items = append(items, property.Name+": "+value)
		case "array":
			items = append(items, value)
		}
	}
	if p.Overflow {
		items = append(items, "…")
	}
	if p.Subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return strings.TrimPrefix(p.Description+" {", "Object ") + strings.Join(items, ", ") + "}"
}
