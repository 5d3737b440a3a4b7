package store

import (
	"database/sql"
	"path/filepath"
	"testing"
)

func TestARunStoredAtVersionOneIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	old, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = old.Close() }()
	if _, err := old.Exec(migrations[0] + `; PRAGMA user_version = 1;
		INSERT INTO runs (id, key, owner, provider, status, created, updated, prompt, raw) VALUES ('r_1', 'k', 'o', 'claude', 'complete', 1, 2, 'Why?', 'Because.')`); err != nil {
		t.Fatal(err)
	}
	s := New(path, 0)
	defer func() { _ = s.Close() }()
	if run, err := s.Get(t.Context(), "r_1"); err != nil || run.Prompt != "Why?" || run.Raw != "Because." || run.Client != "" {
		t.Errorf("got %+v, %v", run, err)
	}
	if err := s.SyncKnowledge(t.Context(), map[string]string{"a.md": "1"}, func(string) string { return "A note" }); err != nil {
		t.Error(err)
	}
}
