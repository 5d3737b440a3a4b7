package runs

import (
	"cmp"
	"slices"

	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// Unconfirmed makes an answer with no proof of its end the run's result for now. A settled one is
// stored too, so that it outlives a crash.
func (r *run) Unconfirmed(answer *adapter.Answer, settled bool) {
	var latest *Result
	if answer != nil {
		result, raw, err := r.resultOf(*answer)
		if err != nil {
			return // the run's end reports it
		}
		result.Watching, latest = true, &result
		if settled {
			_, err := r.store(store.Running, result, raw)
			r.logStoreError(err)
		}
	}
	r.update(func() { r.unconfirmed, r.untold = latest, settled })
}

func (r *run) Superseded() bool { return r.superseded.Load() }

// takeNews reports, once, that an unconfirmed answer has settled.
func (r *run) takeNews() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	untold := r.untold
	r.untold = false
	return untold
}

// lastUnconfirmed returns the unconfirmed answer as the result of a run whose watch has ended.
func (r *run) lastUnconfirmed() (result Result, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := cmp.Or(r.unconfirmed, r.inherited)
	if last == nil {
		return result, false
	}
	result = *last
	result.Watching, result.Conversation, result.Notes = false, r.conversation, slices.Clone(result.Notes)
	return result, true
}

// hasBeenTold reports whether a caller has had this very text as an unconfirmed answer.
func (r *run) hasBeenTold(result Result) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return result.Status == Unconfirmed && r.unconfirmed != nil && !r.untold && r.unconfirmed.Text == result.Text
}
