package scripts

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	maxLog      = 10_000 // bytes
	maxKept     = 100    // of findings, and of failures
	maxQueued   = 64 << 20
	pictureMark = "[picture]"
)

// inOwnTabs are the tools that need no session, and so can run side by side.
var inOwnTabs = []string{"prompt", "compare", "result"}

// host makes one script's calls, in the order in which it asked for them.
type host struct {
	ctx     context.Context
	cancel  context.CancelFunc
	call    *call.Call
	session string
	last    <-chan struct{} // closes when the next call may begin
	pending sync.WaitGroup

	mu           sync.Mutex
	made, queued int
	log          []string
	logged       int
	findings     []screening.Finding
	stops        map[int]stop
	picture      *call.Image // the last
	pictures     []string
}

// stop is a call that threw in the script: it failed, or is not over.
type stop struct {
	call.Reply
	tool string
}

func newHost(ctx context.Context, c *call.Call, session string) *host {
	whole := *c
	whole.Client.Whole = true // a script has no context to spare
	first := make(chan struct{})
	close(first)
	h := &host{call: &whole, session: session, last: first, stops: map[int]stop{}}
	h.ctx, h.cancel = context.WithCancel(ctx)
	return h
}

// close drops the calls that have not begun, and returns when the rest have ended.
func (h *host) close() {
	h.cancel()
	h.pending.Wait()
}

func (h *host) Log(line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.logged += len(line) + 1; h.logged <= maxLog {
		h.log = append(h.log, line)
	} else if len(h.log) == 0 || h.log[len(h.log)-1] != "…" {
		h.log = append(h.log, "…")
	}
}

func (h *host) Call(id int, tool string, arguments json.RawMessage, answer func(string)) {
	tool = strings.TrimPrefix(tool, call.Prefix)
	h.mu.Lock()
	h.queued += len(arguments)
	crowded := h.queued > maxQueued
	if crowded {
		h.queued, arguments = h.queued-len(arguments), nil
	}
	h.mu.Unlock()
	before, over := h.last, make(chan struct{})
	h.last = over
	letNextBegin := sync.OnceFunc(func() { close(over) })
	h.pending.Go(func() {
		defer letNextBegin()
		if <-before; h.ctx.Err() != nil {
			return
		}
		if slices.Contains(inOwnTabs, tool) {
			letNextBegin()
		}
		var reply call.Reply
		if crowded {
			reply = call.Refused(fault.New(fault.TooLarge, "the calls that are waiting have more than 64 MB of arguments, which is the limit"))
		} else {
			reply = h.call.Nested(h.ctx, tool, h.inSession(tool, arguments))
		}
		encoded := h.note(id, tool, len(arguments), reply)
		go answer(encoded) // which waits while the script is busy
	})
}

// inSession gives a call the script's session, unless it names its own.
func (h *host) inSession(tool string, arguments json.RawMessage) any {
	takesSession := func(t call.Tool) bool { return t.Name == call.Prefix+tool && t.Schema.Properties["session_id"] != nil }
	var given map[string]json.RawMessage
	if h.session == session.DefaultSession || slices.Contains(inOwnTabs, tool) || !slices.ContainsFunc(h.call.Reachable(), takesSession) ||
		json.Unmarshal(arguments, &given) != nil || given == nil || given["session_id"] != nil {
		return arguments
	}
	given["session_id"], _ = json.Marshal(h.session)
	return given
}

// note keeps what the script's result will need, and returns the reply as the script gets it.
func (h *host) note(id int, tool string, size int, reply call.Reply) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.made, h.queued = h.made+1, h.queued-size
	h.findings = append(h.findings, reply.Findings[:min(len(reply.Findings), maxKept-len(h.findings))]...)
	given := map[string]any{"text": reply.Text, "data": reply.Data, "value": reply.Value}
	if reply.Image != nil {
		encoded := base64.StdEncoding.EncodeToString(reply.Image.Data)
		h.picture, h.pictures, given["image"] = reply.Image, append(h.pictures[max(0, len(h.pictures)-16):], encoded), encoded
	}
	// An unfinished prompt throws, or its empty text would pass for the answer.
	unfinished := reply.Outcome == string(work.NeedsHuman) || tool == "prompt" && reply.Outcome != string(work.Complete)
	if reply.IsError || unfinished {
		failure := cmp.Or(reply.Failure(), fault.New(fault.Code(reply.Outcome), "%s", reply.Text))
		given["error"] = map[string]any{"code": failure.Code, "message": failure.Error(), "call": id}
		h.stops[id] = stop{reply, tool}
		if len(h.stops) > maxKept {
			delete(h.stops, slices.Min(slices.Collect(maps.Keys(h.stops))))
		}
	}
	encoded, _ := json.Marshal(given) // of text and JSON
	return string(encoded)
}

// withoutPictures keeps base64 out of a value. The last picture comes as an image.
func (h *host) withoutPictures(value string) string {
	for _, picture := range h.pictures {
		value = strings.ReplaceAll(value, picture, pictureMark)
	}
	return value
}
