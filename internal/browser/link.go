package browser

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// link is a proto.Client whose every call has a deadline, and ends when its tab or browser does.
type link struct {
	ctx  context.Context
	life context.Context
	// unstopped, unless nil, ends when a dialog stops the page, which would then never answer.
	unstopped context.Context
	client    *cdp.Client
	session   proto.TargetSessionID
	timeout   time.Duration
	// hung, unless nil, ends life when a call gets no answer.
	hung func()
}

func (l link) Call(marks context.Context, _, method string, params any) ([]byte, error) {
	if rawinput.IsStray(marks, method) {
		return nil, fault.New(fault.Internal, "%s was not sent, because it did not come from package input", method)
	}
	ctx, stop := wait.Either(l.ctx, l.life)
	defer stop()
	if l.unstopped != nil {
		if err := context.Cause(l.unstopped); err != nil && l.life.Err() == nil {
			return nil, err
		}
		ctx, stop = wait.Either(ctx, l.unstopped)
		defer stop()
	}
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	reply, err := l.client.Call(ctx, string(l.session), method, params)
	var refused *cdp.Error
	switch {
	case err == nil:
		return reply, nil
	case l.life.Err() != nil:
		return nil, context.Cause(l.life)
	case l.ctx.Err() != nil:
		return nil, l.ctx.Err()
	case l.unstopped != nil && l.unstopped.Err() != nil:
		return nil, context.Cause(l.unstopped)
	case errors.As(err, &refused):
		return nil, &ProtocolError{Method: method, Message: refused.Message}
	case ctx.Err() != nil && l.hung != nil:
		l.hung()
		return nil, context.Cause(l.life)
	case ctx.Err() != nil:
		return nil, fault.New(fault.Timeout, "the browser did not answer %s within %s", method, l.timeout)
	default:
		return nil, errCrashed
	}
}

// ProtocolError is the browser's refusal of one command.
type ProtocolError struct{ Method, Message string }

func (e *ProtocolError) Error() string { return e.Method + ": " + e.Message }
