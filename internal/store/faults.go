package store

import (
	"context"
	"database/sql"
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// explain gives the failures that the owner can mend a cause and a remedy.
func explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primary = 0xff // the rest of the code is its detail
	switch failure.Code() & primary {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return fault.New(fault.Storage, "another program keeps the database locked").Try("close whatever has webpuppet.db open")
	case sqlite3.SQLITE_FULL:
		return fault.New(fault.Storage, "the database's disk is full").Try("free some space")
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return damaged()
	}
	return fault.New(fault.Storage, "the database cannot be used: %v", err).Try("run `webpuppet-mcp doctor`")
}

func damaged() error {
	return fault.New(fault.Storage, "the database is damaged, and has been left as it is").
		Try("stop the servers, and move webpuppet.db with its -wal and -shm files away to start a new one; it holds no sign-in, and `sqlite3 FILE .recover` may save its runs")
}

// Check reads the whole database for damage. It makes none if there is none.
func (s *Store) Check(ctx context.Context) error {
	if !s.exists() {
		return nil
	}
	for verdict, err := range query(ctx, s.rows, scanText, `PRAGMA quick_check(1)`) {
		if err != nil || verdict == "ok" {
			return err
		}
	}
	return damaged()
}

func scanText(row *sql.Rows) (text string, err error) {
	err = row.Scan(&text)
	return text, err
}
