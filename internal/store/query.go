package store

import (
	"context"
	"database/sql"
	"iter"
)

func (s *Store) exec(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	db, err := s.open(ctx)
	if err != nil {
		return false, err
	}
	result, err := db.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, explain(err)
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (s *Store) rows(ctx context.Context, statement string, args ...any) (*sql.Rows, error) {
	db, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	return db.QueryContext(ctx, statement, args...)
}

// transact commits if do succeeds.
func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return explain(err)
	}
	return explain(tx.Commit())
}

type querier func(ctx context.Context, statement string, args ...any) (*sql.Rows, error)

// query yields each row through scan, and then any error of the query.
func query[T any](ctx context.Context, ask querier, scan func(*sql.Rows) (T, error), statement string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		rows, err := ask(ctx, statement, args...)
		if err == nil {
			defer func() { _ = rows.Close() }()
			for rows.Next() {
				if !yield(scan(rows)) {
					return
				}
			}
			err = rows.Err()
		}
		if err != nil {
			yield(*new(T), explain(err))
		}
	}
}
