package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Match is a site knowledge document that a search found.
type Match struct{ Path, Excerpt string }

var (
	// These scripts put no spaces between words, so each character is indexed as a word.
	unspaced   = lazy.Regexp(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`)
	searchWord = lazy.Regexp(`[\pL\pN\pM]+`)
	stopWords  = strings.Fields("a an and are can do does for from how i in is it me my not of on or please the this to what with")
)

// wordBreak separates words in the index, and is removed from excerpts.
const wordBreak = "\x1f"

func spaced(text string) string { return unspaced().ReplaceAllString(text, wordBreak+"$0"+wordBreak) }

// SyncKnowledge makes the index contain exactly these documents. It reads only those whose stamp has changed.
func (s *Store) SyncKnowledge(ctx context.Context, stamps map[string]string, read func(path string) string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM knowledge WHERE (path, stamp) NOT IN (SELECT key, value FROM json_each(?))`, string(jsontext.Encode(stamps))); err != nil {
			return err
		}
		missing := maps.Clone(stamps)
		for path, err := range query(ctx, tx.QueryContext, scanText, `SELECT path FROM knowledge`) {
			if delete(missing, path); err != nil {
				return err
			}
		}
		for path, stamp := range missing {
			if _, err := tx.ExecContext(ctx, `INSERT INTO knowledge (path, stamp, name, body) VALUES (?, ?, ?, ?)`, path, stamp, spaced(path), spaced(read(path))); err != nil {
				return err
			}
		}
		return nil
	})
}

// SearchKnowledge ranks the documents that have any of the wanted words, which are never read as syntax.
// If folder is set, it searches only that folder and the top level.
func (s *Store) SearchKnowledge(ctx context.Context, wanted, folder string, limit int) (found []Match, err error) {
	const maxWords = 64
	words := searchWord().FindAllString(strings.ToLower(wanted), maxWords)
	if significant := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(stopWords, w) }); len(significant) > 0 {
		words = significant
	}
	if len(words) == 0 {
		return nil, nil
	}
	scan := func(row *sql.Rows) (m Match, err error) { err = row.Scan(&m.Path, &m.Excerpt); return m, err }
	for m, err := range query(ctx, s.rows, scan, `SELECT path, snippet(knowledge, 3, '', '', '…', 64) FROM knowledge
		WHERE knowledge MATCH ?1 AND (?2 = '' OR instr(path, ?2 || '/') = 1 OR instr(path, '/') = 0) ORDER BY rank LIMIT ?3`,
		spaced(`"`+strings.Join(words, `" OR "`)+`"`), folder, limit) {
		if err != nil {
			return nil, err
		}
		found = append(found, Match{m.Path, strings.ReplaceAll(m.Excerpt, wordBreak, "")})
	}
	return found, nil
}
