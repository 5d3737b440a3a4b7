// Package scripts is the script toolset: many calls in one, from JavaScript.
package scripts

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/script"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Set holds the tools' dependencies.
type Set struct {
	Work *work.Manager
	pagetool.Pages
	engines sync.Map // of *engine, by *session.Session
}

// Tools returns the toolset, of which only the first is for clients.
func (s *Set) Tools() []call.Tool {
	return append([]call.Tool{s.runTool()}, call.Unlisted(s.pageInfoTool(), connectedTool(), helpTool(), s.sendTool(), s.sendBrowserTool())...)
}

// engine keeps a session's globals.
type engine struct {
	lock    *semaphore.Weighted
	process *script.Process // nil until a script needs it
}

func (e *engine) close() {
	if e.process != nil {
		e.process.Close()
		e.process = nil
	}
}

// execute runs one script at a time in a session's engine, which ends with the session.
func (s *Set) execute(ctx context.Context, session *session.Session, code string, host script.Host) (ending script.Result, err error) {
	found, known := s.engines.LoadOrStore(session, &engine{lock: semaphore.NewWeighted(1)})
	e := found.(*engine)
	if !known {
		context.AfterFunc(session.Life(), func() {
			s.engines.Delete(session)
			_ = e.lock.Acquire(context.WithoutCancel(ctx), 1) // a script that closes its own session goes on to its end
			e.close()
			e.lock.Release(1)
		})
	}
	if e.lock.Acquire(ctx, 1) != nil {
		return ending, context.Cause(ctx)
	}
	defer e.lock.Release(1)
	if e.process == nil {
		if e.process, err = script.Start(); err != nil {
			return ending, err
		}
	}
	if ending, err = e.process.Run(ctx, code, host); err != nil || session.Life().Err() != nil {
		e.close()
	}
	if failure := fault.From(err); failure != nil {
		failure.Text += ". What scripts had kept in globals is gone"
		return ending, failure
	}
	return ending, nil
}
