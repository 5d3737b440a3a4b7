package browser

import (
	"context"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// Frame is a picture of a tab, with the size in CSS pixels of what it shows.
type Frame struct {
	JPEG          []byte
	Width, Height float64
}

// Cast delivers a frame whenever the tab is drawn, until stop is called. A slow reader gets only the newest.
func (t *Tab) Cast(ctx context.Context) (frames <-chan Frame, stop func(), err error) {
	newest := make(chan Frame, 1)
	t.mu.Lock()
	t.frames = newest
	t.mu.Unlock()
	stop = func() {
		t.mu.Lock()
		t.frames = nil
		t.mu.Unlock()
		_ = proto.PageStopScreencast{}.Call(t.Client(t.life))
	}
	quality, side := 80, 2560
	start := proto.PageStartScreencast{Format: proto.PageStartScreencastFormatJpeg, Quality: &quality, MaxWidth: &side, MaxHeight: &side}
	return newest, stop, start.Call(t.Client(ctx))
}

// trackCast is called with the tab locked.
func (t *Tab) trackCast(event *cdp.Event) {
	if t.frames == nil {
		return
	}
	on(event, func(e *proto.PageScreencastFrame) {
		go func() { _ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(t.Client(t.life)) }()
		select {
		case <-t.frames:
		default:
		}
		t.frames <- Frame{e.Data, e.Metadata.DeviceWidth, e.Metadata.DeviceHeight}
	})
}
