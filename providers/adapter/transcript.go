package adapter

import (
	"cmp"
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	// scrollQuiet is how long a list is given to draw or fetch more turns once it has been scrolled to an end.
	scrollQuiet = 600 * time.Millisecond
	maxTurns    = 10_000
	// transcriptTimeout bounds a list that never ends.
	transcriptTimeout = 10 * time.Minute
)

// Turn is one message of a conversation.
type Turn struct {
	Speaker string
	Content screening.Page
}

// ReadAll returns every turn of the job's conversation, and sends nothing. It is whole only if the list was followed
// without a gap from a first prompt to its end.
func ReadAll(ctx context.Context, job Job) (Answer, error) {
	e := newEngine(job)
	ctx, stop := context.WithTimeoutCause(ctx, transcriptTimeout, fault.New(fault.Timeout, "the conversation was not read within %s", transcriptTimeout))
	defer stop()
	if err := inOrder(ctx, e.openConversation, e.scrollToStart, e.readTurns); err != nil {
		return e.finish(cmp.Or(context.Cause(ctx), err))
	}
	return e.finish(nil)
}

func (e *engine) scrollToStart(ctx context.Context) error {
	var stable stability
	return wait.Until(ctx, pollInterval, func() (bool, error) {
		var state string
		err := e.query(ctx, "scrollToStart", &state)
		if e.Page.Document().Fetching > 0 && time.Since(stable.since) < partTimeout && stable.digest == state {
			return false, err
		}
		quiet := stable.observe(state)
		if state == "" && quiet > stableTimeout {
			return true, fault.New(fault.NotFound, "the page at that address shows no conversation")
		}
		return state != "" && quiet > scrollQuiet, err
	})
}

func (e *engine) readTurns(ctx context.Context) error {
	for progress := time.Now(); ; {
		var next struct {
			Turns              []Turn
			Lost, Moved, AtEnd bool
		}
		if err := cmp.Or(e.frame.Rendered(ctx), e.query(ctx, "readNextTurns", &next)); err != nil {
			return err
		}
		if len(next.Turns) > 0 {
			if err := e.admitRead(ctx, next.Turns[0].Content.URL); err != nil {
				return err
			}
			e.answer.Turns = append(e.answer.Turns, next.Turns...)
			e.report(Answering, "the rest of the conversation")
		}
		if len(next.Turns) > 0 || next.Moved {
			progress = time.Now()
		}
		idle, err := e.observeIdle(ctx, &stability{})
		switch quiet := time.Since(progress); {
		case err != nil:
			return err
		case len(e.answer.Turns) > maxTurns:
			return fault.New(fault.TooLarge, "the conversation has more than %d turns, which is the limit", maxTurns)
		case !next.AtEnd && quiet > stableTimeout:
			e.answer.WaitingFor = "the list to show its next turn"
		case !next.AtEnd || quiet < scrollQuiet || e.Page.Document().Fetching > 0 && quiet < stableTimeout:
			continue
		case e.answer.Turns[0].Speaker != "user":
			e.answer.WaitingFor = "the list to show its first prompt"
		case idle.Generating:
			e.answer.WaitingFor = "the last answer to end"
		}
		e.answer.Whole = e.answer.WaitingFor == ""
		return nil
	}
}
