package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

var pictures = flag.String("pictures", "", "a folder in which to save pictures of the owner's pages")

const (
	oneTimeCode = "4k93w7" // Six digits alone could turn up in a time or a hash.
	resumed     = "The work has gone on"

	// The box of the challenge is at boxX, boxY, and the field for the code at boxX, fieldY.
	boxX, boxY, fieldY = 476, 276, 420

	challengePage = `<!doctype html><title>Security check</title>
<style>body { margin: 0; font: 16px system-ui, sans-serif; background: #f6f6f4 } body > * { position: absolute; left: 440px; margin: 0 }
iframe { top: 240px; width: 400px; height: 72px; border: 1px solid #bbb; border-radius: 6px; background: #fff }
input { width: 380px; height: 40px; padding: 0 10px; font: inherit }</style>
<h1 style="top: 140px">One more step</h1><p style="top: 195px">This mock challenge stands before a test site.</p>
<iframe src="FRAME/recaptcha/api2/anchor"></iframe>
<form style="top: 400px" action="/code" hidden><input name=code autocomplete=one-time-code placeholder="Six-digit code"></form>
<script>
  onmessage = () => { document.forms[0].hidden = false; document.body.style.background = '#dcf0e0'; fetch('/ticked') };
  setInterval(() => fetch('/place?' + screenX + ',' + (screenY + outerHeight - innerHeight)), 200);
</script>`
	framePage = `<!doctype html><body style="margin: 0; font: 16px system-ui, sans-serif; background: #c8d8f8"><label style="display: flex; gap: 14px; align-items: center; height: 72px">
<input type=checkbox style="margin: 0 0 0 22px; width: 28px; height: 28px" onclick="event.isTrusted && parent.postMessage('', '*')">I am a person</label>`
)

var beforeTick, afterTick, frameColour = [3]int{0xf6, 0xf6, 0xf4}, [3]int{0xdc, 0xf0, 0xe0}, [3]int{0xc8, 0xd8, 0xf8}

// challengingSite is a chat site behind a challenge in a cross-site frame, and then a code.
type challengingSite struct {
	web            *sites.Server
	origin         string
	flags          []string
	ticked, passed atomic.Bool
	place          atomic.Value // of the page on the screen
}

func startChallengingSite(t testing.TB) *challengingSite {
	s := &challengingSite{web: sites.Start(t)}
	chat, _ := url.Parse(s.web.PlainURL("claude"))
	behind := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: chat.Host}) }}
	frame := strings.Replace(servePages(t, map[string]string{"/recaptcha/api2/anchor": framePage}), "127.0.0.1", "localhost", 1)
	s.origin = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/ticked":
			s.ticked.Store(true)
		case r.URL.Path == "/place":
			s.place.Store(r.URL.RawQuery)
		case r.URL.Path == "/code":
			s.passed.Store(s.ticked.Load() && r.FormValue("code") == oneTimeCode)
			http.Redirect(w, r, chat.Path, http.StatusFound)
		case s.passed.Load():
			_ = http.NewResponseController(w).EnableFullDuplex()
			behind.ServeHTTP(w, r)
		default:
			_, _ = io.WriteString(w, strings.Replace(challengePage, "FRAME", frame, 1))
		}
	})
	s.flags = []string{"--provider", "example=" + s.origin + chat.Path, "--allow-domain", frame}
	return s
}

func (s *challengingSite) ask(t testing.TB, bed *testbed.Bed) testbed.Reply {
	t.Helper()
	reply := bed.Call("prompt", args{"provider": "example", "message": "Am I through?"})
	wantStatus(t, reply, work.NeedsHuman)
	return reply
}

func (s *challengingSite) wantAnswered(t testing.TB, bed *testbed.Bed, waiting testbed.Reply) {
	t.Helper()
	wantAnswer(t, bed.Call("result", args{"run_id": waiting.RunID}), sites.RichAnswer)
	wantSent(t, s.web, "claude", "Am I through?")
}

func liveLink(t testing.TB, bed *testbed.Bed) string {
	t.Helper()
	return strings.TrimSpace(wantExit(t, testbed.Run(t, testbed.Command(t, bed.Home, "handoff", "--print"), ""), 0).Stdout)
}

func statusOf(t testing.TB, address string, headers ...string) int {
	t.Helper()
	request, _ := http.NewRequest(http.MethodGet, address, nil)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func savePictures(v viewer, name string) {
	for _, scheme := range []string{"dark", "light"} {
		if *pictures != "" {
			v.run("useScheme", nil, scheme)
			v.run("hideFolders", nil, os.TempDir())
			picture, err := v.Screenshot(v.t.Context(), v.admit(policy.Screenshot, ""), dom.ScreenshotOptions{PNG: true})
			v.must(err)
			name := strings.ReplaceAll(name, " ", "-") + map[bool]string{true: "-phone"}[v.phone] + "-" + scheme + ".png"
			v.must(os.WriteFile(filepath.Join(*pictures, name), picture.Data, 0o600))
		}
	}
}

func TestTheHumanPassesAChallengeInTheLiveView(t *testing.T) {
	t.Parallel()
	site, log := startChallengingSite(t), filepath.Join(t.TempDir(), "log")
	bed := testbed.Start(t, append(site.flags, "--policy", "permissive", "-v", "--log-file", log)...)
	waiting := site.ask(t, bed)
	wantContains(t, waiting.Content, "captcha", "webpuppet-mcp handoff")
	link := liveLink(t, bed)
	address, _ := url.Parse(link)
	secret := strings.Trim(address.Path, "/")

	for want, got := range map[int][]int{
		http.StatusOK:        {statusOf(t, link)},
		http.StatusNotFound:  {statusOf(t, "http://"+address.Host+"/"), statusOf(t, strings.Replace(link, secret, "GUESS", 1))},
		http.StatusForbidden: {statusOf(t, link, "Host", "rebound.example:"+address.Port()), statusOf(t, link, "Origin", site.origin)},
	} {
		if slices.ContainsFunc(got, func(status int) bool { return status != want }) {
			t.Errorf("got %v, want %d", got, want)
		}
	}
	if _, err := websocket.Dial("ws"+link[4:]+"socket", "", site.origin); err == nil {
		t.Error("another site's socket was accepted")
	}
	wantContains(t, bed.Fails("denied", "navigate", args{"url": "http://" + address.Host}).Content, "address.own_port")

	v := openViewer(t, link)
	v.awaitColour(20, 20, beforeTick)
	wantContains(t, v.awaitWords("shows a reCAPTCHA"), strings.TrimPrefix(site.origin, "http://"), "Not encrypted", "left", "Done", "Cancel")
	v.press("#done")
	v.awaitWords("still needs you")
	wantSent(t, site.web, "claude")

	v.awaitColour(boxX+300, boxY, frameColour) // a frame takes no click until it has been drawn
	v.clickAt(boxX, boxY)
	v.awaitColour(20, 20, afterTick)
	v.clickAt(boxX, fieldY)
	v.typeKeys(oneTimeCode[:3] + "x")
	v.pressKey("Backspace", 8)
	v.paste(oneTimeCode[3:])
	v.pressKey("Enter", 13)
	v.awaitWords(resumed)
	site.wantAnswered(t, bed, waiting)

	late := bed.Must("intervention_complete", args{"success": true})
	wantContains(t, late.Content, "already resumed", waiting.RunID)
	if status := statusOf(t, link); status != http.StatusNotFound {
		t.Errorf("the link outlived the wait: %d", status)
	}
	wantExit(t, testbed.Run(t, testbed.Command(t, bed.Home, "handoff", "--print"), ""), 1)
	logged, _ := os.ReadFile(log)
	wantLacks(t, fmt.Sprint(waiting, late, string(logged)), secret, "code="+oneTimeCode)
	var states []string
	for _, e := range bed.Audit() {
		if wantLacks(t, fmt.Sprint(e.URL, e.Reason, e.Detail), secret, oneTimeCode); e.Event == "intervention" {
			states = append(states, e.Outcome)
		}
	}
	if got := strings.Join(states, " "); !regexp.MustCompile(`^(waiting_for_human resuming ){2,}running$`).MatchString(got) {
		t.Errorf("the log's transitions: %s", got)
	}
}

func TestTheHumanPassesAChallengeInTheWindow(t *testing.T) {
	t.Parallel()
	site, home, display := startChallengingSite(t), t.TempDir(), "DISPLAY="+testbed.Display(t)
	cmd := testbed.Command(t, home, append(site.flags, "--visible")...)
	cmd.Env = append(cmd.Env, display)
	bed := testbed.Connect(t, home, cmd, nil)
	bed.OpenSession(nil) // so that the prompt's tab opens behind another
	waiting := site.ask(t, bed)
	wantContains(t, waiting.Content, "browser window")

	hand := func(x, y int, more ...string) {
		var left, top int
		_, _ = fmt.Sscanf(fmt.Sprint(site.place.Load()), "%d,%d", &left, &top)
		xdotool := exec.Command("xdotool", append([]string{"mousemove", fmt.Sprint(left + x), fmt.Sprint(top + y), "click", "1"}, more...)...)
		xdotool.Env = append(os.Environ(), display)
		if out, err := xdotool.CombinedOutput(); err != nil {
			t.Fatalf("xdotool: %v\n%s", err, out)
		}
	}
	// A window takes no input until it has been drawn, and nothing says when that is.
	testbed.Until(t, "the tick", func() bool { hand(boxX, boxY); return site.ticked.Load() })
	testbed.Until(t, "the code", func() bool {
		if !site.passed.Load() {
			hand(boxX, fieldY, append([]string{"key", "ctrl+a"}, append(strings.Split(oneTimeCode, ""), "Return")...)...)
		}
		return site.passed.Load()
	})
	site.wantAnswered(t, bed, waiting)
}

func TestTheLinkReachesTheHumanByURLElicitation(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	for _, protocol := range protocolEras {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			var offered sync.Map
			site := startChallengingSite(t)
			bed := startAsking(t, protocol, &mcp.ClientOptions{
				Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}},
				ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					if _, again := offered.LoadOrStore(req.Params.URL, true); again {
						t.Error("the link was offered twice")
					}
					return &mcp.ElicitResult{Action: "accept"}, nil
				},
			}, "", "", site.flags...)
			waiting := site.ask(t, bed)
			link := liveLink(t, bed)
			testbed.Until(t, "the link", func() bool { _, ok := offered.Load(link); return ok })
			wantLacks(t, fmt.Sprint(waiting, bed.Must("intervention_status", nil), bed.Must("browser_status", nil)), link[len("http://127.0.0.1:"):])

			_ = websocket.JSON.Send(openSocket(t, link), args{"type": "cancel"})
			wantStatus(t, bed.Call("result", args{"run_id": waiting.RunID}), work.Cancelled)
		})
	}
}

func TestTheLiveViewFollowsAPopupAndScrolls(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	testbed.DetectRaces(t)
	identity := servePages(t, map[string]string{"/": `<title>&lt;img src=x onerror=alert(1)></title><body style="margin:0;background:#00f;height:3000px"><p>Who are you?</p>` +
		script(`onscroll = () => { document.body.style.background = '#f00' }; onclick = () => scrollY && close()`)})
	origin := servePages(t, map[string]string{"/": "<p>Members' news</p>" + script(`open('`+identity+`/?<b>', '', 'popup,width=500,height=500')`)})
	home := t.TempDir()
	bed := testbed.StartIn(t, home, "--browser-arg=--disable-popup-blocking",
		"--policy", writeFile(t, filepath.Join(home, "p.yaml"), "allow_domains: ['"+origin+"']\nsignin_domains: ['"+identity+"']"))
	bed.Must("navigate", args{"url": origin})
	testbed.Until(t, "the popup to need the human", func() bool { return bed.Call("extract", nil).Code() == "paused" })
	wantState(t, bed.Call("intervention_status", nil), "waiting_for_human", "login")

	v := openViewer(t, liveLink(t, bed))
	wantContains(t, v.awaitWords("Pop-up"), strings.TrimPrefix(identity, "http://"))
	v.awaitColour(100, 100, [3]int{0, 0, 255})
	middle := v.at(1, 0.5, 2)
	v.wheel(middle, 300)
	v.awaitColour(100, 100, [3]int{255, 0, 0})
	v.click(middle)
	v.awaitWords(resumed)
	wantContains(t, bed.Must("extract", nil).Content, "Members' news")
}

func BenchmarkHandOff(b *testing.B) {
	const flipping = `<body style="margin:0;height:100vh;background:#00f"><div class=g-recaptcha style="width:300px;height:70px"></div><script>
		let red = false;
		onclick = () => { document.body.style.background = (red = !red) ? '#f00' : '#00f' };
		fetch('/clear').then(() => document.querySelector('div').remove());</script>`
	cleared := make(chan struct{})
	origin := serve(b, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/clear" {
			_, _ = io.WriteString(w, "<!doctype html>"+flipping)
			return
		}
		select {
		case <-cleared:
		case <-r.Context().Done():
		}
	})
	bed := testbed.Start(b, "--allow-domain", origin)
	median := func(b *testing.B, target time.Duration, prepare, measured func()) {
		var times []time.Duration
		for b.Loop() {
			prepare()
			started := time.Now()
			measured()
			times = append(times, time.Since(started))
		}
		slices.Sort(times)
		if b.ReportMetric(float64(times[len(times)/2].Milliseconds()), "ms-median"); times[len(times)/2] > target {
			b.Errorf("the target is %s", target)
		}
	}
	meetChallenge := func() { wantStatus(b, bed.Call("navigate", args{"url": origin}), work.NeedsHuman) }
	b.Run("challenge gone to work resumed", func(b *testing.B) {
		median(b, 500*time.Millisecond, meetChallenge, func() {
			cleared <- struct{}{}
			testbed.Until(b, "work to resume", func() bool { return bed.Call("intervention_status", nil).Data["state"] == "running" })
		})
	})
	b.Run("click to picture", func(b *testing.B) {
		meetChallenge()
		v, colours := openViewer(b, liveLink(b, bed)), [][3]int{{0, 0, 255}, {255, 0, 0}}
		v.awaitColour(600, 400, colours[0])
		median(b, 200*time.Millisecond, func() { slices.Reverse(colours) }, func() {
			v.clickAt(600, 400)
			v.awaitColour(600, 400, colours[0])
		})
	})
}
