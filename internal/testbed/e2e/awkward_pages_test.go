package e2e

import (
	"bytes"
	"image/png"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestPageToolsOnAwkwardPages(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	dir := t.TempDir()
	server := testbed.Start(t, "--policy", "permissive", "--tools", "page,flow", "--allow-dir", dir)
	try := func(name string, do func(*testing.T, *testbed.Bed)) {
		t.Run(name, func(t *testing.T) { do(t, server.For(t)) })
	}

	try("text directly under body", func(t *testing.T, server *testbed.Bed) {
		drive(t, server, "<h1>Job</h1>All done").do("wait_for", args{"text": "All done"})
	})
	try("two options with one label", func(t *testing.T, server *testbed.Bed) {
		d := drive(t, server, `<select id=s><option value=uk>Britain<optgroup label=Maine><option value=me>Portland</optgroup><optgroup label=Oregon><option value=or>Portland</optgroup><option value=uk>Britain</select>`)
		d.fails("ambiguous_target", "select", args{"target": "#s", "values": []string{"Portland"}}, `in Maine (value "me")`, `in Oregon (value "or")`)
		d.do("select", args{"target": "#s", "values": []string{"or"}})
		d.evaluate("s.value", `"or"`)
		d.do("select", args{"target": "#s", "values": []string{"Britain"}})
	})
	try("a drop zone", func(t *testing.T, server *testbed.Bed) {
		d := drive(t, server, `<div id=zone ondragover="return false" ondrop="event.dataTransfer.files[0].text().then((text) => zone.append(text)); return false">Drop here </div>`)
		d.do("upload", args{"target": "#zone", "files": []string{writeFile(t, filepath.Join(dir, "tides.txt"), "Neaps")}}, "dropped")
		d.until("snapshot", nil, "Drop here Neaps")
	})
	try("a canvas that reads keys", func(t *testing.T, server *testbed.Bed) {
		d := drive(t, server, `<canvas id=c tabindex=0 onkeydown="out.append(event.key)"></canvas><pre id=out></pre><button id=b>Go</button>`)
		d.click("#c")
		d.do("type", args{"text": "ls -l", "submit": true})
		d.see("ls -lEnter")
		d.fails("invalid_argument", "type", args{"text": "a\nb"}, "one line")
		d.click("#b")
		d.fails("not_actionable", "type", args{"text": "a b"}, "takes no text")
	})
	try("a pane that scrolls", func(t *testing.T, server *testbed.Bed) {
		d := drive(t, server, `<body style="margin:0;height:100vh;overflow:hidden"><main id=pane style="height:100%;overflow:auto"><div style=height:2500px></div><div style=height:100px;background:red></div></main>`)
		d.evaluate("window.was = innerHeight, pane.scrollTop = 700")
		picture, err := png.Decode(bytes.NewReader(d.call("screenshot", args{"full_page": true, "format": "png"}).Images[0].Data))
		if err != nil {
			t.Fatal(err)
		}
		if r, g, _, _ := picture.At(9, 2590).RGBA(); picture.Bounds().Dy() != 2600 || r != 0xffff || g != 0 {
			t.Errorf("it is %v, and ends in %v", picture.Bounds(), picture.At(9, 2590))
		}
		d.evaluate("innerHeight === was && pane.scrollTop", "700")
		drive(t, server, `<main style=height:600px;overflow:auto><div style=height:1000px>Top</div></main>`).do("screenshot", args{"full_page": true}, "lacks 400 pixels")
	})
	try("an error with no page", func(t *testing.T, server *testbed.Bed) {
		d := driveAt(t, server, serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
		for _, tool := range []string{"snapshot", "extract"} {
			wantLacks(t, d.call(tool, nil).Content, "chrome-error", "denied")
		}
		d.do("navigate", args{"action": "reload"}, "HTTP 401")
	})
	try("an app that is loading", func(t *testing.T, server *testbed.Bed) {
		drive(t, server, `<div id=app></div><script></script>`).see("may still be loading")
		drive(t, server, `<div></div>`).see("nothing visible")
		driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/data" {
				<-r.Context().Done()
			}
			_, _ = w.Write([]byte(`<!doctype html><h1>Orders</h1><script>fetch('/data')</script>`))
		})).see("Orders", "still loading")
	})
	try("an index counts by place", func(t *testing.T, server *testbed.Bed) {
		d := drive(t, server, `<div style=display:flex;flex-direction:column-reverse><button onclick="out.append('lower')">Go</button><button onclick="out.append('upper')">Go</button></div><p id=out>`)
		d.do("run_flow", args{"flow": "- tapOn: {text: Go, index: 0}"})
		d.see("upper")
	})
}
