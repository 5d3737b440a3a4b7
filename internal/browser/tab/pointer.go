package tab

import (
	"context"
	"sync/atomic"
)

// Glide takes the pointer to x, y by calling move once or more.
type Glide func(ctx context.Context, x, y float64, move func(x, y float64) error) error

// Pointer lets a recording slow a tab's pointer down. In its zero value the pointer jumps.
type Pointer struct{ glide atomic.Pointer[Glide] }

// SetGlide takes nil to let the pointer jump again.
func (p *Pointer) SetGlide(glide Glide) { p.glide.Store(&glide) }

// Travel calls move for each point on the pointer's way to x, y.
func (p *Pointer) Travel(ctx context.Context, x, y float64, move func(x, y float64) error) error {
	if glide := p.glide.Load(); glide != nil && *glide != nil {
		return (*glide)(ctx, x, y, move)
	}
	return move(x, y)
}
