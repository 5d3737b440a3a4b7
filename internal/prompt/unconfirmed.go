package prompt

import (
	"slices"

	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// Unconfirmed publishes an answer with no proof of its end as the run's interim result. A settled one is stored
// too, so that it outlives a crash.
func (r *run) Unconfirmed(answer *adapter.Answer, settled bool) {
	var latest any
	if answer != nil {
		result, raw, err := r.resultOf(*answer)
		if err != nil {
			return // the run's end reports it
		}
		result.Watching = true
		latest = result
		if settled {
			_, err := r.store(store.Running, result, raw)
			r.logStoreError(err)
		}
	}
	r.Publish(latest, settled)
}

// lastUnconfirmed returns the unconfirmed answer as the result of a run whose watch has ended.
func (r *run) lastUnconfirmed() (Result, bool) {
	result, ok := r.State().Result.(Result)
	if !ok && r.inherited != nil {
		result, ok = *r.inherited, true
	}
	result.Watching, result.Conversation, result.Notes = false, r.conversation, slices.Clone(result.Notes)
	return result, ok
}

// wasRead reports whether a caller has had this very text as an unconfirmed answer.
func (r *run) wasRead(result Result) bool {
	last, ok := r.State().Result.(Result)
	return ok && result.Status == work.Unconfirmed && !r.Unread() && last.Text == result.Text
}
