package audit

import (
	"cmp"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Call sums up the entries of one call, with those of the run that it began.
type Call struct {
	ID     string `json:"call"`
	Parent string `json:"parent,omitempty"`
	Client string `json:"client,omitempty"`
	Tool   string `json:"tool"`
	// Site is the host that it was last allowed at, or else refused at, or else its provider.
	Site  string        `json:"site,omitempty"`
	Began time.Time     `json:"time"`
	Took  time.Duration `json:"duration_ns,omitempty"`
	// Outcome is empty while the call has none.
	Outcome string `json:"outcome,omitempty"`
	// Denied says that the guard refused something in it, and Blocked that the network gate did.
	Denied  bool `json:"denied,omitempty"`
	Blocked bool `json:"blocked,omitempty"`
	// Sent are the files that were allowed to leave.
	Sent    []File  `json:"sent,omitempty"`
	Saved   []File  `json:"saved,omitempty"`
	Entries []Entry `json:"entries"` // oldest first
}

// ClientName is a client's name without the tag of its connection over HTTP.
func ClientName(client string) string {
	name, _, _ := strings.Cut(client, "#")
	return name
}

// Summarize takes the entries of one call, oldest first.
func Summarize(entries []Entry) Call {
	first := entries[0]
	c := Call{ID: first.Call, Parent: first.Parent, Client: first.Client, Tool: first.Tool, Began: first.began(), Entries: entries}
	var allowedAt, refusedAt, provider string
	for _, e := range entries {
		provider = cmp.Or(provider, e.Provider)
		switch {
		case e.Decision == Allowed:
			allowedAt, c.Sent = cmp.Or(hostOf(e.URL), allowedAt), withFiles(c.Sent, e.Files)
		case e.Kind == KindDecision:
			refusedAt, c.Denied = cmp.Or(refusedAt, hostOf(e.URL)), c.Denied || e.Decision == Denied
		case e.Event == EventFileSaved:
			c.Saved = withFiles(c.Saved, e.Files)
		case e.endsRun(), e.Kind == KindOutcome && c.Outcome == "": // a run may end just before its call does
			c.Outcome, c.Took = e.Outcome, e.Duration
		}
		c.Blocked = c.Blocked || e.Detail["blocked"] != "" || e.Event == "connections_refused"
	}
	if c.Site = cmp.Or(allowedAt, refusedAt, provider); c.Outcome == "denied" {
		c.Site = cmp.Or(refusedAt, c.Site)
	}
	// What a page or the server did by itself belongs to no call, and has no outcome.
	if last := entries[len(entries)-1]; c.Outcome == "" && (c.Client == "" || first.Kind == KindEvent && len(entries) == 1) {
		c.Outcome = cmp.Or(last.Event, string(last.Decision))
	}
	return c
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return ""
}

func withFiles(known, more []File) []File {
	if len(known) == 0 || slices.Equal(known, more) {
		return slices.Clip(more)
	}
	return append(known, slices.DeleteFunc(slices.Clone(more), func(f File) bool { return slices.Contains(known, f) })...)
}

func (e Entry) endsRun() bool {
	return e.Kind == KindEvent && e.Detail["run"] != "" && e.Event != "intervention"
}

// began is when the entry's call began, or for a decision the latest that it can have.
func (e Entry) began() time.Time {
	if e.Client == "" { // the browser's own scope lasts as long as it does
		return e.Time
	}
	return e.Time.Add(-e.Duration)
}

func (e Entry) callKey() string {
	if e.Client == "" || e.Call == "" {
		return strconv.FormatUint(e.Seq, 10)
	}
	return e.Call
}

// Calls groups entries that come oldest first. It yields each call when that has ended, or its run has, and the rest
// at the end. It passes errors on.
func Calls(entries iter.Seq2[Entry, error]) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		open, ended := map[string][]Entry{}, map[string]bool{}
		for e, err := range entries {
			if err != nil {
				if !yield(Call{}, err) {
					return
				}
				continue
			}
			key := e.callKey()
			if ended[key] { // its page goes on under its name, and only a refusal or a file is news
				if c := Summarize([]Entry{e}); (c.Denied || len(c.Saved) > 0) && !yield(c.withOutcome(cmp.Or(e.Event, string(e.Decision))), nil) {
					return
				}
				continue
			}
			open[key] = append(open[key], e)
			if e.Kind == KindDecision && key == e.Call {
				continue
			}
			if c := Summarize(open[key]); key != e.Call || c.hasEnded() {
				if len(ended) == maxRemembered {
					clear(ended)
				}
				ended[key] = key == e.Call
				if delete(open, key); !yield(c, nil) {
					return
				}
			}
		}
		for _, rest := range slices.SortedFunc(maps.Values(open), func(a, b []Entry) int { return cmp.Compare(a[0].Seq, b[0].Seq) }) {
			if !yield(Summarize(rest), nil) {
				return
			}
		}
	}
}

// maxRemembered bounds the calls that are known to have ended.
const maxRemembered = 50_000

func (c Call) withOutcome(outcome string) Call {
	c.Outcome = outcome
	return c
}

func (c Call) hasEnded() bool {
	at := slices.IndexFunc(c.Entries, func(e Entry) bool { return e.Kind == KindOutcome })
	if at < 0 {
		return c.Entries[0].Kind == KindEvent && c.Entries[0].Event != "intervention"
	}
	// Only the call that began a run gets the entry of its end.
	runGoesOn := (c.Outcome == "running" || c.Outcome == "needs_human") && c.Entries[at].Detail["run"] != "" && c.Tool != "webpuppet_result"
	return !runGoesOn
}

// NewestCalls groups the entries of ReadBackward, and yields the calls that began last first, some at a time. A batch
// may be empty, so that a caller can stop a long search.
func NewestCalls(entries iter.Seq2[Entry, error]) iter.Seq2[[]Call, error] {
	// A call whose start is not known is taken to have begun within a batch of its earliest entry.
	const batchSize = 1000
	// No call is followed across more batches without an entry, as the clock may have been set back.
	const maxGap = 50
	type pending struct {
		entries []Entry // newest first
		began   time.Time
		batch   int
	}
	return func(yield func([]Call, error) bool) {
		open, read := map[string]*pending{}, 0
		take := func(isWhole func(*pending) bool) (calls []Call) {
			for key, p := range open {
				if isWhole(p) {
					slices.Reverse(p.entries)
					calls = append(calls, Summarize(p.entries))
					delete(open, key)
				}
			}
			slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(b.Entries[0].Seq, a.Entries[0].Seq) })
			return calls
		}
		for e, err := range entries {
			if err != nil {
				yield(nil, err)
				return
			}
			p := open[e.callKey()]
			if p == nil {
				p = &pending{began: e.began()}
				open[e.callKey()] = p
			}
			if p.entries, p.batch = append(p.entries, e), read/batchSize; e.began().Before(p.began) {
				p.began = e.began()
			}
			isWhole := func(p *pending) bool {
				gap := read/batchSize - p.batch
				return gap > 1 && !e.Time.After(p.began) || gap > maxGap
			}
			if read++; read%batchSize == 0 && !yield(take(isWhole), nil) {
				return
			}
		}
		yield(take(func(*pending) bool { return true }), nil)
	}
}
