package e2e

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

const (
	fitsThePhone = `<meta name=viewport content="width=device-width, initial-scale=1">`
	emulated     = `[innerWidth, devicePixelRatio, navigator.maxTouchPoints, matchMedia('(prefers-color-scheme: dark)').matches].join(' ')`
)

func TestEmulation(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	chat := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<!doctype html>", r.UserAgent()) })
	server, try := startPageTools(t, "--tools", "page,flow,script", "--provider", "local="+chat, "--policy", permissiveToAnyPair(t)), trials(t)

	try("holds for later pages, frames and tabs, until it is undone", func(t *testing.T) {
		var origin string
		origin = serve(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<!doctype html>%s<p>%s for %s<style>b { display: none } @media (prefers-color-scheme: dark) { b { display: block } }</style><b>Dark %[2]s</b>`,
				fitsThePhone, r.URL.Path, r.UserAgent())
			if r.URL.Path == "/" {
				fmt.Fprintf(w, `<iframe src="%s/frame"></iframe>`, strings.Replace(origin, "127.0.0.1", "localhost", 1))
			}
		})
		d := driveAt(t, server, origin)
		d.do("resize", args{"width": 700, "height": 500})
		d.do("emulate", args{"device": "iPhone", "color_scheme": "dark"}, "Emulated: device iphone, color_scheme dark.", "393 by 852", "reload")
		d.until("snapshot", nil, "Dark /frame")
		d.do("navigate", args{"action": "reload"}, "Emulated: device iphone")
		d.see("/ for Mozilla/5.0 (iPhone", "/frame for Mozilla/5.0 (iPhone", "Dark /frame")
		d.evaluate(emulated, "393 3 5 true")
		d.do("tabs", args{"action": "new", "url": origin + "/second"})
		d.evaluate(emulated, "393 3 5 true")
		d.do("navigate", args{"url": chat})
		wantLacks(t, d.see("Mozilla"), "iPhone") // a provider meets no disguise
		d.do("tabs", args{"action": "close"})

		d.fails("invalid_argument", "emulate", args{"device": "toaster", "color_scheme": "none"}, "pixel-landscape")
		d.do("emulate", args{"device": "none"}, "Emulated: color_scheme dark.")
		d.do("emulate", args{"color_scheme": "none"}, "Nothing is emulated")
		wantLacks(t, d.do("navigate", args{"action": "reload"})+d.see(), "Emulated", "iPhone", "Dark")
		d.evaluate(emulated, "700 1 0 false")
	})

	// A phone shows the first at its own size, shrinks the second, and shows only a part of the third.
	try("clicks and pictures stay right", func(t *testing.T) {
		const body = sayer + `<body style="margin: 0"><div style="height: 3000px"></div><button id=far style="margin-left: %dpx" onclick="say('far')">Far</button>
			<div style="position: absolute; left: 200px; top: 300px; width: 20px; height: 20px; background: #0f0" onclick="say('green')"></div>`
		d := drive(t, server, fitsThePhone+fmt.Sprintf(body, 0), "/desktop", fmt.Sprintf(body, 0), "/wide", fitsThePhone+fmt.Sprintf(body, 1100))
		d.do("emulate", args{"device": "pixel"})
		for _, path := range []string{"/", "/desktop", "/wide"} {
			d.do("navigate", args{"url": d.origin + path})
			if picture := d.picture(args{"format": "png"}); !isGreen(picture.At(203, 303)) || !isGreen(picture.At(217, 317)) || isGreen(picture.At(223, 323)) {
				t.Errorf("%s: the picture is not in CSS pixels", path)
			}
			d.do("click", args{"x": 210, "y": 310}, "green")
			d.click("#far", "far")
		}
		d.do("screenshot", args{"path": "phone.png"}, "Emulated: device pixel")
		file, err := os.Open(filepath.Join(d.Home, "artifacts", "phone.png"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if size, _, _ := image.DecodeConfig(file); size.Width < 1080 || size.Width > 1083 {
			t.Errorf("the saved picture is %d pixels wide, and the phone 1081", size.Width)
		}
	})

	try("a slow network, and none", func(t *testing.T) {
		d := drive(t, server, "Home")
		d.do("emulate", args{"network": "Fast 4G"}, "network fast-4g", "165ms")
		d.do("navigate", args{"action": "reload"})
		d.evaluate(`(async () => { const from = performance.now(); await fetch('/', {cache: 'no-store'}); return performance.now() - from > 150 })()`, "true")
		d.do("emulate", args{"network": "offline"})
		d.evaluate(`navigator.onLine`, "false")
		d.fails("network_error", "navigate", args{"url": d.origin + "/?again"}, "emulated as offline")
		d.do("emulate", args{"network": "none"})
		d.do("navigate", args{"url": d.origin})
		d.evaluate(`navigator.onLine`, "true")
	})

	try("in flows and scripts", func(t *testing.T) {
		d := drive(t, server, fitsThePhone)
		wantStatus(t, d.call("run_flow", args{"flow": "- call: {tool: emulate, args: {device: ipad-landscape}}\n- assertJs: innerWidth === 1180"}), work.Complete)
		d.do("export_flow", nil, "emulate", "ipad-landscape")
		d.do("run", args{"code": `await browser.call('emulate', {device: 'iphone-se'}); return browser.evaluate('innerWidth')`}, "375")
	})
}
