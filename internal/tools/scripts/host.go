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
	maxKept     = 100    // of failures
	maxQueued   = 64 << 20
	pictureMark = "[picture]"
)

// sessionlessTools open their own tabs, and so can run concurrently.
var sessionlessTools = []string{"prompt", "compare", "result"}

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
	failures     map[int]failedCall
	picture      *call.Image // the last
	pictures     []string
}

// failedCall is a call that threw in the script, because it failed or has not finished.
type failedCall struct {
	call.Reply
	tool string
}

func newHost(ctx context.Context, c *call.Call, session string) *host {
	whole := *c
	whole.Client.Whole = true // a script needs no paging
	first := make(chan struct{})
	close(first)
	h := &host{call: &whole, session: session, last: first, failures: map[int]failedCall{}}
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
	queueFull := h.queued > maxQueued
	if queueFull {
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
		if slices.Contains(sessionlessTools, tool) {
			letNextBegin()
		}
		var reply call.Reply
		if queueFull {
			reply = call.Refused(fault.New(fault.TooLarge, "the calls that are waiting have more than 64 MB of arguments, which is the limit"))
		} else {
			reply = h.call.Nested(h.ctx, tool, h.inSession(tool, arguments))
		}
		encoded := h.record(id, tool, len(arguments), reply)
		go answer(encoded) // it blocks while the script is busy
	})
}

// inSession gives a call the script's session, unless it names its own.
func (h *host) inSession(tool string, arguments json.RawMessage) any {
	takesSession := func(t call.Tool) bool { return t.Name == call.Prefix+tool && t.Schema.Properties["session_id"] != nil }
	var given map[string]json.RawMessage
	if h.session == session.DefaultSession || slices.Contains(sessionlessTools, tool) || !slices.ContainsFunc(h.call.Reachable(), takesSession) ||
		json.Unmarshal(arguments, &given) != nil || given == nil || given["session_id"] != nil {
		return arguments
	}
	given["session_id"], _ = json.Marshal(h.session)
	return given
}

// record keeps what the script's result will need, and returns the reply as the script gets it.
func (h *host) record(id int, tool string, size int, reply call.Reply) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.made, h.queued = h.made+1, h.queued-size
	h.findings = call.AppendDistinct(h.findings, reply.Findings)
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
		h.failures[id] = failedCall{reply, tool}
		if len(h.failures) > maxKept {
			delete(h.failures, slices.Min(slices.Collect(maps.Keys(h.failures))))
		}
	}
	encoded, _ := json.Marshal(given) // of text and JSON
	return string(encoded)
}

// withoutPictures keeps base64 out of a value. The last picture is returned as an image.
func (h *host) withoutPictures(value string) string {
	for _, picture := range h.pictures {
		value = strings.ReplaceAll(value, picture, pictureMark)
	}
	return value
}
