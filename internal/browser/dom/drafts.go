package dom

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

// drafts has the frames of one document that were acted on, each with whether a script was run in it.
type drafts struct {
	mu         sync.Mutex
	generation int
	frames     map[*Page]bool
}

// NoteAction records that one of the page's frames may have been filled in.
func (p *Page) NoteAction(frame *Page, scripted bool) {
	generation := p.Document().Generation
	p.drafts.mu.Lock()
	defer p.drafts.mu.Unlock()
	if p.drafts.frames == nil || p.drafts.generation != generation {
		p.drafts.generation, p.drafts.frames = generation, map[*Page]bool{}
	}
	p.drafts.frames[frame] = p.drafts.frames[frame] || scripted
}

func (p *Page) framesActedOn() map[*Page]bool {
	generation := p.Document().Generation
	p.drafts.mu.Lock()
	defer p.drafts.mu.Unlock()
	if p.drafts.generation != generation {
		return nil
	}
	return maps.Clone(p.drafts.frames)
}

// WasActedOn reports whether the document may differ from what its address would load.
func (p *Page) WasActedOn() bool { return len(p.framesActedOn()) > 0 }

// HoldsDraft reports whether closing the tab may lose what was filled in. It may, unless the page shows otherwise.
func (p *Page) HoldsDraft() bool {
	ctx, cancel := context.WithTimeout(p.Life(), time.Second)
	defer cancel()
	for frame, scripted := range p.framesActedOn() {
		var found bool
		// A frame that has been removed answers as one that has navigated.
		if err := frame.Run(ctx, "hasDraft", &found, scripted); found || err != nil && p.Err() == nil && !errors.Is(err, ErrNavigated) {
			return true
		}
	}
	return false
}
