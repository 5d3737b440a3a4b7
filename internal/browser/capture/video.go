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
	// afterimage is how long the picture of a page can outlast the page.
	afterimage = 600 * time.Millisecond
)

// camera films one tab. Its pictures wait in a file, as they came.
type camera struct {
	w         *watcher
	admission guard.Admission
	client    proto.Client
	detach    func()
	cursor    *cursor // nil for none
	newest    chan *proto.PageScreencastFrame
	rolling   chan struct{} // closed at the first picture
	stop      context.CancelFunc
	filming   sync.WaitGroup

	// The rest belongs to film until that has returned.
	spool      *atomicfile.Draft
	shots      []shot
	size       image.Point
	began      time.Time
	length     time.Duration
	address    string
	allowed    bool
	lastClosed time.Time
	covered    bool // the last picture is the blank that stands for what may not be kept
	wasCovered bool
	cutShort   string
}

// shot is a picture in the spool.
type shot struct {
	at           time.Duration
	offset, size int64
}

func (w *watcher) startVideo(ctx context.Context, admission guard.Admission, what Recording) (_ *camera, err error) {
	c := &camera{w: w, admission: admission, newest: make(chan *proto.PageScreencastFrame, 1), rolling: make(chan struct{})}
	if c.spool, err = what.File.Begin(); err != nil {
		return nil, unwritable(err)
	}
	_ = os.Remove(c.spool.Name()) // where an open file can go, not even a crash leaves it behind
	life, stop := context.WithCancel(w.life)
	c.stop = stop
	if c.client, c.detach, err = w.tab.OpenSession(ctx, c.notice); err == nil && what.Cursor {
		c.cursor, err = showCursor(w.tab, c.client)
	}
	if err == nil {
		c.filming.Go(func() { c.film(life) })
		select {
		case <-c.rolling:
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

func (c *camera) notice(event *cdp.Event) {
	on(event, "Page.screencastFrame", func(e *proto.PageScreencastFrame) {
		go func() { _ = proto.PageScreencastFrameAck{SessionID: e.SessionID}.Call(c.client) }()
		select {
		case <-c.newest:
		default:
		}
		c.newest <- e
	})
}

// askForPicture starts the cast afresh, since a page at rest sends none.
func (c *camera) askForPicture() {
	quality, side := 80, 1920
	_ = proto.PageStopScreencast{}.Call(c.client)
	_ = proto.PageStartScreencast{Format: proto.PageStartScreencastFormatJpeg, Quality: &quality, MaxWidth: &side, MaxHeight: &side}.Call(c.client)
}

func (c *camera) film(life context.Context) {
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	defer func() { c.length = time.Since(c.began) }()
	c.askForPicture()
	for asked, pictured := time.Now(), -1; c.cutShort == ""; {
		select {
		case <-life.Done():
			return
		case frame := <-c.newest:
			if c.take(life, frame) {
				pictured = c.w.tab.Document().Generation
			}
		case <-tick.C:
			if c.isPrivate(life, time.Now()) {
				c.cover()
			} else if (c.covered || pictured != c.w.tab.Document().Generation) && time.Since(asked) > time.Second {
				c.askForPicture()
				asked = time.Now()
			}
			c.cursor.keepUp()
		}
		if c.w.tab.Err() != nil {
			c.cutShort = "its tab was closed"
		} else if len(c.shots) > 0 && time.Since(c.began) > maxVideoTime {
			c.cutShort = "it reached 30 minutes"
		}
	}
	_ = proto.PageStopScreencast{}.Call(c.client)
}

// isPrivate reports whether a picture that was drawn at a time may show what is not to be kept.
func (c *camera) isPrivate(ctx context.Context, drawn time.Time) bool {
	d := c.w.tab.Document()
	if d.URL != c.address {
		c.address, c.allowed = d.URL, c.admission.Renew(ctx, policy.Screenshot, d.URL) == nil
	}
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	// Until the next page has drawn something, the browser shows the last one.
	if !c.allowed || !c.w.showsOpenPage() || c.covered && !d.Parsed {
		c.lastClosed = time.Now()
	}
	from := drawn.Add(-afterimage)
	return c.lastClosed.After(from) || c.w.wasPrivate(from, time.Now())
}

func (c *camera) take(ctx context.Context, frame *proto.PageScreencastFrame) (kept bool) {
	if c.began.IsZero() {
		config, err := jpeg.DecodeConfig(bytes.NewReader(frame.Data))
		if err != nil {
			return false
		}
		c.size, c.began = image.Pt(config.Width, config.Height), time.Now()
		close(c.rolling)
	}
	drawn := time.Now()
	if frame.Metadata != nil && frame.Metadata.Timestamp > 0 {
		drawn = frame.Metadata.Timestamp.Time()
	}
	if c.isPrivate(ctx, drawn) {
		c.cover()
		return false
	}
	c.covered = false
	c.store(frame.Data)
	return true
}

// cover shows a blank, so that the video keeps its length.
func (c *camera) cover() {
	if c.covered || c.began.IsZero() {
		return
	}
	var blank bytes.Buffer
	_ = jpeg.Encode(&blank, image.NewRGBA(image.Rectangle{Max: c.size}), nil)
	c.covered, c.wasCovered = true, true
	c.store(blank.Bytes())
}

// store keeps the last picture of each interval.
func (c *camera) store(picture []byte) {
	next, place := shot{size: int64(len(picture))}, len(c.shots)
	if place > 0 {
		last := c.shots[place-1]
		if next.at, next.offset = time.Since(c.began).Truncate(frameInterval), last.offset+last.size; next.at == last.at {
			next.offset, place = last.offset, place-1
		}
	}
	// Room is left for the container, and for the picture's repeat at the end.
	if next.offset+2*next.size+int64(place+10)*frameOverhead > maxVideoBytes {
		c.cutShort = "it reached 100 MB"
	} else if _, err := c.spool.WriteAt(picture, next.offset); err != nil {
		c.shots, c.cutShort = c.shots[:place], fmt.Sprintf("writing failed (%v)", err)
	} else {
		c.shots = append(c.shots[:place], next)
	}
}

func (c *camera) finish(_ context.Context, out io.Writer, _ func(string) string) (saved Saved, err error) {
	c.stop()
	c.filming.Wait()
	if len(c.shots) == 0 {
		return saved, unwritable(errors.New(c.cutShort))
	}
	// A player ends at the last picture, so that one comes again at the end.
	last := c.shots[len(c.shots)-1]
	if end := c.length.Truncate(frameInterval) - frameInterval; end > last.at {
		last.at = end
		c.shots = append(c.shots, last)
	}
	length := last.at + frameInterval
	saved.Summary = fmt.Sprintf("%.2f s, %d by %d, %d pictures", length.Seconds(), c.size.X, c.size.Y, len(c.shots))
	if c.wasCovered {
		saved.Notes = append(saved.Notes, "It is black while the tab was the human's, or showed a page that the policy does not allow.")
	}
	if c.cutShort != "" {
		saved.Notes = append(saved.Notes, "It ends early, because "+c.cutShort+".")
	}
	return saved, unwritable(writeMatroska(out, c.spool, c.shots, c.size, length))
}

func (c *camera) release() {
	c.stop()
	c.filming.Wait()
	c.w.tab.Pointer.SetGlide(nil)
	if c.detach != nil {
		c.detach()
	}
	c.spool.Discard()
}
