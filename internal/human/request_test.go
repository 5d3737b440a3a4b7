package human

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// mayFollow is the model: the states that the log may show after each one.
var mayFollow = map[string]map[string]bool{
	"running":           {"waiting_for_human": true},
	"waiting_for_human": {"resuming": true, "timed_out": true, "cancelled": true},
	"resuming":          {"running": true, "waiting_for_human": true, "timed_out": true, "cancelled": true},
}

type checkedBy func() (intervention.Challenge, error)

func (c checkedBy) Check(context.Context) (intervention.Challenge, error) { return c() }
func (checkedBy) Reopen(context.Context) error                            { return nil }

func TestRequestsFollowTheModelWhoeverComesFirst(t *testing.T) {
	dir := t.TempDir()
	rules, err := policy.New(policy.Config{})
	if err != nil {
		t.Fatal(err)
	}
	log, err := audit.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	g, ends := guard.New(rules, log), map[string]intervention.State{}

	for seed := range uint64(200) {
		var cleared atomic.Bool
		scope, requests := g.Begin("test", guard.Caller{}), NewRequests(time.Duration(seed%4)*time.Millisecond)
		challenge := intervention.Challenge{Reason: intervention.Captcha}
		r := requests.HandOver(scope, Handoff{Seen: challenge, Tab: checkedBy(func() (intervention.Challenge, error) {
			if cleared.Load() {
				return intervention.Challenge{}, nil
			}
			return challenge, nil
		})})
		scope.End(guard.Outcome{})
		complete := func() { _ = r.Complete(t.Context()) }
		moves := []func(){complete, complete, complete, func() { cleared.Store(true) }, func() { r.Notice() }, func() { requests.Pending("") }, func() { requests.Last("") }}
		var all sync.WaitGroup
		for worker := range uint64(4) {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, worker))
				for range 4 {
					moves[random.IntN(len(moves))]()
				}
				if worker == 0 {
					r.Cancel()
				}
			})
		}
		err := r.Await(t.Context())
		all.Wait()
		resumed := r.State() == intervention.Running
		if resumed != (err == nil) || resumed && !cleared.Load() || r.Life().Err() == nil || len(requests.Pending("")) > 0 {
			t.Fatalf("seed %d: ended %s with %v, the challenge cleared: %t", seed, r.State(), err, cleared.Load())
		}
		ends[scope.ID] = r.State()
	}

	logged := map[string]string{}
	for e, err := range audit.Read(dir) {
		if err != nil || e.Event != "intervention" {
			continue
		}
		from, begun := logged[e.Call]
		if begun && (from != e.Detail["from"] || from == "running") || !mayFollow[e.Detail["from"]][e.Outcome] {
			t.Fatalf("after %q the log has %s to %s", from, e.Detail["from"], e.Outcome)
		}
		logged[e.Call] = e.Outcome
	}
	for call, state := range ends {
		if logged[call] != string(state) {
			t.Fatalf("a request ended %s, and its log ends %s", state, logged[call])
		}
	}
}

func TestAScriptsTimeStopsWhileTheHumanIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests, began := NewRequests(time.Hour), time.Now()
		time.AfterFunc(10*time.Second, func() {
			asked := requests.NewApproval(guard.Question{}, "", "")
			time.AfterFunc(5*time.Minute, func() { asked.Answer(guard.Once) })
		})
		if requests.SleepBesideApprovals(t.Context(), time.Minute); time.Since(began) != 6*time.Minute {
			t.Errorf("it took %s", time.Since(began))
		}
	})
}
