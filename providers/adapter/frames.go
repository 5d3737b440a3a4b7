package adapter

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// searchInterval spaces the searches for closed shadow roots, each of which reads all of a page's markup.
	searchInterval = 250 * time.Millisecond
	maxChatDepth   = 3 // of frames in frames
)

// viewPage resets the chat's frame to the page's current top document.
func (e *engine) viewPage() {
	e.actor.Restart()
	e.frame = e.actor.Top
}

// findComposer searches the page, and then its closed shadow roots and its frames. The frame that has the composer
// becomes the chat's frame.
func (e *engine) findComposer(ctx context.Context) error {
	if e.frame.Parent != nil {
		if err := e.frame.Run(ctx, "findComposer", &e.composer, e.Site.Selectors); err == nil && e.composer.Handle != 0 {
			return nil
		}
	}
	e.viewPage()
	if err := e.query(ctx, "findComposer", &e.composer); err != nil || e.composer.Sure || time.Since(e.searched) < searchInterval {
		return err
	}
	e.searched = time.Now()
	err := e.searchFrame(ctx, e.frame, 0)
	if dom.Unreadable(err) {
		return nil
	}
	return err
}

func (e *engine) searchFrame(ctx context.Context, f *dom.Frame, depth int) error {
	var (
		composer found
		frames   []struct {
			Handle  dom.Handle
			Address string
		}
	)
	if err := e.actor.Observe(ctx, f, "chatFrames", &frames); err != nil {
		return err
	}
	if err := e.actor.Run(ctx, f, "findComposer", &composer, e.Site.Selectors); err != nil {
		return err
	}
	e.hasFrames = e.hasFrames || len(frames) > 0
	if composer.Sure || composer.Handle != 0 && e.composer.Handle == 0 {
		e.frame, e.composer = f, composer
	}
	for _, iframe := range frames {
		if e.composer.Sure || depth == maxChatDepth {
			break
		}
		inner, err := e.actor.Enter(ctx, f, iframe.Handle)
		if err == nil {
			err = e.searchFrame(ctx, inner, depth+1)
		}
		if errors.Is(err, dom.ErrClosedFrame) {
			e.answer.ClosedFrame = iframe.Address
		} else if err != nil && !dom.Unreadable(err) {
			return err
		}
	}
	return nil
}

// revealClosedRoots lets the scripts see the parts of a transcript that are in closed shadow roots.
func (e *engine) revealClosedRoots(ctx context.Context) error {
	e.searched = time.Now()
	if err := e.actor.RevealClosedRoots(ctx, e.frame); !errors.Is(err, dom.ErrNavigated) {
		return err
	}
	return nil
}

// admitRead asks the guard for what was read at an address of the chat's frame, and for the page around that.
func (e *engine) admitRead(ctx context.Context, address string) error {
	if e.frame.Parent == nil {
		return e.Page.RequireAt(ctx, e.Scope, policy.ReadResponse, address)
	}
	if err := e.Page.Require(ctx, e.Scope, policy.ReadResponse); err != nil || !strings.HasPrefix(address, "http") {
		return err
	}
	return e.Page.RequireAt(ctx, e.Scope, policy.ReadResponse, address)
}
