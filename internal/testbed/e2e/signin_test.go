package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

const elsewhere = "not on the work's page yet"

func form(heading, fields string) string {
	return "<h1>" + heading + "</h1><form method=post>" + fields + "<button id=go>Continue</button></form>"
}

var (
	emailStep    = step{html: form("Sign in", `<input id=email name=email type=email aria-label=Email>`), wants: url.Values{"email": {email}}}
	passwordStep = step{
		html: form("Sign in", `<input id=secret name=k type=password aria-label=Password><a id=help href=/help>Help</a><a id=forgot href=/forgot>Forgot password?</a>`+
			`<button id=show type=button onclick="secret.type = 'text'; this.id = 'shown'">Show password</button>`),
		wants: url.Values{"k": {password}},
	}
	codeStep  = step{html: form("One more step", `<label>Code <input id=code name=c maxlength=6 autofocus></label>`), wants: url.Values{"c": {oneTimeCode}}}
	boxesStep = step{
		html: form("Enter the code", `<div style=display:flex>`+strings.Repeat(`<input name=d maxlength=1 size=1 style=width:20px>`, 6)+`</div>`) + script(`
			const boxes = document.getElementsByName('d');
			boxes[0].id = 'box';
			document.onpaste = (event) => {
				event.preventDefault();
				if (event.isTrusted) [...event.clipboardData.getData('text')].forEach((digit, i) => { boxes[i].value = digit });
			}`),
		wants: url.Values{"d": strings.Split(oneTimeCode, "")},
	}
)

func (p person) givePassword() {
	p.t.Helper()
	p.fill("secret", password)
	p.tap("go")
}

var signInShapes = []struct {
	name    string
	steps   []step
	landing string
	finish  func(person)
}{
	{"email first", []step{emailStep, passwordStep}, "", func(p person) {
		p.fill("email", email)
		p.pressKey("Enter", 13)
		p.fill("secret", "")
		savePictures(p.viewer, "live-view")
		p.givePassword()
	}},
	{"a revealed password", []step{passwordStep}, "", func(p person) {
		p.fill("secret", password)
		p.tap("show")
		p.find("shown")
		p.bed.Fails("paused", "screenshot", args{"session_id": "default"})
		p.leaves(func() { p.press("#done") })
		p.stillWaits("still needs you")
		p.fill("secret", password)
		p.tap("show")
		p.find("shown")
		if shown := p.awaitWords("Sign in."); strings.Contains(shown, "still needs you") {
			p.t.Errorf("the notice has stayed:\n%s", shown)
		}
		p.tap("go")
	}},
	{"a plain code field", []step{passwordStep, codeStep}, "", func(p person) {
		p.givePassword()
		p.find("code")
		// The keys that follow go to the page that Done has opened, with no click in it.
		if p.press("#done"); p.phone {
			p.stillWaits("still needs you")
			p.tap("code")
		}
		p.typeKeys(oneTimeCode)
		p.pressKey("Enter", 13)
	}},
	{"six boxes", []step{passwordStep, boxesStep}, "", func(p person) {
		p.givePassword()
		p.tap("box")
		p.paste(oneTimeCode)
		p.tap("go")
	}},
	{"a popup", []step{{html: `<h1>Sign in</h1><input type=password aria-label=Password><form method=post></form>` +
		`<button id=advert onclick="open('/advert', '', 'popup,width=500,height=500')">Offers</button><button id=other onclick="open('/popup', '', 'popup,width=500,height=500')">Use another account</button>` +
		script(`onmessage = () => document.forms[0].submit()`)}}, "", func(p person) {
		// The view takes a window's size with its first picture, which moves the buttons.
		shows := func(words string, popup bool) {
			p.awaitWords(words)
			testbed.Until(p.t, "the picture of "+words, func() bool {
				var width float64
				p.run("tabWidth", &width)
				return p.phone || width > 0 && popup == (width < 1000)
			})
		}
		p.tap("advert")
		shows("/advert", true)
		p.press("#switch")
		shows("A pop-up is open", false)
		p.press("#switch")
		shows("/advert", true)
		savePictures(p.viewer, "live-view popup")
		p.press("#closePopup")
		testbed.Until(p.t, "the pop-up to close", func() bool { return !strings.Contains(p.awaitWords("Done"), "op-up") })
		p.tap("other")
		shows("/popup", true)
		p.tap("agree")
	}},
	{"a detour by a help link", []step{passwordStep}, "", func(p person) {
		p.leaves(func() { p.tap("help") })
		p.stillWaits(elsewhere)
		p.leaves(func() { p.press("#back") })
		p.leaves(func() { p.tap("forgot") })
		p.stillWaits("/forgot")
		p.leaves(func() { p.press("#done") })
		p.givePassword()
	}},
	{"a 502", []step{passwordStep, {html: "<h1>Bad Gateway</h1>", status: http.StatusBadGateway}}, "", func(p person) {
		p.givePassword()
		p.stillWaits("HTTP 502")
		p.press("#reload")
	}},
	{"a captcha in a cross-site frame", []step{passwordStep, {html: `<form method=post></form><iframe id=frame src=FRAME/recaptcha/api2/anchor style="width:300px;height:72px;border:0"></iframe>` +
		script(`onmessage = () => document.forms[0].submit()`)}}, "", func(p person) {
		p.givePassword()
		p.find("frame")
		frame, width := p.site.sees().Places["frame"], p.site.sees().Width
		p.awaitColour(frame.X+140, frame.Y, frameColour) // a frame takes no click until it has been drawn
		p.click(p.at(frame.X-150+36, frame.Y, width))
	}},
	{"a list, a question and a long page", []step{{
		html: `<h1>Sign in</h1><form method=post onsubmit="return confirm('Is this your own device?')"><select id=region name=region><option>North<option id=south>South</select>` +
			`<input id=secret name=k type=password aria-label=Password><p style=height:1200px></p><button id=go>Continue</button></form>`,
		wants: url.Values{"k": {password}, "region": {"South"}},
	}}, "", func(p person) {
		p.fill("secret", password)
		p.tap("region")
		south := p.find("south")
		savePictures(p.viewer, "live-view list")
		p.click(south)
		testbed.Until(p.t, "the list to close", func() bool { _, open := p.site.sees().Places["south"]; return !open })
		p.scrollDown()
		p.tap("go")
		p.awaitWords("Is this your own device?")
		savePictures(p.viewer, "live-view dialog")
		p.press("#dismiss")
		testbed.Until(p.t, "the question to go", func() bool { return !strings.Contains(p.awaitWords("Done"), "own device") })
		p.tap("go")
		p.press("#accept")
	}},
	{"HTTP Basic", []step{{status: http.StatusUnauthorized}}, "", func(p person) {
		for _, given := range []string{"wrong", password} {
			p.awaitWords("Sign in to " + p.site.origin)
			p.press("#user")
			p.run("selectAll", nil)
			p.typeKeys(email)
			p.press("#password")
			p.typeKeys(given)
			savePictures(p.viewer, "live-view basic")
			p.press("#signIn")
		}
	}},
	{"an end on another page", []step{passwordStep}, "/home", func(p person) {
		p.givePassword()
		p.stillWaits(elsewhere)
		p.press("#done")
	}},
}

func (p person) scrollDown() {
	from := p.at(1, 1.2, 2)
	if !p.phone {
		from = p.at(1, 0.5, 2)
	}
	testbed.Until(p.t, "the end of the page", func() bool {
		if p.phone {
			p.touch(from, dom.Point{X: from.X, Y: from.Y - 30}, dom.Point{X: from.X, Y: from.Y - 200})
		} else {
			p.wheel(from, 400)
		}
		return p.site.sees().AtEnd
	})
}

func TestTheHumanFinishesSignInsOfEveryShape(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	for size, phone := range map[string]bool{"desktop": false, "phone": true} {
		t.Run(size, func(t *testing.T) {
			t.Parallel()
			site := startGatedSite(t)
			site.web.Script("claude", sites.Script{Answer: "Welcome."})
			server := testbed.Start(t, append(site.flags(), "--policy", "permissive", "-v", "--log-file", filepath.Join(t.TempDir(), "log"))...)
			v := openViewer(t, "about:blank").sized(phone)
			var sent []string
			for _, shape := range signInShapes {
				t.Run(shape.name, func(t *testing.T) {
					bed := server.For(t)
					site.lock(shape.landing, shape.steps...)
					bed.Must("navigate", args{"url": "about:blank"}) // a session goes on with its conversation otherwise
					waiting := bed.Call("prompt", args{"provider": "example", "message": shape.name, "session_id": "default"})
					defer bed.Call("result", args{"run_id": waiting.RunID, "cancel": true})
					wantWaiting(t, waiting, intervention.Login)
					p := person{v.in(t), site, bed, liveLink(t, bed)}
					defer func() {
						if t.Failed() {
							savePictures(p.viewer, "failed "+shape.name)
						}
					}()
					p.open(p.link)
					shape.finish(p)
					p.awaitWords(resumed)
					answer := bed.Call("result", args{"run_id": waiting.RunID})
					wantAnswer(t, answer, "Welcome.")
					sent = append(sent, shape.name)
					wantSent(t, site.web, "claude", sent...)
					wantLacks(t, fmt.Sprint(waiting, answer), password, oneTimeCode)
				})
			}
			wantContains(t, server.Must("screenshot", nil).Content, "1280 by 800")
			server.Stop()
			wantNoFileHolds(t, server.Home, password)
		})
	}
}

func wantNoFileHolds(t *testing.T, folder string, texts ...string) {
	t.Helper()
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		for _, text := range texts {
			if wide := strings.Join(strings.Split(text, ""), "\x00"); bytes.Contains(data, []byte(text)) || bytes.Contains(data, []byte(wide)) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return nil
	})
}

// This has the whole browser, since only that has autofill and a password manager.
func TestOtherWorkResumesOnlyAtItsAddressAndTheProfileKeepsNothingTyped(t *testing.T) {
	t.Parallel()
	site := startGatedSite(t)
	bed := testbed.Start(t, "--allow-domain", site.origin)
	site.lock("/home", emailStep, passwordStep, codeStep)
	wantWaiting(t, bed.Call("navigate", args{"url": site.origin + "/report"}), intervention.Login)
	link := liveLink(t, bed)
	p := person{openViewer(t, link), site, bed, link}
	p.fill("email", email)
	wantWaiting(t, bed.Call("navigate", args{"url": site.origin + "/report"}), intervention.Login) // an agent that tries again
	p.tap("go")
	p.fill("secret", password)
	p.tap("show")
	p.find("shown")

	// A second viewer replaces the first, which can take the view back. Keys that find no connection are kept.
	other := openSocket(t, link)
	p.awaitWords("opened somewhere else")
	_ = other.Close()
	p.press("#takeBack")
	p.awaitWords("Sign in.")
	p.tap("go")
	p.find("code")
	wantState(t, bed.Call("intervention_complete", args{"success": true}), "waiting_for_human", "login")
	p.open(dropping(t, link, 2))
	p.typeKeys(oneTimeCode)
	p.pressKey("Enter", 13)
	p.stillWaits(elsewhere)
	bed.Fails("paused", "extract", nil)
	wantState(t, bed.Call("intervention_complete", args{"success": true}), "running", "")
	wantContains(t, bed.Must("extract", nil).Content, "High water at noon")

	site.lock("", step{html: "Members only", status: http.StatusUnauthorized})
	wantWaiting(t, bed.Call("navigate", args{"url": site.origin + "/report"}), intervention.Login)
	p.open(liveLink(t, bed))
	p.press("#user")
	p.typeKeys(email)
	p.pressKey("Tab", 9)
	p.typeKeys(password)
	p.pressKey("Enter", 13)
	p.awaitWords(resumed)
	wantContains(t, bed.Must("extract", nil).Content, "High water at noon")
	bed.Stop()
	wantNoFileHolds(t, bed.Home, password, email, oneTimeCode)
}

func TestAFieldThatWasAPasswordIsMaskedInPicturesAndRecordings(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const (
		style  = `<style>input { caret-color: transparent; font: 20px monospace }</style>`
		toggle = style + `<input id=k type=password aria-label=Key><button onclick="k.type = 'text'">Show</button>`
		swap   = style + `<input id=k type=password aria-label=Key><button onclick="k.replaceWith(Object.assign(document.createElement('input'), {value: k.value, ariaLabel: 'Key'}))">Show</button>`
	)
	pages := map[string]string{
		"/toggle": toggle, "/swap": swap,
		"/shadow": `<div><template shadowrootmode=open>` + strings.Replace(toggle, "k.type", "this.previousSibling.type", 1) + `</template></div>`,
		"/frame":  `<iframe width=600 src="` + crossSite(t, map[string]string{"/": toggle}) + `"></iframe>`,
		"/plain":  strings.Replace(toggle, "type=password", "", 1),
	}
	origin := servePages(t, pages)
	bed := testbed.Start(t, "--policy", "permissive", "--tools", "page,debug")
	for path := range pages {
		var pictures, frames [][]byte
		for _, secret := range []string{password, strings.ToUpper(password)} {
			bed.Must("navigate", args{"url": origin + path})
			bed.Must("type", args{"target": `getByLabel("Key")`, "text": secret})
			shown := bed.Must("click", args{"target": `getByRole("button")`}).Content + bed.Must("snapshot", nil).Content
			if strings.Contains(shown, secret) != (path == "/plain") {
				t.Errorf("%s: the agent was told:\n%s", path, shown)
			}
			pictures = append(pictures, bed.Must("screenshot", args{"target": `getByLabel("Key")`, "format": "png"}).Images[0].Data)
			if path == "/toggle" || path == "/plain" {
				video := filepath.Join(bed.Home, "artifacts", "video.mkv")
				bed.Must("click", args{"target": `getByLabel("Key")`})
				bed.Must("record", args{"kind": "video", "action": "start", "path": video})
				bed.Must("record", args{"kind": "video", "action": "stop"})
				data := []byte(readFile(t, video))
				frames = append(frames, data[bytes.LastIndex(data, []byte("\xff\xd8\xff")):bytes.LastIndex(data, []byte("\xff\xd9"))])
			}
		}
		// Two passwords of one length look the same only if neither shows.
		for _, pair := range slices.Collect(slices.Chunk(append(pictures, frames...), 2)) {
			if bytes.Equal(pair[0], pair[1]) == (path == "/plain") {
				t.Errorf("%s: the two look the same: %t", path, path == "/plain")
			}
		}
	}
}

func TestACaptchaThatKeepsComingBackPointsToLogin(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	origin := servePages(t, map[string]string{"/": `<div class=g-recaptcha style="width:300px;height:70px"></div>` + script(`setTimeout(() => location.reload(), 400)`)})
	bed := testbed.Start(t, "--allow-domain", origin)
	first := bed.Call("navigate", args{"url": origin})
	wantStatus(t, first, work.NeedsHuman)
	wantLacks(t, first.Content, "keeps coming back")
	testbed.Until(t, "the advice", func() bool {
		return strings.Contains(bed.Must("intervention_status", nil).Content, "may refuse an automated browser. The user can then give up this wait, and pass it with `webpuppet-mcp login "+origin+"`")
	})
}
