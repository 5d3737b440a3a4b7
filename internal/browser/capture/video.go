package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"os"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	frameInterval = 40 * time.Millisecond
	maxVideoBytes = 100 << 20
	maxVideoTime  = 30 * time.Minute
	// staleFrameTime is how long frames can still show a page after it has gone.
	staleFrameTime = 600 * time.Millisecond
)

// videoRecorder records one tab. Its JPEG frames are spooled to a file as they arrive.
type videoRecorder struct {
	w         *watcher
	admission guard.Admission
	client    proto.Client
	detach    func()
	cursor    *cursor // nil for none
	newest    chan *proto.PageScreencastFrame
	started   chan struct{} // closed at the first frame
	stop      context.CancelFunc
	running   sync.WaitGroup

	// The rest belongs to run until that has returned.
	spool      *atomicfile.Draft
	frames     []videoFrame
	size       image.Point
	began      time.Time
	length     time.Duration
	address    string
	allowed    bool
	lastDenied time.Time
	blanked    bool // the last frame is a blank that replaces private content
	wasBlanked bool
	stopReason string
}

// videoFrame locates a frame in the spool.
type videoFrame struct {
	at           time.Duration
	offset, size int64
}

func (w *watcher) startVideo(ctx context.Context, admission guard.Admission, what Recording) (_ *videoRecorder, err error) {
	c := &videoRecorder{w: w, admission: admission, newest: make(chan *proto.PageScreencastFrame, 1), started: make(chan struct{})}
	if c.spool, err = what.File.Begin(); err != nil {
		return nil, unwritable(err)
	}
	_ = os.Remove(c.spool.Name()) // where an open file can be unlinked, not even a crash leaves it behind
	life, stop := context.WithCancel(w.life)
	c.stop = stop
	if c.client, c.detach, err = w.tab.OpenSession(ctx, c.handleEvent); err == nil && what.Cursor {
		c.cursor, err = showCursor(w.tab, c.client)
	}
	if err == nil {
		c.running.Go(func() { c.run(life) })
		select {
		case <-c.started:
			return c, nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(30 * time.Second):
			err = fault.New(fault.Timeout, "the tab drew no picture within 30s").Try("if its window is minimised, show it")
		}
	}
	c.release()
	return nil, err
}

func (c *videoRecorder) handleEvent(event *cdp.Event) {
	on(event, "Page.screencastFrame", func(e *proto.PageScreencastFrame) {
		go func() { _ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(c.client) }()
		select {
		case <-c.newest:
		default:
		}
		c.newest <- e
	})
}

// requestFrame restarts the screencast, since an idle page sends no frames.
func (c *videoRecorder) requestFrame() {
	quality, side := 80, 1920
	_ = proto.PageStopScreencast{}.Call(c.client)
	_ = proto.PageStartScreencast{Format: proto.PageStartScreencastFormatJpeg, Quality: &quality, MaxWidth: &side, MaxHeight: &side}.Call(c.client)
}

func (c *videoRecorder) run(life context.Context) {
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	defer func() { c.length = time.Since(c.began) }()
	c.requestFrame()
	for asked, frameGeneration := time.Now(), -1; c.stopReason == ""; {
		select {
		case <-life.Done():
			return
		case frame := <-c.newest:
			if c.addFrame(life, frame) {
				frameGeneration = c.w.tab.Document().Generation
			}
		case <-tick.C:
			if c.isPrivate(life, time.Now()) {
				c.blank()
			} else if (c.blanked || frameGeneration != c.w.tab.Document().Generation) && time.Since(asked) > time.Second {
				c.requestFrame()
				asked = time.Now()
			}
			c.cursor.refresh()
		}
		if c.w.tab.Err() != nil {
			c.stopReason = "its tab was closed"
		} else if len(c.frames) > 0 && time.Since(c.began) > maxVideoTime {
			c.stopReason = "it reached 30 minutes"
		}
	}
	_ = proto.PageStopScreencast{}.Call(c.client)
}

// isPrivate reports whether a frame that was drawn at a time may show something that must not be recorded.
func (c *videoRecorder) isPrivate(ctx context.Context, drawn time.Time) bool {
	d := c.w.tab.Document()
	if d.URL != c.address {
		c.address, c.allowed = d.URL, c.admission.Renew(ctx, policy.Screenshot, d.URL) == nil
	}
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	// Until the next page has drawn something, the browser shows the last one.
	if !c.allowed || !c.w.showsAllowedPage() || c.blanked && !d.Parsed {
		c.lastDenied = time.Now()
	}
	from := drawn.Add(-staleFrameTime)
	return c.lastDenied.After(from) || c.w.wasPrivate(from, time.Now())
}

func (c *videoRecorder) addFrame(ctx context.Context, frame *proto.PageScreencastFrame) (kept bool) {
	if c.began.IsZero() {
		config, err := jpeg.DecodeConfig(bytes.NewReader(frame.Data))
		if err != nil {
			return false
		}
		c.size, c.began = image.Pt(config.Width, config.Height), time.Now()
		close(c.started)
	}
	drawn := time.Now()
	if frame.Metadata != nil && frame.Metadata.Timestamp > 0 {
		drawn = frame.Metadata.Timestamp.Time()
	}
	if c.isPrivate(ctx, drawn) {
		c.blank()
		return false
	}
	c.blanked = false
	c.store(frame.Data)
	return true
}

// blank stores a black frame, so that the video keeps its length.
func (c *videoRecorder) blank() {
	if c.blanked || c.began.IsZero() {
		return
	}
	var blank bytes.Buffer
	_ = jpeg.Encode(&blank, image.NewRGBA(image.Rectangle{Max: c.size}), nil)
	c.blanked, c.wasBlanked = true, true
	c.store(blank.Bytes())
}

// store keeps the last frame of each interval.
func (c *videoRecorder) store(picture []byte) {
	next, place := videoFrame{size: int64(len(picture))}, len(c.frames)
	if place > 0 {
		last := c.frames[place-1]
		if next.at, next.offset = time.Since(c.began).Truncate(frameInterval), last.offset+last.size; next.at == last.at {
			next.offset, place = last.offset, place-1
		}
	}
	// Room is left for the container, and for repeating the frame at the end.
	if next.offset+2*next.size+int64(place+10)*frameOverhead > maxVideoBytes {
		c.stopReason = "it reached 100 MB"
	} else if _, err := c.spool.WriteAt(picture, next.offset); err != nil {
		c.frames, c.stopReason = c.frames[:place], fmt.Sprintf("writing failed (%v)", err)
	} else {
		c.frames = append(c.frames[:place], next)
	}
}

func (c *videoRecorder) finish(_ context.Context, out io.Writer, _ func(string) string) (saved Saved, err error) {
	c.stop()
	c.running.Wait()
	if len(c.frames) == 0 {
		return saved, unwritable(errors.New(c.stopReason))
	}
	// A player stops at the last frame, so that frame is repeated at the end.
	last := c.frames[len(c.frames)-1]
	if end := c.length.Truncate(frameInterval) - frameInterval; end > last.at {
		last.at = end
		c.frames = append(c.frames, last)
	}
	length := last.at + frameInterval
	saved.Summary = fmt.Sprintf("%.2f s, %d by %d, %d pictures", length.Seconds(), c.size.X, c.size.Y, len(c.frames))
	if c.wasBlanked {
		saved.Notes = append(saved.Notes, "It is black while the tab was the human's, or showed a page that the policy does not allow.")
	}
	if c.stopReason != "" {
		saved.Notes = append(saved.Notes, "It ends early, because "+c.stopReason+".")
	}
	return saved, unwritable(writeMatroska(out, c.spool, c.frames, c.size, length))
}

func (c *videoRecorder) release() {
	c.stop()
	c.running.Wait()
	c.w.tab.Pointer.SetGlide(nil)
	if c.detach != nil {
		c.detach()
	}
	c.spool.Discard()
}
