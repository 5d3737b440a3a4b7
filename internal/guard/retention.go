package guard

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/webpuppet/webpuppet/internal/wait"
)

// RemoveOldArtifacts removes artifacts older than retention, at once and then hourly until ctx ends. Zero keeps
// them forever. It follows no link, and leaves the allowed folders alone.
func (f Folders) RemoveOldArtifacts(ctx context.Context, retention time.Duration) {
	for retention > 0 && ctx.Err() == nil {
		_ = filepath.WalkDir(f.Artifacts, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path == f.Artifacts {
				return ctx.Err()
			}
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > retention {
				_ = os.Remove(path)
			}
			return ctx.Err()
		})
		_ = wait.Sleep(ctx, time.Hour)
	}
}
