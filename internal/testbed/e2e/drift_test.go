package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/providers"
)

// homeWithBrokenSelectors returns a home in which no selector of any chat provider matches.
func homeWithBrokenSelectors(t testing.TB) string {
	home := t.TempDir()
	for _, provider := range chatProviders {
		breakSelectors(t, home, provider)
	}
	return home
}

// breakSelectors overrides the given parts, or all, with a selector that matches nothing.
func breakSelectors(t testing.TB, home, provider string, parts ...string) {
	manifest := "selectors:\n"
	for _, field := range reflect.VisibleFields(reflect.TypeFor[providers.Selectors]()) {
		if part := field.Tag.Get("yaml"); len(parts) == 0 || slices.Contains(parts, part) {
			manifest += fmt.Sprintf("  %s: [.gone]\n", part)
		}
	}
	writeFile(t, filepath.Join(home, "providers", provider+".yaml"), manifest)
}

func wantDrift(t testing.TB, reply testbed.Reply, parts ...string) {
	t.Helper()
	wantContains(t, strings.Join(reply.Drift, " "), parts...)
	wantContains(t, reply.Content, "Drift:", "webpuppet-mcp doctor "+reply.Provider)
}

func TestEachProviderAnswersWithAllSelectorsBroken(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web := sites.Start(t)
	server := testbed.StartIn(t, homeWithBrokenSelectors(t), siteFlags(web)...)
	server.OpenSession(nil) // closing the last one would end the browser
	for _, provider := range chatProviders {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			bed := server.For(t)
			session := bed.OpenSession(nil)
			defer bed.Call("session_close", args{"session_id": session})
			first := promptFor(web, provider, trickyPrompt)
			first["session_id"] = session
			reply := bed.Call("prompt", first)
			wantAnswer(t, reply, sites.RichAnswer)
			wantDrift(t, reply, "composer", "send", "turn", "body")

			web.Script(provider, sites.Script{Answer: "B"})
			wantAnswer(t, bed.Call("prompt", args{"provider": provider, "message": "A or B?", "session_id": session}), "B")
			wantSent(t, web, provider, trickyPrompt, "A or B?")
			if presses := web.Presses(provider); presses != (sites.Presses{Send: 2}) {
				t.Errorf("controls used: %+v", presses)
			}
		})
	}
}

func TestRenamedSendControlIsFoundAndReported(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, server := startSites(t)
	for _, provider := range []string{"deepseek", "claude"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			web.Script(provider, sites.Script{RenamedSend: true, Answer: "Sent all the same."})
			reply := server.For(t).Call("prompt", promptFor(web, provider, "Hello"))
			wantAnswer(t, reply, "Sent all the same.")
			wantDrift(t, reply, "send")
			wantSent(t, web, provider, "Hello")
			if presses := web.Presses(provider); presses != (sites.Presses{Send: 1}) {
				t.Errorf("controls used: %+v", presses)
			}
		})
	}
}

func TestAPartThatStructureCannotFindIsNamed(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	writeFile(t, filepath.Join(home, "providers", "claude.yaml"), "hosts: {resources: []}\n")
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/pressed" {
			t.Error("a control was pressed on a guess")
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, `<textarea></textarea><button onclick="fetch('/pressed')">+</button><button onclick="fetch('/pressed')">*</button>`)
	})
	server := testbed.StartIn(t, home, siteFlags(web, "--provider", "mistral="+origin)...)
	for name, c := range map[string]struct {
		tool string
		args args
		says []string
	}{
		"composer, with its blocked host": {"prompt", args{"provider": "claude", "message": "Hello"}, []string{`"composer"`, "webpuppet-mcp allow --for claude assets-proxy.anthropic.com"}},
		"send":                            {"prompt", args{"provider": "mistral", "message": "Hello"}, []string{`"send"`}},
		"turn":                            {"result", args{"conversation_url": origin + "/chat/1a"}, []string{`"turn"`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply := server.For(t).Fails("provider_changed", c.tool, c.args)
			wantContains(t, reply.Content, append(c.says, "webpuppet-mcp doctor "+reply.Provider)...)
		})
	}
}

func TestSiteThatHasMovedToAnotherHost(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web := sites.Start(t)
	elsewhere := servePages(t, map[string]string{"/welcome": "<h1>We have moved</h1>"})
	redirect := func(to string) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) })
	}
	server := testbed.Start(t, siteFlags(web, "--allow-domain", elsewhere,
		"--provider", "moved="+redirect(elsewhere+"/welcome"), "--provider", "unlisted="+redirect("https://chat.moved.test/"))...)

	t.Run("is followed to a host of its manifest", func(t *testing.T) {
		t.Parallel()
		notebook := web.Seed("notebooklm", sites.Turn{Prompt: "What is in here?", Answer: "An old introduction."})
		former := strings.Replace(notebook, "notebook.google.com", "notebooklm.google.com", 1)
		reply := server.For(t).Call("prompt", args{"provider": "notebooklm", "message": "Hello", "conversation_url": former})
		wantAnswer(t, reply, sites.RichAnswer)
		if reply.Conversation != notebook {
			t.Errorf("conversation_url is %q, not %q", reply.Conversation, notebook)
		}
	})
	t.Run("says where the page landed", func(t *testing.T) {
		t.Parallel()
		reply := server.For(t).Fails("provider_changed", "prompt", args{"provider": "moved", "message": "Hello"})
		wantContains(t, reply.Content, elsewhere+"/welcome")
	})
	t.Run("names a host that is not allowed", func(t *testing.T) {
		t.Parallel()
		wantContains(t, server.For(t).Fails("denied", "prompt", args{"provider": "unlisted", "message": "Hello"}).Content, "chat.moved.test")
	})
}
