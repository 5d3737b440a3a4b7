package store

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Match is a site knowledge document that a search found.
type Match struct{ Path, Excerpt string }

var (
	// These scripts put no spaces between words, so each character is indexed as a word.
	unspaced   = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`)
	searchWord = regexp.MustCompile(`[\pL\pN\pM]+`)
	stopWords  = strings.Fields("a an and are can do does for from how i in is it me my not of on or please the this to what with")
)

// wordBreak separates words in the index, and is removed from excerpts.
const wordBreak = "\x1f"

func spaced(text string) string { return unspaced.ReplaceAllString(text, wordBreak+"$0"+wordBreak) }

// SyncKnowledge makes the index contain exactly these documents. It reads only those whose stamp has changed.
func (s *Store) SyncKnowledge(ctx context.Context, stamps map[string]string, read func(path string) string) error {
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	current, outdated, err := indexed(ctx, tx, stamps)
	for _, row := range outdated {
		_, failed := tx.ExecContext(ctx, `DELETE FROM knowledge WHERE rowid = ?`, row)
		err = errors.Join(err, failed)
	}
	for path, stamp := range stamps {
		if !current[path] && err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO knowledge (path, stamp, name, body) VALUES (?1, ?2, ?3, ?4)`, path, stamp, spaced(path), spaced(read(path)))
		}
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

func indexed(ctx context.Context, tx *sql.Tx, stamps map[string]string) (current map[string]bool, outdated []int64, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT rowid, path, stamp FROM knowledge`)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rows.Close() }()
	for current = map[string]bool{}; rows.Next(); {
		var (
			row         int64
			path, stamp string
		)
		if err := rows.Scan(&row, &path, &stamp); err != nil {
			return nil, nil, err
		}
		if current[path] = stamps[path] == stamp; !current[path] {
			outdated = append(outdated, row)
		}
	}
	return current, outdated, rows.Err()
}

// SearchKnowledge ranks the documents that have any of the query's words, which are never read as syntax.
// If folder is set, it searches only that folder and the top level.
func (s *Store) SearchKnowledge(ctx context.Context, query, folder string, limit int) (found []Match, err error) {
	const maxWords = 64
	words := searchWord.FindAllString(strings.ToLower(query), maxWords)
	if significant := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(stopWords, w) }); len(significant) > 0 {
		words = significant
	}
	db, err := s.open(ctx)
	if err != nil || len(words) == 0 {
		return nil, err
	}
	rows, err := db.QueryContext(ctx, `SELECT path, snippet(knowledge, 3, '', '', '…', 64) FROM knowledge
		WHERE knowledge MATCH ?1 AND (?2 = '' OR instr(path, ?2 || '/') = 1 OR instr(path, '/') = 0) ORDER BY rank LIMIT ?3`,
		spaced(`"`+strings.Join(words, `" OR "`)+`"`), folder, limit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var m Match
		if err := rows.Scan(&m.Path, &m.Excerpt); err != nil {
			return nil, err
		}
		m.Excerpt = strings.ReplaceAll(m.Excerpt, wordBreak, "")
		found = append(found, m)
	}
	return found, rows.Err()
}
