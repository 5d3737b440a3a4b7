package app

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

// StartLogging sends the process's logs to stderr or the log file, and never to stdout.
func (s Settings) StartLogging() error {
	out, level := os.Stderr, slog.LevelWarn
	if s.LogFile != "" {
		path := expandHome(s.LogFile)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			out, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		}
		if err != nil {
			return fmt.Errorf("--log-file: %w", err)
		}
		level = slog.LevelInfo
	}
	if s.Verbose {
		level = slog.LevelDebug
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})))
	return nil
}
