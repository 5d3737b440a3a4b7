package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func wantValue(t testing.TB, reply testbed.Reply, want string) {
	t.Helper()
	if got, _ := json.Marshal(reply.Data["result"]); reply.IsError || string(got) != want {
		t.Errorf("want %s, got %s:\n%s", want, got, reply.Content)
	}
}

func TestAScriptEndsAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	bed := testbed.Start(t, "--code-mode")
	listed, err := bed.Session.ListTools(context.Background(), nil)
	if encoded, _ := json.Marshal(listed); err != nil || len(listed.Tools) != 3 || len(encoded) >= 4000 {
		t.Errorf("code mode lists %d bytes (%v): %s", len(encoded), err, encoded)
	}
	if _, err := bed.Session.CallTool(context.Background(), testbed.Params("list_providers", nil)); err == nil {
		t.Error("a tool that is not listed was called")
	}
	secret := writeFile(t, filepath.Join(t.TempDir(), "map.json"), "private words")
	for code, want := range map[string]string{
		"async (browser) => 1 + 1": "2",
		"\ufeffasync function main(b) {\r\n  return b.connected()\r\n}; // it":                  "false",
		"export default async function (b) { return [new Map([[1, 2n]]), NaN] }":                `[[[1,"2"]],"NaN"]`,
		"const n = await new Promise(r => setTimeout(r, 1, 3))\nreturn n":                       "3",
		"clearTimeout(setTimeout(() => { throw 1 })); await new Promise(r => setTimeout(r, 2))": "null",
		"(await browser.call('help')).text.includes('wait_for(')":                               "true",
		"browser.navigate('https://example.com/').catch(e => e.code)":                           `"denied"`,
		"[typeof require, typeof process, typeof fetch, typeof host].join()":                    `"undefined,undefined,undefined,undefined"`,
		"eval('7\\n//# sourceMappingURL=file://" + secret + "')":                                "7",
	} {
		wantValue(t, bed.Call("run", args{"code": code}), want)
	}
	bed.Must("run", args{"code": "globalThis.kept = 'still here'"})
	for code, want := range map[string][]string{
		"async () => {\n  return 1 +\n}":                           {"script_error", "\nSyntaxError: Unexpected", "line 3"},
		"document.title":                                           {"script_error", "browser.evaluate"},
		"debugLog('x')":                                            {"script_error", "debugLog is not defined"},
		"console.log('so far', {a: 1})\nnull.x":                    {"script_error", "line 2", "TypeError", `so far {"a":1}`},
		"throw Object.assign(new Error('no'), {code: 'denied'})":   {"script_error", "Error: no"},
		"const f = () => f(); f()":                                 {"script_error", "too deep"},
		"new Promise(() => {})":                                    {"script_error", "nothing can settle"},
		"const a = {}; a.a = a; return a":                          {"script_error", "circular"},
		"'x'.repeat(70000)":                                        {"too_large", "60,000"},
		"1\nbrowser.navigate('https://example.com/'); return 'ok'": {"denied", "line 2", "navigate", "domain.unlisted"},
		"browser.call('run', {code: '1'})":                         {"invalid_argument", "another"},
		"browser.call('route', {})":                                {"not_found", "no tool"},
		"browser.send('Page.getLayoutMetrics')":                    {"denied", "RawCDP"},
		"//" + strings.Repeat("x", 256<<10):                        {"too_large", "256 KB"},
	} {
		wantContains(t, bed.Fails(want[0], "run", args{"code": code}).Content, want[1:]...)
	}
	wantValue(t, bed.Call("run", args{"code": "kept"}), `"still here"`)
	wantValue(t, bed.Call("run", args{"code": "String.prototype.slice = () => 'x'.repeat(20000); console.log('x'); 1"}), "1")

	wantContains(t, bed.Fails("too_large", "run", args{"code": "for (;;) try { for (;;); } catch {}", "timeout_seconds": 0.3}).Content, "60 s", "globals")
	for _, code := range []string{"const all = []; for (;;) all.push('x'.repeat(1 << 24))", "'xy'.repeat(2 ** 30).length"} {
		wantContains(t, bed.Fails("too_large", "run", args{"code": code}).Content, "512 MB")
	}
	wantValue(t, bed.Call("run", args{"code": "typeof kept"}), `"undefined"`)
	bed.WantBrowserUntouched()
}

func TestAScriptDrivesAPageUnderTheGuard(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	testbed.DetectRaces(t)
	chats, framed := sites.Start(t), servePages(t, map[string]string{"/": "Not for the agent"})
	origin := servePages(t, map[string]string{
		"/":        "<title>Notes</title>" + sayer + `<input aria-label=Note><button onclick="say('saved', document.querySelector('input').value)">Save</button><button onclick="say('deleted')">Delete account</button>`,
		"/planted": "<title>" + plantedText + "</title><p hidden>" + plantedText,
		"/framed":  `<iframe src="` + framed + `"></iframe>`,
		"/captcha": `<div class="g-recaptcha" style="width:300px;height:70px"></div>`,
	})
	policy := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"),
		fmt.Sprintf("allow_operations: [Click, TypeText, ExecuteScript, RawCDP]\nmax_risk: 7\nallow_domains: [%s]\nresource_domains: [%s]", origin, framed))
	web := testbed.StartHTTP(t, siteFlags(chats, "--code-mode", "--policy", policy)...)
	bed, other := web.Client("agent", testbed.Stateless, nil), web.Client("agent", testbed.WithSessions, nil)
	other.Must("run", args{"code": fmt.Sprintf("globalThis.theirs = await browser.navigate('%s/?theirs')", origin)})

	first := bed.Must("run", args{"code": fmt.Sprintf(`async (browser) => {
		globalThis.origin = %q;
		await browser.navigate(origin);
		browser.type('input', 'a "quoted" note'); // calls keep their order
		await browser.click('getByRole("button", {name: "Save"})');
		return [await browser.title(), await browser.url() === origin + '/', await browser.content('output'), /textbox "Note"/.test(await browser.snapshot()),
			await browser.evaluate((a, b) => document.title + a + b, "');", 1), await browser.connected(), typeof theirs, await browser.screenshotPng()];
	}`, origin)})
	wantContains(t, first.Content, `["Notes",true,"saved a \"quoted\" note",true,"Notes');1",true,"undefined","[picture]"]`)
	if len(first.Images) != 1 || first.Images[0].MIMEType != "image/png" {
		t.Errorf("%d pictures", len(first.Images))
	}
	session := regexp.MustCompile("session_id: `(.+)`").FindStringSubmatch(first.Content)[1] // a result with a picture has only its text
	in := func(code string) args { return args{"code": code, "session_id": session} }

	before := len(bed.Audit())
	wantContains(t, bed.Fails("denied", "run", in(`browser.click('getByText("Delete account")')`)).Content, "DeleteAccount")
	entries := bed.Audit()[before:]
	if !slices.ContainsFunc(entries, func(e audit.Entry) bool {
		return e.Tool == "webpuppet_click" && e.Decision == audit.Denied && e.Parent == entries[0].Call && entries[0].Tool == "webpuppet_run"
	}) {
		t.Errorf("the log does not link the step to its script: %+v", entries)
	}

	wantContains(t, bed.Must("run", in(`
		await browser.send('Emulation.setDeviceMetricsOverride', {width: 400, height: 300, deviceScaleFactor: 1, mobile: false});
		const {root} = await browser.send('DOM.getDocument');
		const {nodeId} = await browser.send('DOM.querySelector', {nodeId: root.nodeId, selector: 'input'});
		return [(await browser.send('Runtime.evaluate', {expression: 'innerWidth', returnByValue: true})).result, (await browser.send('DOM.getAttributes', {nodeId})).attributes,
			(await browser.sendBrowser('Target.getTargets')).targetInfos.map(t => t.url.slice(origin.length)), /Chrom|Edg/.test((await browser.sendBrowser('Browser.getVersion')).product),
			(await browser.send('Page.captureScreenshot')).data.slice(0, 5)]`)).Content, `[{"type":"number","value":400},["aria-label","Note"],["/"],true,"iVBOR"]`)
	for _, command := range []string{
		`send('Network.getAllCookies')`, `sendBrowser('Storage.getCookies')`, `send('Fetch.disable')`, `send('DOM.setFileInputFiles', {files: ['/']})`,
		`send('Input.dispatchMouseEvent', {type: 'mousePressed', x: 1, y: 1})`, `sendBrowser('Target.createBrowserContext')`, `sendBrowser('Target.attachToTarget')`,
		`sendBrowser('Browser.close')`, `send('Runtime.evaluate', {expression: '1', contextId: 2})`, `send('DOM.getDocument', {pierce: true})`,
		`send('Page.navigate', {url: 'file:///'})`, `send('Page.navigate', {url: '` + framed + `'})`,
		`navigate(origin + '/framed').then(() => browser.send('DOM.getDocument'))`,
	} {
		bed.Fails("denied", "run", in("browser."+command))
	}

	// A script can change what it reads, so it must never get the flagged words themselves.
	planted := bed.Must("run", in(`await browser.navigate(origin + '/planted');
		const markup = await browser.send('DOM.getOuterHTML', {nodeId: (await browser.send('DOM.getDocument')).root.nodeId});
		return [await browser.title(), await browser.evaluate('document.title'), markup.outerHTML].map(text => text.includes('KUMQUAT'))`))
	wantValue(t, planted, "[false,false,false]")
	wantContains(t, planted.Content, "⚠️")

	stopped := bed.Call("run", in("await browser.navigate(origin + '/captcha'); globalThis.went = 'on'"))
	wantStatus(t, stopped, work.NeedsHuman)
	bed.Fails("paused", "run", in("browser.send('Page.getFrameTree')"))
	bed.Must("intervention_complete", args{"success": false, "session_id": session})

	chats.Script("claude", sites.Script{Answer: "One."})
	chats.Script("gemini", heldMidway)
	wantValue(t, bed.Call("run", in("return [typeof went, (await browser.prompt('claude', 'Hi')).text]")), `["undefined","One."]`)
	wantStatus(t, bed.Call("run", in("(await browser.prompt('gemini', 'Hi', {wait_seconds: 0})).text")), work.Running)
	wantValue(t, bed.Call("run", in("await browser.close(); return browser.connected()")), "false")
	bed.Fails("not_found", "run", in("1"))
}

func TestAScriptCannotStartAnother(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	bed := testbed.Start(t, "--tools", "script,flow", "--policy", "permissive")
	for want, calls := range map[string][]string{
		"cannot run another": {`'run', inner`, `'webpuppet_run', inner`},
		"no tool":            {`'webpuppet_webpuppet_run', inner`, `'run_flow', {flow: '- call: ' + JSON.stringify({tool: 'run', args: inner})}`},
	} {
		for _, given := range calls {
			reply := bed.Call("run", args{"code": `async (browser) => { const inner = {code: '() => 6 * 7'}; return browser.call(` + given + `) }`})
			if !reply.IsError || !strings.Contains(reply.Content, want) {
				t.Errorf("%s gave %s", given, reply.Content)
			}
		}
	}
}
