package pages

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type emulateArgs struct {
	Device      string `json:"device,omitempty" jsonschema:"iphone, iphone-se, pixel or ipad; may end in -landscape"`
	ColorScheme string `json:"color_scheme,omitempty" jsonschema:"dark or light"`
	Network     string `json:"network,omitempty" jsonschema:"offline, slow-3g, slow-4g or fast-4g"`
	call.InSession
}

func (s Set) emulateTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_emulate", Description: `Emulate in the session's tabs until set to "none".`,
		Operation: policy.ReadContent, Browser: true, Example: `{"device": "pixel", "color_scheme": "dark"}`,
	}, func(_ context.Context, _ *call.Call, args emulateArgs) (emulateArgs, call.Subject, error) {
		_, err := args.over(tab.Emulation{})
		return args, call.Subject{}, err
	}, s.emulate)
}

func devices() map[string]tab.Device {
	const (
		safari = " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
		iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5" + safari
		iPad   = "Mozilla/5.0 (iPad; CPU OS 18_5" + safari
		pixel  = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/VERSION.0.0.0 Mobile Safari/537.36"
	)
	all := map[string]tab.Device{}
	for _, d := range []tab.Device{
		{Name: "iphone", Size: devtools.Size{Width: 393, Height: 852}, Scale: 3, UserAgent: iPhone, Platform: "iPhone"},
		{Name: "iphone-se", Size: devtools.Size{Width: 375, Height: 667}, Scale: 2, UserAgent: iPhone, Platform: "iPhone"},
		{Name: "pixel", Size: devtools.Size{Width: 412, Height: 915}, Scale: 2.625, UserAgent: pixel, Platform: "Linux armv81"},
		{Name: "ipad", Size: devtools.Size{Width: 820, Height: 1180}, Scale: 2, UserAgent: iPad, Platform: "iPad"},
	} {
		all[d.Name] = d
		d.Name, d.Width, d.Height = d.Name+"-landscape", d.Height, d.Width
		all[d.Name] = d
	}
	return all
}

// networks are the presets of Chrome's DevTools.
func networks() map[string]tab.Network {
	all := map[string]tab.Network{}
	for _, n := range []tab.Network{
		{Name: "offline", Offline: true},
		{Name: "slow-3g", Latency: 2 * time.Second, Down: 50_000, Up: 50_000},
		{Name: "slow-4g", Latency: 562 * time.Millisecond, Down: 180_000, Up: 84_375},
		{Name: "fast-4g", Latency: 165 * time.Millisecond, Down: 1_012_500, Up: 168_750},
	} {
		all[n.Name] = n
	}
	return all
}

// over returns an emulation with the arguments that were given in place of its own.
func (a emulateArgs) over(e tab.Emulation) (tab.Emulation, error) {
	err := cmp.Or(
		choose(&e.Device, "device", a.Device, devices()),
		choose(&e.ColorScheme, "color_scheme", a.ColorScheme, map[string]string{"dark": "dark", "light": "light"}),
		choose(&e.Network, "network", a.Network, networks()),
	)
	return e, err
}

func choose[T any](setting *T, argument, given string, among map[string]T) error {
	name := strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(given, "_", " "))), "-")
	if chosen, known := among[name]; known || name == "none" {
		*setting = chosen
	} else if name != "" {
		return fault.New(fault.InvalidArgument, "%s must be %s or none, not %.40q", argument, strings.Join(slices.Sorted(maps.Keys(among)), ", "), given)
	}
	return nil
}

func (s Set) emulate(ctx context.Context, c *call.Call, args emulateArgs) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	release, err := session.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	p, was := session.Page(), session.Emulation()
	shows := p != nil && p.Err() == nil && p.Document().Generation > 0
	for _, t := range session.Tabs() {
		if t.Err() == nil && t.OpenDialog() != nil { // a stopped page answers nothing
			return nil, tab.ErrDialog
		}
	}
	now, _ := args.over(was) // the plan has checked them
	admission, err := c.Admission(ctx)
	if err == nil {
		err = session.Emulate(ctx, admission, now)
	}
	if err != nil {
		return nil, err
	}
	out := &call.Result{Acted: now != was}
	if out.Acted {
		s.RecordAction(c, session, nil)
	}
	if !pagetool.DescribeEmulation(out, now) {
		out.Say("Nothing is emulated.")
	}
	if d := now.Device; d != was.Device && d.Name != "" {
		out.Say("That device has touch, and a viewport of %d by %d at %g times the pixels.", d.Width, d.Height, d.Scale)
	}
	if n := now.Network; n != was.Network && n.Down > 0 {
		out.Say("That network adds %s to each request, and carries %.0f kB/s down and %.0f up.", n.Latency, n.Down/1000, n.Up/1000)
	}
	if shows && out.Acted {
		_ = p.Rendered(ctx)
	}
	if shows && now.Device.UserAgent != was.Device.UserAgent {
		out.Say("The open page was loaded with the user agent before; reload it if the site goes by that.")
	}
	return out, nil
}
