package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/policy"
)

const viewerScripts = `
function placeOf(id) { return document.getElementById(id).getBoundingClientRect().toJSON(); }
function pixelAt(x, y) { return [...document.getElementById('screen').getContext('2d').getImageData(x, y, 1, 1).data]; }
function wordsShown() { return document.body.innerText; }
function pasteText(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
}
function useScheme(scheme) { document.documentElement.style.colorScheme = scheme; }
`

// viewer is a second real browser, in which the test plays the human.
type viewer struct {
	*dom.Page
	t     testing.TB
	scope *guard.Scope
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
	v.must(v.Navigate(t.Context(), v.admit(policy.Navigate, link)))
	return v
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
	v.command("Runtime.evaluate", args{"expression": fmt.Sprintf("(() => {%s; return %s(...%s)})()", source, function, encoded), "returnByValue": true}, &reply)
	if reply.ExceptionDetails != nil {
		v.t.Fatalf("%s: %s", function, reply.ExceptionDetails)
	}
	if out != nil {
		v.must(json.Unmarshal(reply.Result.Value, out))
	}
}

func (v viewer) command(method string, params args, out any) {
	v.t.Helper()
	reply, err := v.Client(v.t.Context()).Call(v.t.Context(), "", method, params)
	v.must(err)
	v.must(json.Unmarshal(reply, out))
}

func (v viewer) awaitWords(words string) (shown string) {
	v.t.Helper()
	testbed.Until(v.t, "the live view to say "+words, func() bool {
		v.run("wordsShown", &shown)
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
	var box rectangle
	v.run("placeOf", &box, "screen")
	return dom.Point{X: box.X + x*box.Width/tabWidth, Y: box.Y + y*box.Width/tabWidth}
}

func (v viewer) clickAt(x, y float64) { v.click(v.at(x, y, 1280)) }

func (v viewer) pressButton(id string) {
	var box rectangle
	v.run("placeOf", &box, id)
	v.click(dom.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2})
}

func (v viewer) click(at dom.Point) {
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
