package dom

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"math"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxPixels   = 32_000_000
	maxJPEGSide = 65_500
	jpegQuality = 75
	// labelledQuality keeps small letters on a colour sharp.
	labelledQuality = 88
)

// Box is a part of the viewport, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// ScreenshotOptions says what to capture.
type ScreenshotOptions struct {
	Box      *Box // nil for the viewport
	FullPage bool
	PNG      bool
	// MaxBytes, unless zero, scales the picture down until it fits.
	MaxBytes int
	// Refs, unless nil, is the view whose refs are drawn on the picture.
	Refs *View
}

// Picture is a screenshot.
type Picture struct {
	Data          []byte
	Width, Height int
	Scaled        bool
	// Hidden is how many pixels of a scrolling pane a picture of the whole page still lacks.
	Hidden int
	// Scale is how many of its pixels make one CSS pixel.
	Scale float64
	// Refs counts those that are drawn. RefsCut says that the page was too long for all to be found.
	Refs    int
	RefsCut bool
}

// Screenshot captures the viewport, the whole page or one element. No password shows in it.
func (p *Page) Screenshot(ctx context.Context, admission guard.Admission, shot ScreenshotOptions) (picture Picture, err error) {
	if err := admission.Verify(policy.Screenshot); err != nil {
		return Picture{}, err
	}
	if err := p.WhileMasked(ctx, func() (err error) {
		hidden := 0
		if shot.FullPage && shot.Box == nil {
			var fold func()
			hidden, fold, err = p.unfoldPane(ctx)
			defer fold()
		}
		if err == nil {
			picture, err = p.capture(ctx, shot)
		}
		picture.Hidden = hidden
		return err
	}); err != nil {
		return Picture{}, err
	}
	return picture, nil
}

// unfoldPane makes the viewport taller, until a pane that fills it has nothing left to scroll.
func (p *Page) unfoldPane(ctx context.Context) (hidden int, fold func(), err error) {
	const maxSteps = 4
	var pane struct{ Width, Height, Hidden int }
	if err := p.Observe(ctx, "paneOverflow", &pane, true); err != nil || pane.Hidden == 0 {
		return 0, func() {}, err
	}
	fold = func() {
		after := context.WithoutCancel(ctx)
		if p.Stretch(after, devtools.Size{}) == nil && p.Rendered(after) == nil {
			_ = p.Observe(after, "restorePanes", nil)
		}
	}
	for range maxSteps {
		was := pane
		size := devtools.Size{Width: pane.Width, Height: min(pane.Height+pane.Hidden, maxPixels/pane.Width, maxJPEGSide)}
		if err := cmp.Or(p.Stretch(ctx, size), p.Rendered(ctx), p.Observe(ctx, "paneOverflow", &pane, false)); err != nil {
			return 0, fold, err
		}
		if pane.Hidden == 0 || pane.Hidden >= was.Hidden {
			break
		}
	}
	return pane.Hidden, fold, nil
}

func (p *Page) capture(ctx context.Context, shot ScreenshotOptions) (Picture, error) {
	area, err := p.captureArea(ctx, shot)
	if err != nil {
		return Picture{}, err
	}
	c := p.Client(ctx)
	if !p.Headless() {
		// A tab in the background draws nothing unless something is watching it.
		tiny := 1
		if err := (proto.PageStartScreencast{MaxWidth: &tiny, MaxHeight: &tiny}).Call(c); err != nil {
			return Picture{}, err
		}
		defer func() { _ = proto.PageStopScreencast{}.Call(c) }()
	}
	var (
		picture Picture
		refs    []RefBox
	)
	if shot.Refs != nil {
		if refs, picture.RefsCut, err = shot.Refs.refBoxes(ctx, area.inViewport()); err != nil {
			return Picture{}, err
		}
	}
	quality := jpegQuality
	capture := proto.PageCaptureScreenshot{
		Format: proto.PageCaptureScreenshotFormatJpeg, Quality: &quality, CaptureBeyondViewport: area.Beyond,
		Clip: &proto.PageViewport{X: area.X, Y: area.Y, Width: area.Width, Height: area.Height, Scale: area.Scale},
	}
	if shot.PNG || shot.Refs != nil {
		capture.Format, capture.Quality = proto.PageCaptureScreenshotFormatPng, nil
	}
	for {
		taken, err := capture.Call(c)
		if err == nil && shot.Refs != nil {
			taken.Data, err = labelled(taken.Data, area.inViewport(), refs, shot.PNG)
		}
		if err != nil {
			return Picture{}, err
		}
		if shot.MaxBytes == 0 || len(taken.Data) <= shot.MaxBytes {
			size, _, err := image.DecodeConfig(bytes.NewReader(taken.Data))
			picture.Data, picture.Width, picture.Height, picture.Refs = taken.Data, size.Width, size.Height, len(refs)
			picture.Scale, picture.Scaled = capture.Clip.Scale*area.Ratio, capture.Clip.Scale < area.Scale
			return picture, err
		}
		capture.Clip.Scale *= 0.9 * math.Sqrt(float64(shot.MaxBytes)/float64(len(taken.Data)))
	}
}

// captureArea is a part of the page.
type captureArea struct {
	Box
	// Viewport is where that begins on the page.
	Viewport          Point
	Ratio, Fit, Scale float64
	Beyond            bool
}

func (a captureArea) inViewport() Box { return a.moved(-a.Viewport.X, -a.Viewport.Y) }

func (p *Page) captureArea(ctx context.Context, shot ScreenshotOptions) (area captureArea, err error) {
	if err := p.Observe(ctx, "captureArea", &area, shot.Box, shot.FullPage); err != nil {
		return area, err
	}
	switch {
	case p.Emulation().Device == tab.Device{}:
		area.Scale = 1
	case shot.MaxBytes > 0: // an agent takes x and y from the picture that it is shown, so that is in CSS pixels
		area.Scale = 1 / area.Ratio
	default:
		area.Scale = area.Fit
	}
	width, height := area.Width*area.Ratio*area.Scale, area.Height*area.Ratio*area.Scale
	if width*height > maxPixels || max(width, height) > maxJPEGSide {
		return area, fault.New(fault.TooLarge, "the picture would be %.0f by %.0f pixels; the limit is 32 megapixels", width, height).
			Try("capture the viewport or one target")
	}
	return area, nil
}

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
			go func() {
				_ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(p.BackgroundClient(p.Life(), tab.FrameHost{}))
			}()
			select {
			case <-newest:
			default:
			}
			newest <- ScreencastFrame{e.Data, e.Metadata.DeviceWidth, e.Metadata.DeviceHeight}
		})
	})
	stop = func() {
		stopListening()
		_ = proto.PageStopScreencast{}.Call(p.Client(p.Life())) // a dialog fails this, where it would otherwise block
	}
	quality, side := 80, 2560
	start := proto.PageStartScreencast{Format: proto.PageStartScreencastFormatJpeg, Quality: &quality, MaxWidth: &side, MaxHeight: &side}
	return newest, stop, start.Call(p.Client(ctx))
}
