package e2e

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

func TestAFlowSignsInWithASecretThatNobodyIsShown(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const value = `Neap_tide "gull" & *ebb*`
	site := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch given := r.FormValue("password"); {
		case r.URL.Path == "/code":
			fmt.Fprint(w, `<h1>Two-factor authentication</h1><form><input autocomplete=one-time-code aria-label=Code></form>`)
		case given == value:
			fmt.Fprintf(w, `<title>Home</title><h1>Welcome</h1><p>You gave %s<script>console.log(%q)</script>`, html.EscapeString(given), given)
		default:
			fmt.Fprint(w, `<h1>Sign in</h1><form><input id=user name=user aria-label=User><input id=password name=password type=password aria-label=Password><button>Sign in</button></form>`)
		}
	}
	own, other, home := "http://shop.test", serve(t, site), t.TempDir()
	secret := func(stdin string, words ...string) testbed.Output {
		return testbed.Run(t, testbed.Command(t, home, append([]string{"secret"}, words...)...), stdin)
	}
	wantContains(t, secret("\ufeff"+value+"\r\n", "set", "APP", own+"/login").Stdout, "<secret:APP>")
	wantContains(t, secret("another one", "set", "OTHER", other).Stdout, other)
	wantContains(t, secret(value, "set", "CHAT", "https://claude.ai").Stderr, "provider")
	wantContains(t, secret(value, "set", "CHAT", "https://accounts.google.com").Stderr, "provider")
	wantContains(t, secret("abc", "set", "SHORT", own).Stderr, "has 3")
	wantContains(t, secret(value, "set", "a name", own).Stderr, "no name")
	wantContains(t, secret("", "remove", "GONE").Stderr, "no secret")
	shown := secret("", "list").Stdout
	wantContains(t, shown, "APP\t"+own)

	bed := testbed.StartIn(t, home, "--policy", "permissive", "--tools", "all", "--resolve", "shop.test="+strings.TrimPrefix(other, "http://"))
	wantContains(t, bed.Must("navigate", args{"url": other}).Content, "<secret:OTHER>")
	bed.Fails("denied", "type", args{"target": "#password", "text": "<secret:APP>"})
	bed.Fails("not_found", "type", args{"target": "#password", "text": "<secret:NONE>"})
	bed.Fails("not_actionable", "type", args{"target": "#user", "text": "<secret:OTHER>"})

	bed.Must("evaluate", args{"expression": "document.body.append(Object.assign(password.cloneNode(), {id: 'next'})), password.onkeyup = () => next.focus()"})
	bed.Must("type", args{"target": "#password", "text": "<secret:OTHER>", "slowly": true})
	wantContains(t, bed.Must("evaluate", args{"expression": "`${password.value.length} and ${next.value.length}`"}).Content, "11 and 0")

	bed.Must("navigate", args{"url": own})
	har := filepath.Join(home, "artifacts", "signin.har")
	bed.Must("record", args{"kind": "har", "action": "start", "path": har})
	flow := bed.Must("run_flow", args{"flow": "- tapOn: {id: password}\n- inputText: <secret:APP>\n- pressKey: Enter\n- assertVisible: Welcome"})
	wantStatus(t, flow, work.Complete)
	wantContains(t, bed.Must("extract", nil).Content, "You gave <secret:APP>")
	for tool, given := range map[string]args{
		"snapshot": nil, "console": nil, "network": nil, "tabs": nil, "browser_status": nil, "export_flow": nil,
		"evaluate": {"expression": "[location.href, document.body.innerHTML]"}, "record": {"kind": "har", "action": "stop"},
	} {
		reply := bed.Must(tool, given)
		shown += reply.Content + fmt.Sprint(reply.Data)
	}
	wantStatus(t, bed.Must("navigate", args{"url": own + "/code"}), work.NeedsHuman)
	secret("", "remove", "OTHER")
	wantStatus(t, bed.Must("navigate", args{"url": other}), work.NeedsHuman)
	bed.Stop()

	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "profiles" {
			return fs.SkipDir
		} else if data, err := os.ReadFile(path); err == nil && entry.Name() != "secrets.json" {
			shown += string(data)
		}
		return nil
	})
	wantContains(t, shown, `"secret":"APP"`, `"entries"`)
	wantLacks(t, shown+flow.Content, "gull\"", url.QueryEscape(value), "Neap", "<secret:[masked]", "[masked] removed]")
}
