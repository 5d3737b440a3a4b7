package dom

import (
	"context"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
)

// ScreencastFrame is a picture of a tab, with the size in CSS pixels of what it shows.
type ScreencastFrame struct {
	JPEG          []byte
	Width, Height float64
}

// Screencast delivers a frame whenever the tab is drawn, until stop is called. A slow reader gets only the newest.
func (p *Page) Screencast(ctx context.Context) (frames <-chan ScreencastFrame, stop func(), err error) {
	newest := make(chan ScreencastFrame, 1)
	stopListening := p.Listen(func(event *cdp.Event) {
		devtools.On(event, func(e *proto.PageScreencastFrame) {
			go func() { _ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(p.Client(p.Life())) }()
			select {
			case <-newest:
			default:
			}
			newest <- ScreencastFrame{e.Data, e.Metadata.DeviceWidth, e.Metadata.DeviceHeight}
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
