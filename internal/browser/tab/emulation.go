package tab

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Emulation is what a tab pretends to its pages. The zero value pretends nothing.
type Emulation struct {
	Device Device
	// ColorScheme is light, dark or empty.
	ColorScheme string
	Network     Network
}

// Device is a phone or a tablet.
type Device struct {
	Name string
	devtools.Size
	Scale float64
	// UserAgent has VERSION where the browser's major version goes. Platform is navigator.platform.
	UserAgent, Platform string
}

// Network is a connection's quality, in bytes a second.
type Network struct {
	Name     string
	Offline  bool
	Latency  time.Duration
	Down, Up float64
}

// conditions are a network's as DevTools takes them, where -1 is no limit.
func (n Network) conditions() map[string]any {
	return map[string]any{"offline": n.Offline, "latency": n.Latency.Milliseconds(), "downloadThroughput": cmp.Or(n.Down, -1), "uploadThroughput": cmp.Or(n.Up, -1)}
}

// emulating is a tab's emulation. The tab's lock guards it.
type emulating struct {
	emulation Emulation
	// ownSize is the viewport that the tab had before it had a device's.
	ownSize devtools.Size
}

// Emulation returns what the tab pretends.
func (t *Tab) Emulation() Emulation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulation
}

// Emulate holds for the tab's later pages, frames and workers too.
func (t *Tab) Emulate(ctx context.Context, e Emulation) error {
	t.mu.Lock()
	was := t.emulation
	if t.emulation = e; was.Device == (Device{}) {
		t.ownSize = t.size
	}
	if e.Device != was.Device {
		t.size = cmp.Or(e.Device.Size, t.ownSize)
	}
	t.mu.Unlock()
	var err error
	if e.Device != was.Device {
		err = t.Stretch(ctx, devtools.Size{})
	}
	for _, target := range t.Targets() {
		// A frame may have gone, and a worker has no screen.
		if failed := t.emulateIn(t.BackgroundClient(ctx, target.Host), was); target == ownPage {
			err = errors.Join(err, failed)
		}
	}
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) {
		return fault.New(fault.NotActionable, "this browser cannot emulate that: %v", refused)
	}
	return err
}

// emulateIn sends a page, frame or worker the parts of the emulation that differ from what it has.
func (t *Tab) emulateIn(c proto.Client, has Emulation) (err error) {
	e := t.Emulation()
	if e.Network != has.Network {
		err = t.throttle(c, e.Network)
	}
	if e.Device != has.Device {
		fingers := 5
		err = errors.Join(err, t.introduce(c), proto.EmulationSetTouchEmulationEnabled{Enabled: e.Device != Device{}, MaxTouchPoints: &fingers}.Call(c))
	}
	if e.ColorScheme != has.ColorScheme {
		err = errors.Join(err, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: e.ColorScheme}}}.Call(c))
	}
	return err
}

func (t *Tab) throttle(c proto.Client, n Network) (err error) {
	method := "Network.emulateNetworkConditions"
	if !t.proxied { // that command would replace the rules that keep this tab's WebSockets in
		method, err = "Network.overrideNetworkState", t.limitSockets(c)
	}
	if err == nil {
		_, err = c.Call(context.Background(), "", method, n.conditions())
	}
	return err
}

// introduce sets the user agent. A provider is always told the browser's own, as there is no disguise towards those.
func (t *Tab) introduce(c proto.Client) error {
	var as proto.EmulationSetUserAgentOverride
	if d := t.Emulation().Device; d != (Device{}) && t.Provider() == "" {
		_, version, _ := strings.Cut(t.browser.Version, "/")
		major, _, _ := strings.Cut(version, ".")
		as.UserAgent, as.Platform = strings.ReplaceAll(d.UserAgent, "VERSION", major), d.Platform
		if strings.Contains(d.UserAgent, "Android") { // Safari sends no client hints
			brands := []*proto.EmulationUserAgentBrandVersion{{Brand: "Chromium", Version: major}}
			as.UserAgentMetadata = &proto.EmulationUserAgentMetadata{Brands: brands, Platform: "Android", Mobile: true}
		}
	}
	return as.Call(c)
}

// setMetrics gives the viewport a size, on the emulated device's screen if there is one.
func (t *Tab) setMetrics(c proto.Client, size devtools.Size) error {
	metrics := proto.EmulationSetDeviceMetricsOverride{Width: size.Width, Height: size.Height, DeviceScaleFactor: 1}
	// The live view passes the human's pointer on as it is, so their page must not be zoomed.
	if d := t.Emulation().Device; d != (Device{}) && !t.WithHuman() {
		metrics.DeviceScaleFactor, metrics.Mobile = d.Scale, true
		metrics.ScreenOrientation = &proto.EmulationScreenOrientation{Type: proto.EmulationScreenOrientationTypePortraitPrimary}
		if d.Width > d.Height {
			metrics.ScreenOrientation = &proto.EmulationScreenOrientation{Type: proto.EmulationScreenOrientationTypeLandscapePrimary, Angle: 90}
		}
	}
	return metrics.Call(c)
}

// zoomOut shows the whole width of a page that is too wide for the device. The pointer's coordinates are those of the
// part that is shown, and only then are they also those that the page's elements have.
func (t *Tab) zoomOut(ctx context.Context) error {
	if t.Emulation().Device == (Device{}) {
		return nil
	}
	c := t.Client(ctx)
	_, err := wait.For(ctx, time.Second, 10*time.Millisecond, func() (bool, error) {
		m, err := proto.PageGetLayoutMetrics{}.Call(c)
		if err != nil || m.CSSVisualViewport.ClientWidth >= float64(m.CSSLayoutViewport.ClientWidth-1) {
			return true, err
		}
		// The browser stops at the page's least scale. It routes the pointer by what it last drew, so this waits for a frame.
		if err := (proto.EmulationSetPageScaleFactor{PageScaleFactor: 0.01}).Call(c); err != nil {
			return false, err
		}
		_, err = proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatJpeg, OptimizeForSpeed: true}.Call(c)
		return false, err
	})
	return err
}
