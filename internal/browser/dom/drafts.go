package dom

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

// drafts has the frames that were typed into, each with the generation of the tab's document at that time.
type drafts struct {
	mu     sync.Mutex
	frames map[*Page]int
}

// NoteTyping records that text or files may have been put into one of the page's frames.
func (p *Page) NoteTyping(frame *Page) {
	generation := p.Document().Generation
	p.drafts.mu.Lock()
	defer p.drafts.mu.Unlock()
	if p.drafts.frames == nil {
		p.drafts.frames = map[*Page]int{}
	}
	maps.DeleteFunc(p.drafts.frames, func(_ *Page, was int) bool { return was != generation })
	p.drafts.frames[frame] = generation
}

// HoldsTypedText reports whether closing the tab may lose what was typed. It may, unless the page shows otherwise.
func (p *Page) HoldsTypedText() bool {
	p.drafts.mu.Lock()
	frames := maps.Clone(p.drafts.frames)
	p.drafts.mu.Unlock()
	ctx, cancel := context.WithTimeout(p.Life(), time.Second)
	defer cancel()
	for frame, generation := range frames {
		if generation != p.Document().Generation {
			continue
		}
		var found bool
		// A frame that has been removed answers as one that has navigated.
		if err := frame.Run(ctx, "hasDraft", &found); found || err != nil && p.Err() == nil && !errors.Is(err, ErrNavigated) {
			return true
		}
	}
	return false
}
