package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
)

// Running is the status of a run that has not ended.
const Running = "running"

// TransientKey begins the key of a run that is removed as soon as it has been collected.
const TransientKey = "transient:"

// ErrNoRun says that no run has that id.
var ErrNoRun = errors.New("no such run")

// Run is one stored prompt and its result.
type Run struct {
	ID string
	// Key is equal for calls that ask the same thing.
	Key string
	// Owner is the process that runs it. Client is the HTTP client that started it, if any.
	Owner, Client string
	Provider      string
	Status        string
	// Submitting says that Send may have been pressed.
	Submitting bool
	// Copies is how many times the conversation already showed the same prompt before Send.
	Copies int
	// Collected says that a caller has received the final result.
	Collected        bool
	Created, Updated time.Time
	Conversation     string
	Prompt           string
	// Result is the screened result as JSON, and Raw the answer before screening.
	Result, Raw string
}

// IsTransient reports whether the run is kept only until it has been collected.
func (r Run) IsTransient() bool { return strings.HasPrefix(r.Key, TransientKey) }

// Has reports whether the prompt or the answer holds every word. The words must be in lower case.
func (r Run) Has(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(r.Prompt + "\n" + r.Raw)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

const selectRuns = `SELECT id, key, owner, client, provider, status, submitting, copies, collected, created, updated, conversation, prompt, result, raw FROM runs `

func scanRun(row *sql.Rows) (r Run, err error) {
	var created, updated int64
	err = row.Scan(&r.ID, &r.Key, &r.Owner, &r.Client, &r.Provider, &r.Status, &r.Submitting, &r.Copies, &r.Collected, &created, &updated,
		&r.Conversation, &r.Prompt, &r.Result, &r.Raw)
	r.Created, r.Updated = time.UnixMilli(created), time.UnixMilli(updated)
	return r, err
}

// Begin stores a new run, owned by this process, and returns it. It returns an earlier run instead if that has the
// same key, is uncollected, was active within the window, and has a client that ours accepts.
func (s *Store) Begin(ctx context.Context, r Run, window time.Duration, ours func(client string) bool) (_ Run, err error) {
	if r.Owner, err = s.self(); err != nil {
		return Run{}, err
	}
	r.Status, r.Created = Running, time.Now()
	err = s.transact(ctx, func(tx *sql.Tx) error {
		for earlier, err := range query(ctx, tx.QueryContext, scanRun, selectRuns+`WHERE key = ? AND collected = 0 AND (status = 'running' OR updated > ?) ORDER BY created DESC`,
			r.Key, r.Created.Add(-window).UnixMilli()) {
			abandoned := earlier.Status == Running && time.Since(earlier.Updated) > window && !s.Alive(earlier.Owner)
			if err != nil || ours(earlier.Client) && !abandoned {
				r = earlier
				return err
			}
		}
		_, err := tx.ExecContext(ctx,
			`INSERT INTO runs (id, key, owner, provider, status, created, updated, conversation, prompt, client) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, ?8, ?9)`,
			r.ID, r.Key, r.Owner, r.Provider, r.Status, r.Created.UnixMilli(), r.Conversation, r.Prompt, r.Client)
		return err
	})
	return r, err
}

// Get returns one run.
func (s *Store) Get(ctx context.Context, id string) (Run, error) { return s.newest(ctx, `id = ?`, id) }

// Uncollected returns the newest run with that key whose result no caller has received, and that is the client's or nobody's.
func (s *Store) Uncollected(ctx context.Context, key, client string) (Run, error) {
	return s.newest(ctx, `key = ? AND collected = 0 AND client IN ('', ?)`, key, client)
}

// SentUncollected is Uncollected for a prompt that may have been sent, and that mayBe accepts.
func (s *Store) SentUncollected(ctx context.Context, provider, client string, mayBe func(Run) bool) (Run, error) {
	for r, err := range query(ctx, s.rows, scanRun, selectRuns+`WHERE provider = ? AND submitting AND collected = 0 AND client IN ('', ?) AND updated > ? ORDER BY created DESC`,
		provider, client, time.Now().Add(-24*time.Hour).UnixMilli()) {
		if err != nil || mayBe(r) {
			return r, err
		}
	}
	return Run{}, ErrNoRun
}

func (s *Store) newest(ctx context.Context, condition string, values ...any) (Run, error) {
	for r, err := range query(ctx, s.rows, scanRun, selectRuns+`WHERE `+condition+` ORDER BY created DESC LIMIT 1`, values...) {
		return r, err
	}
	return Run{}, ErrNoRun
}

// Newest yields the runs, newest first: all of them, or those that come after one in that order.
func (s *Store) Newest(ctx context.Context, after *Run) iter.Seq2[Run, error] {
	// The database is free between batches, however long the caller takes.
	const batchSize = 64
	return func(yield func(Run, error) bool) {
		created, id := int64(math.MaxInt64), ""
		for last := after; ; {
			if last != nil {
				created, id = last.Created.UnixMilli(), last.ID
			}
			var batch []Run
			for r, err := range query(ctx, s.rows, scanRun, selectRuns+`WHERE created <= ?1 AND (created < ?1 OR id < ?2) ORDER BY created DESC, id DESC LIMIT ?3`, created, id, batchSize) {
				if err != nil {
					yield(r, err)
					return
				}
				batch = append(batch, r)
			}
			for i, r := range batch {
				if last = &batch[i]; !yield(r, nil) {
					return
				}
			}
			if len(batch) < batchSize {
				return
			}
		}
	}
}

// Providers returns those that have a run.
func (s *Store) Providers(ctx context.Context) (ids []string, err error) {
	for id, err := range query(ctx, s.rows, scanText, `SELECT DISTINCT provider FROM runs ORDER BY provider`) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// Conversation returns the prompts that were sent in a run's conversation, oldest first, or else the run alone.
func (s *Store) Conversation(ctx context.Context, of Run) (all []Run, err error) {
	for r, err := range query(ctx, s.rows, scanRun, selectRuns+`WHERE provider = ? AND (id = ? OR conversation = ?3 AND ?3 != '' AND submitting) ORDER BY created`, of.Provider, of.ID, of.Conversation) {
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// Find returns the run that a user has named: by "last", or by its id or the start of that, with or without r_.
func (s *Store) Find(ctx context.Context, name string) (Run, error) {
	if name = strings.ToLower(strings.TrimSpace(name)); name == "last" {
		return s.newest(ctx, `prompt != ''`)
	}
	var found []Run
	start := "r_" + strings.TrimPrefix(name, "r_")
	for r, err := range query(ctx, s.rows, scanRun, selectRuns+`WHERE id >= ?1 AND id < ?1 || char(127) ORDER BY id LIMIT 2`, start) {
		if err != nil || r.ID == start {
			return r, err
		}
		found = append(found, r)
	}
	switch {
	case len(found) == 0 || start == "r_":
		return Run{}, ErrNoRun
	case len(found) > 1:
		return Run{}, fmt.Errorf("%q is the start of several runs' ids, such as %s and %s", name, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

// LastSentTo returns the newest prompt that may have reached a provider.
func (s *Store) LastSentTo(ctx context.Context, provider string) (Run, error) {
	return s.newest(ctx, `provider = ? AND submitting AND key NOT LIKE ?`, provider, TransientKey+"%")
}

// Adopt takes over a dead owner's unfinished run, and reports whether this process got it.
func (s *Store) Adopt(ctx context.Context, r Run) (bool, error) {
	owner, err := s.self()
	if err != nil {
		return false, err
	}
	return s.exec(ctx, `UPDATE runs SET owner = ? WHERE id = ? AND owner = ? AND status = 'running'`, owner, r.ID, r.Owner)
}

// MarkSubmitting must have returned before Send is pressed. The mark survives a power failure.
func (s *Store) MarkSubmitting(ctx context.Context, id string, copies int) error {
	if _, err := s.exec(ctx, `UPDATE runs SET submitting = 1, copies = ?, updated = ? WHERE id = ?`, copies, time.Now().UnixMilli(), id); err != nil {
		return err
	}
	_, err := s.exec(ctx, `PRAGMA wal_checkpoint(PASSIVE)`) // which syncs the log
	return err
}

// SetConversation stores the address at which a run's conversation can be read.
func (s *Store) SetConversation(ctx context.Context, id, address string) error {
	_, err := s.exec(ctx, `UPDATE runs SET conversation = ? WHERE id = ?`, address, id)
	return err
}

// ProviderAt returns the provider of the newest prompt that was sent in the conversation at an address, or "".
func (s *Store) ProviderAt(ctx context.Context, address string) (string, error) {
	r, err := s.newest(ctx, `conversation = ? AND submitting`, address)
	if errors.Is(err, ErrNoRun) {
		return "", nil
	}
	return r.Provider, err
}

// LastOf returns the newest run that went to a provider.
func (s *Store) LastOf(ctx context.Context, provider string) (Run, error) {
	return s.newest(ctx, `provider = ?`, provider)
}

// LastCompleteOf returns the newest run in which a provider gave a whole answer.
func (s *Store) LastCompleteOf(ctx context.Context, provider string) (Run, error) {
	return s.newest(ctx, `provider = ? AND status = 'complete'`, provider)
}

// Finish stores how a run ended or, with the status Running, what it has so far.
func (s *Store) Finish(ctx context.Context, id, status, result, raw string) error {
	_, err := s.exec(ctx, `UPDATE runs SET status = ?, result = ?, raw = ?, updated = ? WHERE id = ?`, status, result, raw, time.Now().UnixMilli(), id)
	return err
}

// SetCollected says whether the same prompt starts a new run, and reports whether that was a change. Collecting a
// transient run removes it.
func (s *Store) SetCollected(ctx context.Context, id string, collected bool) (changed bool, err error) {
	changed, err = s.exec(ctx, `UPDATE runs SET collected = ?1 WHERE id = ?2 AND collected != ?1 AND key NOT LIKE ?3`, collected, id, TransientKey+"%")
	if changed || err != nil || !collected {
		return changed, err
	}
	if r, err := s.Get(ctx, id); err != nil || !r.IsTransient() {
		return false, nil
	}
	// Otherwise its text would stay in the file's free pages, and in the log.
	_, err = s.exec(ctx, `PRAGMA secure_delete = ON; DELETE FROM runs WHERE id = ?; PRAGMA secure_delete = FAST; PRAGMA wal_checkpoint(TRUNCATE)`, id)
	return false, err
}

// ClaimSend takes the provider's next turn if the interval has passed since the last one, in any
// process, and reports whether it did. With no interval it always does.
func (s *Store) ClaimSend(ctx context.Context, provider string, interval time.Duration) (bool, error) {
	// A last send far in the future means that the clock was set back.
	return s.exec(ctx, `INSERT INTO sends VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = ?2 WHERE ?3 = 0 OR at + ?3 < ?2 OR at > ?2 + 60000`,
		provider, time.Now().UnixMilli(), interval.Milliseconds())
}

// RemoveBefore deletes the runs that were last active before a time. An unfinished one is kept for a day at least.
func (s *Store) RemoveBefore(ctx context.Context, cutoff time.Time) error {
	if !s.exists() {
		return nil
	}
	_, err := s.exec(ctx, `DELETE FROM runs WHERE created < ?1 AND updated < ?1 AND (status != 'running' OR updated < ?2)`,
		cutoff.UnixMilli(), time.Now().Add(-24*time.Hour).UnixMilli())
	return err
}
