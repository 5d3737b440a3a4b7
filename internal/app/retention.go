package app

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const defaultRetention = 30 * 24 * time.Hour

// retention is the home's record of how long things are kept, so that no process applies its default over a choice
// that the owner gave to another.
type retention struct {
	Version int `json:"version"`
	// Seconds is zero for no limit.
	Seconds float64 `json:"seconds"`
	// From is when removal may begin.
	From time.Time `json:"from,omitzero"`
}

// recordRetention makes this process's choice the home's. A home with no record may have a choice in a client's config,
// so the default waits one period for that client to start.
func (a *App) recordRetention() error {
	chosen := retention{Version: 1, Seconds: a.durations.retention.Seconds()}
	if a.Settings.Retention == "" {
		if _, err := os.Stat(a.Paths.retention()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		chosen.Seconds, chosen.From = defaultRetention.Seconds(), time.Now().Add(defaultRetention)
	}
	draft, err := atomicfile.Begin(a.Paths.Data, filepath.Base(a.Paths.retention()))
	if err != nil {
		return err
	}
	draft.KeepExisting = a.Settings.Retention == ""
	if err := draft.Save(jsontext.Encode(chosen)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// expiry returns the time before which things have expired. A record that cannot be read lets nothing expire.
func (a *App) expiry() (cutoff time.Time, expires bool) {
	var r retention
	data, err := os.ReadFile(a.Paths.retention())
	if err != nil || json.Unmarshal(data, &r) != nil || r.Version != 1 || r.Seconds <= 0 || time.Now().Before(r.From) {
		return cutoff, false
	}
	return time.Now().Add(-time.Duration(r.Seconds * float64(time.Second))), true
}

// RemoveExpired removes the runs and artifacts that are older than the home keeps them. It is for a process that stores
// them: one that only reads must not call it.
func (a *App) RemoveExpired(ctx context.Context) {
	err := a.retentionRecorded()
	if cutoff, expires := a.expiry(); err == nil && expires {
		a.folders.RemoveArtifactsBefore(ctx, cutoff)
		err = a.Store.RemoveBefore(ctx, cutoff)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("expired runs were not removed", "error", err)
	}
}

// KeepTidy removes the hand-off links of servers that have exited, and then what has expired, hourly until ctx ends.
func (a *App) KeepTidy(ctx context.Context) {
	localweb.Published(a.Paths.Handoffs())
	a.RemoveExpired(ctx)
	wait.Every(ctx, time.Hour, func() { a.RemoveExpired(ctx) })
}
