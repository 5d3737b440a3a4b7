package dom

import (
	"context"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
)

// CastFrame is a picture of a tab, with the size in CSS pixels of what it shows.
type CastFrame struct {
	JPEG          []byte
	Width, Height float64
}

// Cast delivers a frame whenever the tab is drawn, until stop is called. A slow reader gets only the newest.
func (p *Page) Cast(ctx context.Context) (frames <-chan CastFrame, stop func(), err error) {
	newest := make(chan CastFrame, 1)
	stopListening := p.Listen(func(event *cdp.Event) {
		devtools.On(event, func(e *proto.PageScreencastFrame) {
			go func() { _ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(p.Client(p.Life())) }()
			select {
			case <-newest:
			default:
			}
			newest <- CastFrame{e.Data, e.Metadata.DeviceWidth, e.Metadata.DeviceHeight}
		})
	})
	stop = func() {
		stopListening()
		_ = proto.PageStopScreencast{}.Call(p.Client(p.Life()))
	}
	quality, side := 80, 2560
	start := proto.PageStartScreencast{Format: proto.PageStartScreencastFormatJpeg, Quality: &quality, MaxWidth: &side, MaxHeight: &side}
	return newest, stop, start.Call(p.Client(ctx))
}
