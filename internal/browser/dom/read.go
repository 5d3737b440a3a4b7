package dom

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// Extract is the visible content of a page or of a part of it.
type Extract struct {
	Content screening.Page
	// Frames counts the frames in it, whose content is not included.
	Frames int
	// Next is where the next section begins, or zero after the last.
	Next Handle
}

// Section says which part of a page to extract. Only a huge page has more than one.
type Section struct {
	// Selector is CSS, or empty for the whole page.
	Selector string
	// Start is the Next of the section before, or zero.
	Start Handle
	// ToEnd joins all the sections from there on.
	ToEnd bool
}

// Extract reads one section.
func (p *Page) Extract(ctx context.Context, admission guard.Admission, section Section) (Extract, error) {
	if err := admission.Verify(policy.ReadContent); err != nil {
		return Extract{}, err
	}
	return p.extract(ctx, section)
}

func (p *Page) extract(ctx context.Context, s Section) (Extract, error) {
	if err := p.checkSelector(ctx, s.Selector); err != nil {
		return Extract{}, err
	}
	if s.Start == 0 {
		p.AwaitData(ctx, 2*time.Second)
		if _, err := p.revealClosedRoots(ctx); err != nil && !errors.Is(err, ErrNavigated) {
			return Extract{}, err
		}
	}
	var found struct {
		Extract
		Matches     int
		Drawn, Lost bool
	}
	if err := p.Observe(ctx, "extractPage", &found, s.Selector, s.Start, s.ToEnd); err != nil {
		return Extract{}, err
	}
	switch {
	case found.Lost:
		return Extract{}, ErrStaleCursor
	case s.Selector != "" && found.Matches == 0:
		return Extract{}, fault.New(fault.NotFound, "nothing on the page matches %q", s.Selector).Try("leave out selector to read the whole page")
	case s.Selector != "" && !found.Drawn:
		return Extract{}, fault.New(fault.NotFound, "everything that matches %q is hidden", s.Selector)
	}
	return found.Extract, nil
}

// LayOut replaces a blank page's document with the HTML, whose scripts do not run, and reads it.
func (p *Page) LayOut(ctx context.Context, html string) (screening.Page, error) {
	const inert = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`
	if err := (proto.PageSetDocumentContent{FrameID: p.FrameID(), HTML: inert + html}).Call(p.Client(ctx)); err != nil {
		return screening.Page{}, err
	}
	read, err := p.extract(ctx, Section{ToEnd: true})
	return read.Content, err
}

// Title returns the page's title, and the address that it had at that moment.
func (p *Page) Title(ctx context.Context) (title, address string, err error) {
	var both [2]string
	err = p.Observe(ctx, "titleAndAddress", &both)
	if strings.HasPrefix(both[1], "chrome-error:") { // the site sent an error with no page
		return "", p.Document().URL, err
	}
	return both[0], both[1], err
}

// AwaitData waits, up to the limit, for a page that is still fetching its content.
func (p *Page) AwaitData(ctx context.Context, limit time.Duration) {
	if p.Document().Fetching == 0 {
		return
	}
	wait.Briefly(ctx, limit, 20*time.Millisecond, func() bool { return p.Document().Fetching == 0 })
	_ = p.Rendered(ctx)
}

// Rendered waits until the page has rendered its pending changes.
func (p *Page) Rendered(ctx context.Context) error { return p.Observe(ctx, "rendered", nil) }

func (p *Page) checkSelector(ctx context.Context, selector string) error {
	if selector == "" {
		return nil
	}
	var valid bool
	if err := p.Observe(ctx, "isSelector", &valid, selector); err != nil || valid {
		return err
	}
	return fault.New(fault.InvalidArgument, "%q is not a CSS selector", selector)
}
