package steps

import (
	"context"
	"encoding/json"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Queue runs an admitted call again as a job, which waits for its turn at the browser for as long as that takes.
func Queue(ctx context.Context, m *work.Manager, c *call.Call, waitsFor string, run call.Runner) (*call.Result, error) {
	return Start(ctx, m, c, work.Call, 100*time.Millisecond, func(ctx context.Context, j *Job) *call.Result {
		j.SetProgress(waitsFor)
		again := *c
		again.Scope, again.Client.Progress = j.scope, nil
		out, err := run(ctx, &again)
		if err != nil {
			return new(call.Result).Fail(again.RedactFailure(err))
		}
		data := map[string]any{"status": work.Complete}
		if out.Data != nil {
			_ = json.Unmarshal(jsontext.Encode(out.Data), &data) // it is an object
		}
		return out.With(data)
	})
}
