package steps

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

// Args are a tool's arguments.
type Args = map[string]any

// Reply is a call's reply, after any wait for the human.
type Reply struct {
	call.Reply
	// Passed is the reason for the last wait for the human.
	Passed intervention.Reason
}

// promptState is as much of a prompt's result as is needed to follow it.
type promptState struct {
	RunID    string `json:"run_id"`
	Provider string
	Watching bool
}

// Do makes a call in the job's session, unless args have a session_id. At a challenge or a pause it waits for the
// human, and then makes the call again unless it had already acted. A prompt is followed to its end.
func (j *Job) Do(ctx context.Context, tool string, args Args) (Reply, error) {
	if spec, known := j.Call.Find(tool); known && spec.Schema.Properties["session_id"] != nil {
		given := args
		args = Args{"session_id": j.Session.ID}
		maps.Copy(args, given)
	}
	var reply Reply
	for missed := 0; ctx.Err() == nil; {
		reply.Reply = j.nested(ctx, tool, args).Reply
		var run promptState
		if _ = json.Unmarshal(reply.Data, &run); run.RunID != "" && tool == "prompt" {
			return j.follow(ctx, run.RunID, reply)
		}
		paused := reply.Outcome == string(fault.Paused) && !reply.Acted
		if !paused && reply.Outcome != string(work.NeedsHuman) {
			return reply, reply.err()
		}
		requests := slices.DeleteFunc(reply.Waits, func(r *human.Request) bool {
			return r.IsApproval() || r.Session != j.Session.ID && (r.Session != "" || !r.IsPause())
		})
		// A pause may have ended as the call did. A second refusal is about something else.
		if missed++; len(requests) > 0 {
			missed = 0
		} else if paused && missed > 1 {
			return reply, reply.err()
		}
		for _, pending := range requests {
			reply.Passed = pending.Challenge().Reason
			if err := j.await(ctx, pending); err != nil {
				return reply, err
			}
		}
		if reply.Acted {
			return reply, nil
		}
	}
	return Reply{}, ctx.Err()
}

func (r Reply) err() error {
	if r.IsError {
		return r.Failure()
	}
	return nil
}

func (j *Job) nested(ctx context.Context, tool string, args Args) Reply {
	parent := *j.Call
	if args["session_id"] == j.Session.ID {
		parent.Client.MayOpen = j.mayOpen
	}
	reply := parent.Nested(ctx, tool, args)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.findings = call.AppendDistinct(j.findings, reply.Findings)
	return Reply{Reply: reply}
}

// Confine limits the session to some addresses until the job ends, except while the human has its tab.
func (j *Job) Confine(to func(address string) bool) { j.confined.Store(&to) }

func (j *Job) mayOpen(address string) bool {
	confined, state := j.confined.Load(), j.State()
	return confined == nil || *confined == nil || state.Request != nil || state.Ended || (*confined)(address)
}

// Open navigates to an address.
func (j *Job) Open(ctx context.Context, address string) error {
	_, err := j.Do(ctx, "navigate", Args{"url": address})
	return err
}

// Try makes a call in the job's session, and does not wait for the human.
func (j *Job) Try(ctx context.Context, tool string, args Args) call.Reply {
	args["session_id"] = j.Session.ID
	return j.nested(ctx, tool, args).Reply
}

// await cancels a hand-off if the job is cancelled. Only the human ends a pause.
func (j *Job) await(ctx context.Context, request *human.Request) error {
	err := j.AwaitHuman(request, func() error { return request.Wait(ctx) })
	if ctx.Err() != nil && !request.IsPause() {
		request.Cancel()
	}
	return err
}

func (j *Job) follow(ctx context.Context, runID string, reply Reply) (Reply, error) {
	for ; ctx.Err() == nil; reply = j.nested(ctx, "result", Args{"run_id": runID}) {
		switch work.Status(reply.Outcome) {
		case work.Running:
		case work.NeedsHuman:
			// The run's next result reports how the wait ended.
			if i := slices.IndexFunc(reply.Waits, func(r *human.Request) bool { return r.RunID == runID || r.IsPause() }); i >= 0 {
				_ = j.await(ctx, reply.Waits[i])
			}
		case work.Unconfirmed:
			// A later step would take the text for the whole answer.
			var run promptState
			if _ = json.Unmarshal(reply.Data, &run); !run.Watching {
				return reply, fault.New(fault.Timeout, "%s gave no proof that its answer had ended", run.Provider).Try("webpuppet_result with run_id `%s` has the text", runID)
			}
		case work.Cancelled:
			return reply, fault.New(fault.Cancelled, "the prompt was cancelled")
		default:
			return reply, reply.err()
		}
	}
	j.nested(context.WithoutCancel(ctx), "result", Args{"run_id": runID, "cancel": true})
	return reply, ctx.Err()
}
