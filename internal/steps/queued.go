package steps

import (
	"context"
	"encoding/json"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Queue makes a call again as a job, which waits for its turn at the browser for as long as that takes.
func Queue(ctx context.Context, m *work.Manager, c *call.Call, waitsFor string) (*call.Result, error) {
	return Start(ctx, m, c, work.Call, 100*time.Millisecond, func(ctx context.Context, j *Job) *call.Result {
		j.SetProgress(waitsFor)
		reply := j.Call.Nested(ctx, c.Tool, c.Arguments)
		data := map[string]any{"status": work.Complete}
		_ = json.Unmarshal(reply.Data, &data) // a tool may have none
		out := new(call.Result).Relay(reply).With(data)
		out.Image, out.Failed, out.Outcome.Result = reply.Image, reply.IsError, reply.Outcome
		return out
	})
}
