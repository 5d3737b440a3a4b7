package e2e

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestNavigateAndExtract(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := servePages(t, map[string]string{
		"/a": `<title>Page A</title><nav>Menu</nav><main><h1>Tides</h1><p>See <a href="/b">B</a>.</p><input type=password value=hunter2>
			<div id=host></div></main><script>host.attachShadow({mode: 'open'}).innerHTML = '<p>In the shadow</p>'; alert('hello')</script>`,
		"/b":    `<title>Page B</title><p>Second page</p>`,
		"/long": strings.Repeat("<p>"+strings.Repeat("word ", 200)+"</p>", 100) + "<p>The very end</p><p id=clock></p><script>setInterval(() => clock.append('.'))</script>",
	})
	bed := testbed.Start(t, "--allow-domain", origin, "--allow-domain", "http://127.0.0.1:1")
	wantContains(t, bed.Must("navigate", args{"url": origin + "/a"}).Content, "Page A", "HTTP 200")
	text := bed.Must("extract", args{"selector": "main"}).Content
	wantContains(t, text, "# Tides", "[B]("+origin+"/b)", "In the shadow")
	wantLacks(t, text, "Menu", "hunter2")
	bed.Fails("not_found", "extract", args{"selector": "#none"})
	bed.Fails("invalid_argument", "extract", args{"selector": "a[["})
	bed.Fails("not_found", "navigate", args{"action": "back"})

	bed.Must("navigate", args{"url": origin + "/b"})
	for _, step := range [][2]string{{"back", "Page A"}, {"forward", "Page B"}, {"reload", "Page B"}} {
		wantContains(t, bed.Must("navigate", args{"action": step[0]}).Content, step[1])
	}
	wantContains(t, bed.Must("navigate", args{"url": origin + "/b#part"}).Content, "#part")
	wantContains(t, bed.Must("navigate", args{"url": origin + "/missing"}).Content, "HTTP 404")
	wantContains(t, bed.Fails("network_error", "navigate", args{"url": "https://claude.ai/"}).Content, "--loopback-only")
	bed.Fails("network_error", "extract", nil)

	bed.Must("navigate", args{"url": origin + "/long"})
	first := bed.Must("extract", nil).Content
	cursorIn := regexp.MustCompile("cursor `(.+?)`").FindStringSubmatch
	cursor, all := cursorIn(first), first
	for next := cursor; next != nil; {
		part := bed.Must("extract", args{"cursor": next[1]}).Content
		all, next = all+part, cursorIn(part)
	}
	if words := strings.Count(all, "word"); words != 20_000 || !strings.Contains(all, "The very end") || cursor == nil {
		t.Fatalf("the parts hold %d words", words)
	}
	bed.Must("extract", nil)
	bed.Must("navigate", args{"url": origin + "/b"})
	wantContains(t, bed.Fails("invalid_argument", "extract", args{"cursor": cursor[1]}).Content, "has changed")
}

func TestScreenshots(t *testing.T) {
	t.Parallel()
	origin := servePages(t, map[string]string{
		"/":     `<body style="margin:0"><div style="height:3000px"></div><div id=box style="width:200px;height:100px;background:#f00"></div><i>a</i><i>b</i>`,
		"/tall": `<div style="height:40000px">tall</div>`,
		"/noise": `<body style="margin:0"><canvas id=c width=1280 height=800></canvas><script>const g = c.getContext('2d'), d = g.createImageData(1280, 800);
			d.data.forEach((_, i) => d.data[i] = Math.random() * 256); g.putImageData(d, 0, 0)</script>`,
	})
	bed := testbed.Start(t, "--allow-domain", origin)
	decode := func(data []byte) image.Image {
		t.Helper()
		picture, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return picture
	}
	view := bed.Must("screenshot", args{"url": origin}).Images[0]
	if size := decode(view.Data).Bounds().Size(); view.MIMEType != "image/jpeg" || size != image.Pt(1280, 800) {
		t.Errorf("viewport: %s of %v", view.MIMEType, size)
	}
	box := decode(bed.Must("screenshot", args{"target": "#box", "format": "png"}).Images[0].Data)
	if red, green, _, _ := box.At(100, 50).RGBA(); box.Bounds().Size() != image.Pt(200, 100) || red != 0xffff || green != 0 {
		t.Errorf("element: %v, with %v in the middle", box.Bounds(), box.At(100, 50))
	}
	bed.Fails("ambiguous_target", "screenshot", args{"target": "i"})
	bed.Must("screenshot", args{"full_page": true, "path": "shots/whole.png"})
	saved, err := os.ReadFile(filepath.Join(bed.Home, "artifacts", "shots", "whole.png"))
	if err != nil || decode(saved).Bounds().Dy() < 3100 {
		t.Errorf("the full page was not saved: %v", err)
	}
	bed.Fails("denied", "screenshot", args{"path": "../profiles/x.png"})
	bed.Fails("too_large", "screenshot", args{"url": origin + "/tall", "full_page": true})
	if noise := bed.Must("screenshot", args{"url": origin + "/noise", "format": "png"}).Images[0]; len(noise.Data)*4/3 > 1_000_000 {
		t.Errorf("an inline image has %d bytes", len(noise.Data))
	}
}

func TestSessionsAreApartAndTheLastEndsTheBrowser(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := servePages(t, map[string]string{
		"/set": `<script>document.cookie = 'who=owner'</script>set`,
		"/get": `<script>document.write('cookie: [' + document.cookie + ']')</script>`,
	})
	bed := testbed.Start(t, "--allow-domain", origin, "--max-sessions", "2")
	shared, isolated := bed.OpenSession(nil), bed.OpenSession(args{"isolated": true})
	bed.Fails("too_large", "session_open", nil)
	bed.Must("navigate", args{"url": origin + "/set"})
	for session, want := range map[string]string{shared: "who=owner", isolated: "cookie: []"} {
		bed.Must("navigate", args{"url": origin + "/get", "session_id": session})
		wantContains(t, bed.Must("extract", args{"session_id": session}).Content, want)
	}
	status := bed.Must("browser_status", nil)
	wantContains(t, status.Content, shared, isolated, origin+"/set")
	for _, session := range []string{shared, isolated} {
		if bed.Must("session_close", args{"session_id": session}).Data["browser_running"] != true {
			t.Error("the browser ended with a session still open")
		}
	}
	bed.Fails("not_found", "extract", args{"session_id": shared})
	bed.Must("session_close", nil)
	if pid := int(status.Data["pid"].(float64)); processExists(pid) {
		t.Errorf("browser %d outlived the last session", pid)
	}
}

func TestVisibleWindow(t *testing.T) {
	t.Parallel()
	origin := servePages(t, map[string]string{"/": `<script>document.write(navigator.userAgent)</script>`})
	home := t.TempDir()
	cmd := testbed.Command(t, home, "--visible", "--allow-domain", origin)
	cmd.Env = append(cmd.Env, "DISPLAY="+testbed.Display(t))
	bed := testbed.Connect(t, home, cmd, nil)
	bed.Must("navigate", args{"url": origin})
	wantLacks(t, bed.Must("extract", nil).Content, "Headless")
	background := bed.OpenSession(nil)
	if shot := bed.Must("screenshot", args{"url": origin, "session_id": background}); len(shot.Images) != 1 {
		t.Errorf("a tab in the background gave:\n%s", shot.Content)
	}
	bed.Fails("busy", "session_open", args{"visible": false})
}
