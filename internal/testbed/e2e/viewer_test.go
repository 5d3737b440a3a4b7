package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/policy"
)

const viewerScripts = `
async function placeOf(selector) {
  if (navigator.maxTouchPoints) await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))); // a page takes no touch before it is drawn
  const element = document.querySelector(selector);
  if (!element?.checkVisibility()) return null;
  element.scrollIntoView({block: 'nearest'});
  return element.getBoundingClientRect().toJSON();
}
// A size comes before its picture, and the view has not settled until that is drawn.
function tabWidth() {
  const screen = document.getElementById('screen'), given = (name) => parseFloat(document.getElementById('window').style.getPropertyValue(name));
  return Math.abs(screen.width / screen.height - given('--ratio')) < 0.02 ? given('--width') : 0;
}
function pixelAt(x, y) {
  const screen = document.getElementById('screen'), scale = screen.width / tabWidth();
  return screen.width && tabWidth() ? [...screen.getContext('2d').getImageData(x * scale, y * scale, 1, 1).data] : [0, 0, 0, 0];
}
function hideFolders(under) {
  for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode();) {
    texts.currentNode.data = texts.currentNode.data.replace(/ --home \S+/, '').replace(new RegExp(under + '\\S*/'), '~/');
  }
}
function selectAll() { document.activeElement.select(); }
function useScheme(scheme) { document.documentElement.style.colorScheme = scheme; }
`

// viewer is a second real browser, in which the test plays the human.
type viewer struct {
	*dom.Page
	t     testing.TB
	scope *guard.Scope
	phone bool
}

func openViewer(t testing.TB, link string) viewer {
	t.Helper()
	s := app.Defaults()
	s.Home, s.Policy, s.LoopbackOnly, s.Headless, s.Viewport, s.Browser = t.TempDir(), "permissive", true, true, "1200x800", testbed.Browser(t)
	a, err := app.New(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	v := viewer{t: t, scope: a.Guard.Background("test")}
	v.Page, err = a.Workspace.OpenPage(t.Context())
	v.must(err)
	v.open(link)
	return v
}

func (v viewer) open(link string) {
	v.t.Helper()
	v.must(v.Navigate(v.t.Context(), v.admit(policy.Navigate, link)))
}

const phoneWidth = 390

// sized gives the viewer the screen and the touch of a phone, or else a desktop's.
func (v viewer) sized(phone bool) viewer {
	screen := args{"width": 1200, "height": 800, "deviceScaleFactor": 1, "mobile": false}
	if v.phone = phone; phone {
		screen = args{"width": phoneWidth, "height": 780, "deviceScaleFactor": 2, "mobile": true}
	}
	v.command("Emulation.setDeviceMetricsOverride", screen, new(args))
	v.command("Emulation.setTouchEmulationEnabled", args{"enabled": phone}, new(args))
	return v
}

func (v viewer) in(t testing.TB) viewer {
	v.t = t
	return v
}

// touch puts a finger down at the first point, moves it through the rest, and lifts it.
func (v viewer) touch(points ...dom.Point) {
	for i, at := range points {
		v.command("Input.dispatchTouchEvent", args{"type": map[bool]string{true: "touchStart", false: "touchMove"}[i == 0], "timestamp": 1e9, "touchPoints": []args{{"x": at.X, "y": at.Y}}}, new(args))
	}
	v.command("Input.dispatchTouchEvent", args{"type": "touchEnd", "timestamp": 1e9, "touchPoints": []args{}}, new(args))
}

func (v viewer) wheel(at dom.Point, down float64) {
	v.forward(rawinput.Gesture{Type: "wheel", X: at.X, Y: at.Y, DeltaY: down})
}

func (v viewer) paste(text string) { v.forward(rawinput.Gesture{Type: "paste", Text: text}) }

// placeOf waits for an element of the viewer's own page to show.
func (v viewer) placeOf(selector string) rectangle {
	v.t.Helper()
	var box *rectangle
	testbed.Until(v.t, selector+" to show", func() bool {
		v.run("placeOf", &box, selector)
		return box != nil
	})
	return *box
}

func (v viewer) press(selector string) {
	v.t.Helper()
	box := v.placeOf(selector)
	v.click(dom.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2})
}

func (v viewer) admit(operation policy.Operation, address string) guard.Admission {
	v.t.Helper()
	admission, err := v.scope.Admit(v.t.Context(), policy.Request{Operation: operation, URL: address})
	v.must(err)
	return admission
}

func (v viewer) forward(g rawinput.Gesture) { v.must(rawinput.Forward(v.Client(v.t.Context()), g)) }

func (v viewer) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v viewer) run(function string, out any, given ...any) {
	v.t.Helper()
	v.runOf(viewerScripts, function, out, given...)
}

// runOf calls a function that the source declares, in the page's own world.
func (v viewer) runOf(source, function string, out any, given ...any) {
	v.t.Helper()
	encoded, err := json.Marshal(append([]any{}, given...))
	v.must(err)
	reply := struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}{}
	v.command("Runtime.evaluate", args{"expression": fmt.Sprintf("(() => {%s; return %s(...%s)})()", source, function, encoded), "returnByValue": true, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		v.t.Fatalf("%s: %s", function, reply.ExceptionDetails)
	}
	if out != nil {
		v.must(json.Unmarshal(reply.Result.Value, out))
	}
}

func (v viewer) command(method string, params args, out any) {
	v.t.Helper()
	reply, err := rawinput.Through(v.Client(v.t.Context())).Call(v.t.Context(), "", method, params)
	v.must(err)
	v.must(json.Unmarshal(reply, out))
}

func (v viewer) awaitWords(words string) (shown string) {
	v.t.Helper()
	defer func() {
		if !strings.Contains(shown, words) {
			v.t.Log("it says:", shown)
		}
	}()
	testbed.Until(v.t, "the page to say "+words, func() bool {
		// The page may be between two documents.
		reply, _ := v.Client(v.t.Context()).Call(v.t.Context(), "", "Runtime.evaluate", args{"expression": "document.body?.innerText ?? ''"})
		var read struct{ Result struct{ Value string } }
		_ = json.Unmarshal(reply, &read)
		shown = read.Result.Value
		return strings.Contains(shown, words)
	})
	return shown
}

// shows reports whether a point of the tab has about that colour in the live picture.
func (v viewer) shows(x, y float64, colour [3]int) bool {
	var pixel []int
	v.run("pixelAt", &pixel, x, y)
	for i, want := range colour {
		if pixel[3] == 0 || max(pixel[i]-want, want-pixel[i]) > 24 {
			return false
		}
	}
	return true
}

func (v viewer) awaitColour(x, y float64, colour [3]int) {
	v.t.Helper()
	testbed.Until(v.t, "the live picture to change", func() bool { return v.shows(x, y, colour) })
}

type rectangle struct{ X, Y, Width, Height float64 }

// at returns where the live picture shows a point of a tab that is so wide.
func (v viewer) at(x, y, tabWidth float64) dom.Point {
	box := v.placeOf("#screen")
	return dom.Point{X: box.X + x*box.Width/tabWidth, Y: box.Y + y*box.Width/tabWidth}
}

func (v viewer) clickAt(x, y float64) { v.click(v.at(x, y, 1280)) }

func (v viewer) click(at dom.Point) {
	if v.phone {
		v.touch(at)
		return
	}
	for _, g := range []rawinput.Gesture{{Type: "mousemove"}, {Type: "mousedown", Buttons: 1, Clicks: 1}, {Type: "mouseup", Clicks: 1}} {
		g.X, g.Y = at.X, at.Y
		v.forward(g)
	}
}

func (v viewer) pressKey(name string, code int) {
	for _, kind := range []string{"keydown", "keyup"} {
		v.forward(rawinput.Gesture{Type: kind, Key: name, Code: name, KeyCode: code})
	}
}

func (v viewer) typeKeys(text string) {
	for _, key := range text {
		for _, kind := range []string{"keydown", "keyup"} {
			v.forward(rawinput.Gesture{Type: kind, Key: string(key)})
		}
	}
}

func openSocket(t testing.TB, link string) *websocket.Conn {
	t.Helper()
	address, _ := url.Parse(link)
	socket, err := websocket.Dial("ws"+link[4:]+"socket", "", "http://"+address.Host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// dropping returns a link through a tunnel that fails the first few sockets.
func dropping(t testing.TB, link string, sockets int32) string {
	address, _ := url.Parse(link)
	tunnel := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address.Host})
	var tried atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/socket") && tried.Add(1) <= sockets {
			panic(http.ErrAbortHandler)
		}
		tunnel.ServeHTTP(w, r)
	}) + address.Path
}
