package capture

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// cursor draws the pointer in DevTools' overlay, which a video shows and the page cannot see.
type cursor struct {
	tab    *tab.Tab
	client proto.Client

	mu      sync.Mutex
	x, y    float64
	drawnOn int // the document's Generation
}

func showCursor(t *tab.Tab, client proto.Client) (*cursor, error) {
	c := &cursor{tab: t, client: client, x: 40, y: 40}
	if err := errors.Join(proto.DOMEnable{}.Call(client), proto.OverlayEnable{}.Call(client)); err != nil {
		return nil, err
	}
	c.draw(c.x, c.y)
	t.Pointer.SetGlide(c.glide)
	return c, nil
}

func (c *cursor) draw(x, y float64) {
	c.mu.Lock()
	c.x, c.y, c.drawnOn = x, y, c.tab.Document().Generation
	c.mu.Unlock()
	if c.tab.OpenDialog() == nil { // a stopped page would not answer
		arrow := proto.DOMQuad{x, y, x + 19, y + 19, x + 7, y + 18, x, y + 27}
		_ = proto.OverlayHighlightQuad{Quad: arrow, Color: &proto.DOMRGBA{R: 17, G: 17, B: 17}, OutlineColor: &proto.DOMRGBA{R: 255, G: 255, B: 255}}.Call(c.client)
	}
}

// refresh draws the pointer again after a navigation. A nil cursor draws nothing.
func (c *cursor) refresh() {
	if c == nil {
		return
	}
	c.mu.Lock()
	x, y, current := c.x, c.y, c.drawnOn == c.tab.Document().Generation
	c.mu.Unlock()
	if !current {
		c.draw(x, y)
	}
}

// glide eases the pointer along a line. It goes by the clock, so a slow page gets fewer steps and takes no longer.
func (c *cursor) glide(ctx context.Context, x, y float64, move func(x, y float64) error) error {
	const perPixel, longest = 2 * time.Millisecond, 500 * time.Millisecond
	c.mu.Lock()
	fromX, fromY := c.x, c.y
	c.mu.Unlock()
	length := min(time.Duration(math.Hypot(x-fromX, y-fromY))*perPixel, longest)
	for began := time.Now().Add(-frameInterval / 2); time.Since(began) < length; {
		part := min(1, float64(time.Since(began))/float64(length))
		part *= part * (3 - 2*part)
		stepX, stepY := fromX+(x-fromX)*part, fromY+(y-fromY)*part
		c.draw(stepX, stepY)
		if err := errors.Join(move(stepX, stepY), wait.Sleep(ctx, frameInterval/4)); err != nil {
			return err
		}
	}
	c.draw(x, y)
	return move(x, y)
}
