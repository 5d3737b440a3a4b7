package app

import (
	"context"
	"log/slog"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human/control"
)

// openToOwner lets the console see this process's clients. One that only reads its status never needs that.
func (s *Shared) openToOwner() {
	s.opening.Do(func() {
		if err := control.Serve(s.web, s.localClients); err != nil {
			slog.Warn("the console cannot reach this process", "error", err)
		}
	})
}

func (s *Shared) localClients() (all []control.Local) {
	for key, connected := range s.clients.Range {
		a := key.(*App)
		for _, w := range a.Pool.Workspaces() {
			if w.Name() == "" {
				continue
			}
			pause := func(ctx context.Context) {
				scope := a.Guard.Begin("console", guard.Caller{Client: w.Name()})
				w.Pause(ctx, scope, "", true)
				scope.End(guard.Outcome{Result: "paused"})
			}
			all = append(all, control.Local{Client: control.Client{ID: w.ID, Name: w.Name(), PID: a.PID, Gone: !connected.(bool)}, Requests: w.Requests, Pause: pause})
		}
	}
	return all
}
