package ending

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// endSignal is what a stream's last events say about the answer, as far as they use common words for it.
type endSignal int

const (
	noSignal      endSignal = iota
	saidDone                // the answer is over
	saidError               // the answer failed
	saidTruncated           // the answer is incomplete, as when the model was stopped by a limit on its length
	saidPaused              // this stream is over, but the answer goes on in another, as after a tool's call
	saidMore                // it stops in the middle of an event or a message, or says that more follows
	repeating               // its last event is just like the one before, so no page could take it for the end
)

// Quotes inside an answer's text are escaped, so an answer cannot match the patterns for JSON.
const (
	kindField   = `type|event|kind|status|state|op`
	eventName   = `(^event: ?|"(` + kindField + `)": ?")`
	reasonField = `"(finish|stop|done|end)?_?reason": ?`
	doneFlag    = `"(is_?)?(done|finished|final|completed?)": ?`
)

var (
	doneEvent = pattern(`^(data: ?)?\[DONE\]$|` + doneFlag + `true|"finish_?reason": ?"stop"|` +
		eventName + `((response|message|turn|stream|chat|run)[._-]?)?(done|end|eos|stop|finish|finished|completed?)("|$)`)
	truncatedEvent = pattern(reasonField + `"(length|max_?(output_?)?tokens|token_?limit|content[_-]?filter|safety|recitation|model_context_window_exceeded)"|` +
		`"(is_?)?(truncated|incomplete|interrupted)": ?true|` + eventName + `(\w+[._-])?(incomplete|truncated|max_tokens|interrupted|aborted|cancell?ed)("|$)`)
	pausedEvent  = pattern(reasonField + `"(tool[_-]?(calls?|use)|function_call|pause_turn)"|` + eventName + `(more|continue|requires_action)("|$)`)
	stopReason   = pattern(reasonField + `"(stop|end_turn)"`)
	usageEvent   = pattern(`"usage": ?\{`)
	messageField = pattern(`"(?:message|error|detail|error_?text|text)": ?("(?:[^"\\]|\\.){1,600}")`)
	moreEvent    = pattern(doneFlag + `false|"finish_?reason": ?null|"(status|state)": ?"(running|pending|streaming|generating|in[_-]progress)"`)
	errorEvent   = pattern(`^(data: ?)?\{"error": ?(\{"|"[^"]|true)|` + eventName + `((response|message|turn|stream|chat|run)[._-]?)?(error|failed)("|$)`)
	// A step such as a tool call may end, or fail, while the answer goes on.
	stepEvent    = pattern(eventName + `\w*(tool|think|reason|search|step)`)
	pauseEvent   = pattern(eventName + `(paus|wait)`)
	stepEndWords = pattern(`(end|done|finish|complet|stop)`)
	// A stream that announces its start also announces its end, so it cannot end on a piece of text.
	startEvent = pattern(eventName + `((response|message|turn|stream|chat|run)[._-]?)?(start|started|begin|created)("|$)`)
	pieceEvent = pattern(eventName + `[\w.-]*(delta|token|chunk|text|append)("|$)`)
	kindKey    = pattern(`^(` + kindField + `)$`)
	idleEvent  = pattern(`^(:.*|(id|retry):.*|(data: ?)?(\{\}|ping|pong|\d)?)$|` + eventName + `(ping|pong|heartbeat|keep[_-]?alive)("|$)|^\{"type":6\}$`)
)

func pattern(source string) func() *regexp.Regexp {
	return lazy.Regexp(`(?im)` + source)
}

// endingOf reads the end of a body. An error still counts when the usual last event follows it.
func endingOf(data []byte) endSignal {
	// A reason for stopping may be followed by the usage, and then by the closing event.
	events := lastEvents(data, 4)
	says := func(i int, what func() *regexp.Regexp) bool {
		return i < len(events) && what().Match(events[i]) && !stepEvent().Match(events[i])
	}
	closesWith := func(what func() *regexp.Regexp) bool {
		for i := range events {
			if says(i, what) {
				return true
			}
			if i > 0 && says(i, stopReason) || says(i, pieceEvent) && !says(i, usageEvent) {
				break
			}
		}
		return false
	}
	switch {
	case !isFramed(data):
		return noSignal
	case says(0, errorEvent), says(0, doneEvent) && says(1, errorEvent):
		return saidError
	case closesWith(truncatedEvent):
		return saidTruncated
	case closesWith(pausedEvent):
		return saidPaused
	case says(0, doneEvent):
		return saidDone
	case says(1, doneEvent): // what follows the end, such as a title, says nothing of the answer
		return noSignal
	case len(events) >= 2 && !bytes.HasSuffix(data, []byte("\n")) && isObject(events[0], false) && isObject(events[1], true),
		says(0, moreEvent), leavesAnswerOpen(data),
		says(0, pieceEvent) && !bytes.Contains(events[0], []byte("true")) && startEvent().Match(data[:min(len(data), 512)]):
		return saidMore
	case len(events) >= 2 && shapeOf(events[0]) != "" && shapeOf(events[0]) == shapeOf(events[1]):
		return repeating
	}
	return noSignal
}

// endingOfPoll reads a whole JSON reply, which may list earlier messages before the one that matters.
func endingOfPoll(data []byte) endSignal {
	data = truncateMiddle(data)
	lastMatch := func(what func() *regexp.Regexp) int {
		if matches := what().FindAllIndex(data, -1); matches != nil {
			return matches[len(matches)-1][0]
		}
		return -1
	}
	switch done, failed := lastMatch(doneEvent), lastMatch(errorEvent); {
	case moreEvent().Match(data):
		return saidMore
	case lastMatch(truncatedEvent) > lastMatch(stopReason):
		return saidTruncated
	case failed > done:
		return saidError
	case done >= 0:
		return saidDone
	}
	return noSignal
}

// messageOf returns the human-readable message of a failed reply, or of the error event at a stream's end.
func messageOf(data []byte) (message string) {
	if !json.Valid(data) {
		events := slices.DeleteFunc(lastEvents(data, 2), func(event []byte) bool { return !errorEvent().Match(event) })
		data = bytes.Join(events, nil)
	}
	if match := messageField().FindSubmatch(truncateMiddle(data)); match != nil {
		_ = json.Unmarshal(match[1], &message) // a bad escape leaves it empty
	}
	return message
}

// endsInStep reports whether a stream's last event begins a piece of work, such as a tool's call.
func endsInStep(data []byte) bool {
	events := lastEvents(data, 1)
	return len(events) == 1 && (pauseEvent().Match(events[0]) || stepEvent().Match(events[0]) && !stepEndWords().Match(events[0]))
}

// leavesAnswerOpen reports whether a stream in a well-known protocol has begun a message and not ended it.
func leavesAnswerOpen(data []byte) bool {
	return leavesOpen(data, "message_start", "message_stop") || leavesOpen(data, "text-start", "text-end")
}

// leavesOpen reports whether a stream has an event of the first type with none of the second after it.
func leavesOpen(data []byte, opening, closing string) bool {
	at := bytes.LastIndex(data, []byte(`"type":"`+opening+`"`))
	return at >= 0 && !bytes.Contains(data[at:], []byte(closing))
}

// shapeOf is a JSON event without the text and numbers that it carries, or empty for any other event.
func shapeOf(event []byte) string {
	start := bytes.IndexAny(event, "{[")
	var value any
	if start < 0 || json.Unmarshal(event[start:], &value) != nil {
		return ""
	}
	shape, _ := json.Marshal(stripValues(value)) // it has just been decoded
	return string(event[:start]) + string(shape)
}

func stripValues(value any) any {
	switch v := value.(type) {
	case string:
		return v != ""
	case float64:
		return 0
	case []any:
		for i := range v {
			v[i] = stripValues(v[i])
		}
	case map[string]any:
		for key := range v {
			if _, nested := v[key].(map[string]any); nested || !kindKey().MatchString(key) {
				v[key] = stripValues(v[key])
			}
		}
	}
	return value
}

// truncateMiddle keeps the two ends of a long event, where its fields are.
func truncateMiddle(event []byte) []byte {
	const kept = 2048
	if len(event) <= 2*kept {
		return event
	}
	return slices.Concat(event[:kept], event[len(event)-kept:])
}

// isFramed distinguishes a stream of events from bare text, in which an answer may say anything.
func isFramed(data []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	field, _, hasField := bytes.Cut(first, []byte(":"))
	start := bytes.IndexAny(first[:min(len(first), 12)], "{[")
	return hasField && slices.Contains([]string{"data", "event", "id", "retry", ""}, string(field)) ||
		start >= 0 && json.Valid(bytes.TrimRight(first[start:], "\x1e"))
}

// lastEvents returns up to n events, the last first, without keep-alives.
func lastEvents(data []byte, n int) (events [][]byte) {
	cut := func() (line []byte) {
		at := bytes.LastIndexByte(data, '\n')
		line, data = bytes.TrimSpace(data[at+1:]), data[:max(at, 0)]
		return line
	}
	for len(data) > 0 && len(events) < n {
		event := truncateMiddle(cut())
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

// isBinary reports whether a body is binary, so that at most the text in it can be read.
func isBinary(data []byte) bool {
	return slices.ContainsFunc(data[:min(len(data), 512)], func(b byte) bool { return b < 0x1b && b != '\n' && b != '\r' && b != '\t' || b > 0xf4 })
}
