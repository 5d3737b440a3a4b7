package store

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/fault"
)

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	old, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = old.Close() }()
	if _, err := old.Exec(`
		CREATE TABLE runs (id TEXT PRIMARY KEY, key TEXT NOT NULL, owner TEXT NOT NULL, provider TEXT NOT NULL, status TEXT NOT NULL,
			submitting INTEGER NOT NULL DEFAULT 0, copies INTEGER NOT NULL DEFAULT 0, collected INTEGER NOT NULL DEFAULT 0, created INTEGER NOT NULL,
			updated INTEGER NOT NULL, conversation TEXT NOT NULL DEFAULT '', prompt TEXT NOT NULL, result TEXT NOT NULL DEFAULT '', raw TEXT NOT NULL DEFAULT '');
		CREATE INDEX runs_by_key ON runs (key) WHERE collected = 0;
		CREATE INDEX runs_by_age ON runs (created);
		CREATE TABLE sends (provider TEXT PRIMARY KEY, at INTEGER NOT NULL);
		ALTER TABLE runs ADD COLUMN client TEXT NOT NULL DEFAULT '';
		CREATE VIRTUAL TABLE knowledge USING fts5 (path UNINDEXED, stamp UNINDEXED, name, body, tokenize = 'porter unicode61 remove_diacritics 2');
		PRAGMA user_version = 3;
		INSERT INTO runs (id, key, owner, provider, status, created, updated, prompt, raw) VALUES ('r_1', 'k', 'o', 'claude', 'complete', 1, 2, 'Why?', 'Because.')`); err != nil {
		t.Fatal(err)
	}
	s := New(path)
	defer func() { _ = s.Close() }()
	if run, err := s.Get(t.Context(), "r_1"); err != nil || run.Prompt != "Why?" || run.Raw != "Because." || run.Client != "" {
		t.Errorf("got %+v, %v", run, err)
	}
	if err := s.SyncKnowledge(t.Context(), map[string]string{"a.md": "1"}, func(string) string { return "A note" }); err != nil {
		t.Error(err)
	}
}

func TestALockedOrFullDatabaseIsExplained(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	s, other := New(path), New(path)
	defer func() { _, _ = s.Close(), other.Close() }()
	wantFailure := func(setting, cause string) {
		t.Helper()
		_, _ = s.exec(t.Context(), setting)
		_, err := s.Begin(t.Context(), Run{ID: "r_1", Prompt: strings.Repeat("long ", 1<<16)}, 0, nil)
		if !fault.Is(err, fault.Storage) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	_ = other.transact(t.Context(), func(*sql.Tx) error {
		wantFailure(`PRAGMA busy_timeout = 0`, "locked")
		return nil
	})
	wantFailure(`PRAGMA max_page_count = 1`, "full")
}
