// Package store keeps prompt runs, and the index of site knowledge, in SQLite, where several processes can share them.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver
)

// version is the schema's version. A change needs a migration from each released one.
const version = 3

const schema = `
CREATE TABLE runs (
	id           TEXT PRIMARY KEY,
	key          TEXT NOT NULL,
	owner        TEXT NOT NULL,
	provider     TEXT NOT NULL,
	status       TEXT NOT NULL,
	submitting   INTEGER NOT NULL DEFAULT 0,
	copies       INTEGER NOT NULL DEFAULT 0,
	collected    INTEGER NOT NULL DEFAULT 0,
	created      INTEGER NOT NULL,
	updated      INTEGER NOT NULL,
	conversation TEXT NOT NULL DEFAULT '',
	prompt       TEXT NOT NULL,
	result       TEXT NOT NULL DEFAULT '',
	raw          TEXT NOT NULL DEFAULT '',
	client       TEXT NOT NULL DEFAULT ''
);
CREATE INDEX runs_by_key ON runs (key) WHERE collected = 0;
CREATE INDEX runs_by_age ON runs (created);
CREATE TABLE sends (provider TEXT PRIMARY KEY, at INTEGER NOT NULL);
CREATE VIRTUAL TABLE knowledge USING fts5 (path UNINDEXED, stamp UNINDEXED, name, body, tokenize = 'porter unicode61 remove_diacritics 2');
`

// Store is the database. It is opened on first use, and is safe for concurrent use.
type Store struct {
	path string

	mu     sync.Mutex
	db     *sql.DB
	lease  *flock.Flock // held while this process owns runs
	owner  string
	closed bool
}

// New touches no file.
func New(path string) *Store { return &Store{path: path} }

func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the run store is closed")
	}
	if s.db == nil {
		db, err := openDatabase(ctx, s.path)
		if err != nil {
			return nil, fmt.Errorf("open the run store %s: %w", s.path, explain(err))
		}
		s.db = db
	}
	return s.db, nil
}

func (s *Store) exists() bool {
	_, err := os.Stat(s.path)
	return !errors.Is(err, os.ErrNotExist)
}

func openDatabase(ctx context.Context, path string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Switching a new file to WAL does not wait for other processes by itself.
	setup := flock.New(path + ".lock")
	if err := setup.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = setup.Close() }()
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		// SQLite gives its side files the mode of the database.
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(NORMAL)", "secure_delete(FAST)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// An index is no part of the format, so every release reads the file with or without it.
	_, _ = db.ExecContext(ctx, `CREATE INDEX IF NOT EXISTS runs_by_provider ON runs (provider, created)`)
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	var found int
	switch err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&found); {
	case err != nil || found == version:
		return err
	case found > version:
		return fmt.Errorf("it has format version %d, and this release reads up to %d: upgrade webpuppet-mcp", found, version)
	case found != 0:
		return fmt.Errorf("it has format version %d, which no release wrote: move it away to start a new one", found)
	}
	_, err := db.ExecContext(ctx, fmt.Sprintf("BEGIN IMMEDIATE; %s; PRAGMA user_version = %d; COMMIT", schema, version))
	return err
}

// Close gives up this process's unfinished runs, which another may then recover.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	var err error
	if s.db != nil {
		err = s.db.Close()
	}
	if s.lease != nil {
		err = errors.Join(err, s.lease.Close())
		_ = os.Remove(s.lease.Path())
	}
	return err
}

// ownersDir has a lock file for each process that owns runs. The system frees the lock however the process ends.

func (s *Store) ownersDir() string { return filepath.Join(filepath.Dir(s.path), "owners") }

func (s *Store) self() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lease != nil {
		return s.owner, nil
	}
	if err := os.MkdirAll(s.ownersDir(), 0o700); err != nil {
		return "", err
	}
	s.forgetDeadOwners()
	owner := fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()[:8])
	lease := flock.New(filepath.Join(s.ownersDir(), owner))
	if err := lease.Lock(); err != nil {
		return "", err
	}
	s.lease, s.owner = lease, owner
	return owner, nil
}

func (s *Store) forgetDeadOwners() {
	entries, _ := os.ReadDir(s.ownersDir())
	for _, entry := range entries {
		// A new file may be one that its owner is about to lock.
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute && !s.Alive(entry.Name()) {
			_ = os.Remove(filepath.Join(s.ownersDir(), entry.Name()))
		}
	}
}

// Alive reports whether the process that owns a run is still running.
func (s *Store) Alive(owner string) bool {
	probe := flock.New(filepath.Join(s.ownersDir(), filepath.Base(owner)), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}
