package adapter

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
)

// ending is what a stream's own last events say, as far as they use common words for it.
type ending int

const (
	unsaid    ending = iota
	saidDone         // the answer is over
	saidError        // the answer failed
	brokenOff        // it stops in the middle of an event, or of a message that must be closed
)

// Quotes inside an answer's text are escaped, so an answer cannot match the patterns for JSON.
const eventName = `(^event: ?|"(type|event|kind|status|state|op)": ?")`

var (
	doneEvent = pattern(`^(data: ?)?\[DONE\]$|"(done|finished|final|is_?final)": ?true|"finish_?reason": ?"stop"|` +
		eventName + `((response|message|turn|stream|chat|run)[._-]?)?(done|end|stop|finish|finished|completed?)("|$)`)
	errorEvent = pattern(`^(data: ?)?\{"error": ?(\{"|"[^"]|true)|` + eventName + `((response|message|turn|stream|chat|run)[._-]?)?(error|failed)("|$)`)
	// A step of the work may end, or fail, while the answer goes on.
	stepEvent = pattern(eventName + `\w*(tool|think|reason|search|step)`)
	idleEvent = pattern(`^(:.*|(id|retry):.*|(data: ?)?(\{\}|ping|pong|\d)?)$|` + eventName + `(ping|pong|heartbeat|keep[_-]?alive)("|$)`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)` + source) })
}

// endingOf reads the end of a body. An error still counts when the usual last event follows it.
func endingOf(data []byte) ending {
	events := lastEvents(data, 2)
	says := func(i int, what func() *regexp.Regexp) bool {
		return i < len(events) && what().Match(events[i]) && !stepEvent().Match(events[i])
	}
	switch {
	case !isFramed(data):
		return unsaid
	case says(0, errorEvent), says(0, doneEvent) && says(1, errorEvent):
		return saidError
	case says(0, doneEvent):
		return saidDone
	case len(events) == 2 && !bytes.HasSuffix(data, []byte("\n")) && isObject(events[0], false) && isObject(events[1], true),
		bytes.HasPrefix(data, []byte("event: message_start")) && !bytes.Contains(data, []byte("message_stop")):
		return brokenOff
	}
	return unsaid
}

// isFramed tells a stream of events from bare text, in which an answer may say anything.
func isFramed(data []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	field, _, hasField := bytes.Cut(first, []byte(":"))
	start := bytes.IndexAny(first[:min(len(first), 12)], "{[")
	return hasField && slices.Contains([]string{"data", "event", "id", "retry", ""}, string(field)) ||
		start >= 0 && json.Valid(bytes.TrimRight(first[start:], "\x1e"))
}

// lastEvents returns up to n events, the last first, less those that only keep a connection alive.
func lastEvents(data []byte, n int) (events [][]byte) {
	const longest = 4096 // of an event that is worth matching in full
	cut := func() (line []byte) {
		at := bytes.LastIndexByte(data, '\n')
		line, data = bytes.TrimSpace(data[at+1:]), data[:max(at, 0)]
		return line
	}
	for len(data) > 0 && len(events) < n {
		event := cut()
		if len(event) > longest {
			event = slices.Concat(event[:longest/2], event[len(event)-longest/2:])
		}
		name := bytes.TrimSpace(data[bytes.LastIndexByte(data, '\n')+1:])
		if len(event) > 0 && bytes.HasPrefix(name, []byte("event:")) {
			if cut(); idleEvent().Match(name) {
				continue
			}
			events = append(events, slices.Concat(name, []byte("\n"), event))
		} else if len(event) > 0 && !idleEvent().Match(event) {
			events = append(events, event)
		}
	}
	return events
}

// isObject reports whether an event begins a JSON object, and closes it or not.
func isObject(event []byte, closed bool) bool {
	event = event[bytes.LastIndexByte(event, '\n')+1:]
	event = bytes.Trim(bytes.TrimPrefix(event, []byte("data:")), " \x1e")
	return bytes.HasPrefix(event, []byte(`{"`)) && bytes.HasSuffix(event, []byte("}")) == closed
}
