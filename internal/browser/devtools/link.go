// Package devtools carries the DevTools protocol to one browser. Of rod it uses only the types.
package devtools

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// DefaultTimeout is for a page to answer one command, or to load.
const DefaultTimeout = 30 * time.Second

// ErrCrashed says that the connection to the browser has ended.
var ErrCrashed = fault.New(fault.BrowserCrashed, "the browser has gone").Try("call again, which starts a new one")

// Size is a viewport in CSS pixels.
type Size struct{ Width, Height int }

// Link is a proto.Client whose every call has a deadline, and ends when its tab or browser does.
type Link struct {
	Ctx, Life context.Context
	// Running, unless nil, ends when a dialog stops the page, which would then never answer.
	Running context.Context
	Client  *Client
	Session proto.TargetSessionID
	Timeout time.Duration
	// OnHang, unless nil, is called when a command times out. It must end Life.
	OnHang func()
}

// Call sends one command.
func (l Link) Call(callCtx context.Context, _, method string, params any) ([]byte, error) {
	if rawinput.IsStray(callCtx, method) {
		return nil, fault.New(fault.Internal, "%s was not sent, because it did not come from package input", method)
	}
	ctx, stop := wait.Either(l.Ctx, l.Life)
	defer stop()
	if l.Running != nil {
		if err := context.Cause(l.Running); err != nil && l.Life.Err() == nil {
			return nil, err
		}
		ctx, stop = wait.Either(ctx, l.Running)
		defer stop()
	}
	ctx, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	reply, err := l.Client.call(ctx, string(l.Session), method, params)
	var refused *ProtocolError
	switch {
	case err == nil:
		return reply, nil
	case l.Life.Err() != nil:
		return nil, context.Cause(l.Life)
	case l.Ctx.Err() != nil:
		return nil, l.Ctx.Err()
	case l.Running != nil && l.Running.Err() != nil:
		return nil, context.Cause(l.Running)
	case errors.As(err, &refused):
		return nil, refused
	case ctx.Err() != nil && l.OnHang != nil:
		l.OnHang()
		return nil, context.Cause(l.Life)
	case ctx.Err() != nil:
		return nil, fault.New(fault.Timeout, "the browser did not answer %s within %s", method, l.Timeout)
	default:
		return nil, ErrCrashed
	}
}

// ProtocolError is the browser's refusal of one command.
type ProtocolError struct{ Method, Message string }

func (e *ProtocolError) Error() string { return e.Method + ": " + e.Message }
