package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

func TestAnAddressThatASiteMovesToIsTheConversations(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	moves := func(path string) string {
		return chatPage(fmt.Sprintf(`end() { history.pushState(0, '', %q); }`, path))
	}
	runChatTrials(t, []chatTrial{
		{"@mistral under a scheme that the manifest lacks", moves("/threads/7f3a9c"), func(l *chatLane) {
			first := l.ask(then(firstPart, `<button>Copy</button>`))
			if wantAnswer(l, first, firstPart); first.Conversation != l.address+"/threads/7f3a9c" {
				l.Fatalf("the address is %q", first.Conversation)
			}
			wantAnswer(l, l.ask(then(secondPart, `<button>Copy</button>`), args{"conversation_url": first.Conversation}), secondPart)
			l.bed.Fails("invalid_argument", "prompt", args{"provider": l.provider, "message": question, "conversation_url": l.address + "/settings"})
			l.wantSent(l, 2)
		}},
		{"@chatgpt but not one that is known not to last", moves("/c/WEB:7f3a9c"), func(l *chatLane) {
			if reply := l.ask(then(firstPart, `<button>Copy</button>`)); reply.Status != work.Complete || reply.Conversation != "" {
				l.Errorf("%s", reply.Content)
			}
		}},
	})
}

// mend runs the allow command that a result gives, and returns it.
func mend(t *testing.T, home string, reply testbed.Reply) string {
	t.Helper()
	command := regexp.MustCompile("`webpuppet-mcp (allow .+?)`").FindStringSubmatch(reply.Content)
	if command == nil {
		t.Fatalf("no command in:\n%s", reply.Content)
	}
	if out := testbed.Run(t, testbed.Command(t, home, strings.Fields(command[1])...), ""); out.ExitCode != 0 {
		t.Fatalf("%s: %+v", command[1], out)
	}
	return command[1]
}

func TestABlockedHostIsNamedWithTheCommandThatMendsIt(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	askOnce := func(t *testing.T, home string, flags []string) testbed.Reply {
		bed := testbed.StartIn(t, home, flags...)
		defer bed.Stop()
		return bed.Call("prompt", args{"provider": "x", "message": question})
	}
	t.Run("the host of the answer", func(t *testing.T) {
		t.Parallel()
		backend := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			says(firstPart).play(r, eventStream(w))
		})
		chat := serveScripted(t, chatPage(fmt.Sprintf(`start() { const own = fetch; window.fetch = (path, init) => own(%q + path, init); }`, backend)))
		home, flags := t.TempDir(), []string{"--provider", "x=" + chat.address}
		if command := mend(t, home, askOnce(t, home, flags)); command != "allow --for x "+backend[len("http://"):] {
			t.Errorf("the command was %s", command)
		}
		wantAnswer(t, askOnce(t, home, flags), firstPart)
		testbed.StartIn(t, home, flags...).Fails("denied", "navigate", args{"url": backend})
	})
	t.Run("a sign-in host", func(t *testing.T) {
		t.Parallel()
		identity := servePages(t, map[string]string{"/login": `<form><input type="password"><button>Sign in</button></form>`})
		site := serve(t, http.RedirectHandler(identity+"/login", http.StatusFound).ServeHTTP)
		home, flags := t.TempDir(), []string{"--provider", "x=" + site}
		wantContains(t, mend(t, home, askOnce(t, home, flags)), "--for x --signin")
		wantStatus(t, askOnce(t, home, flags), work.NeedsHuman)
	})
	t.Run("the host of the chat's frame", func(t *testing.T) {
		t.Parallel()
		chat := serveScripted(t, chatPage(``))
		chat.will(says(firstPart))
		inner := strings.Replace(chat.address, "127.0.0.1", "localhost", 1) // another site, and so another process
		home, flags := t.TempDir(), []string{"--provider", "x=" + servePages(t, map[string]string{"/": `<iframe width="900" height="700" src="` + inner + `"></iframe>`})}
		mend(t, home, askOnce(t, home, flags))
		wantAnswer(t, askOnce(t, home, flags), firstPart)
	})
}

func TestAllowNeverLiftsADenial(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	run := func(arguments ...string) testbed.Output {
		return testbed.Run(t, testbed.Command(t, home, arguments...), "")
	}
	denies := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "deny_domains: [example.com]")
	only := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "only_domains: [claude.ai]")
	for cause, arguments := range map[string][]string{
		"denied by the policy": {"allow", "cdn.example.com", "--for", "claude", "--policy", denies},
		"not among the sites":  {"allow", "example.org", "--policy", only},
		"only the human":       {"allow", "accounts.google.com"},
		"needs --for":          {"allow", "--signin", "example.org"},
		"unknown provider":     {"allow", "--for", "nobody", "example.org"},
		"has a path":           {"allow", "https://example.org/page"},
		"a range":              {"allow", "10.0.0.0/8"},
	} {
		if out := run(arguments...); out.ExitCode != 1 || !strings.Contains(out.Stderr, cause) {
			t.Errorf("%s: %+v", arguments, out)
		}
	}
	if _, err := os.Stat(filepath.Join(home, "allowed.yaml")); err == nil {
		t.Error("something was recorded")
	}
	for range 2 {
		wantContains(t, run("allow", "https://Example.com/").Stdout, "Allowed example.com")
	}
	if count := strings.Count(readFile(t, filepath.Join(home, "allowed.yaml")), "example.com"); count != 1 {
		t.Errorf("it is listed %d times", count)
	}
	// A denial that comes later wins too.
	for policy, allowed := range map[string]bool{"secure": true, denies: false, only: false} {
		bed := testbed.StartIn(t, home, "--policy", policy, "--allow-dir", home)
		if got := bed.Must("check_permission", args{"operation": "Navigate", "url": "https://example.com/"}).Data["allowed"]; got != allowed {
			t.Errorf("under %s: allowed is %v", policy, got)
		}
	}
}

// These pages are built from what other projects report of the sites, and are not the sites' own markup.
func TestManifestsKnowWhereTheSitesHaveMoved(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	runChatTrials(t, []chatTrial{
		{"@copilot as the Microsoft 365 app", chatPage(`wire: 'binary', work: signs.none, rows: ['fai-UserMessage', 'fai-CopilotMessage'],
			start({ box }) { box.id = 'm365-chat-editor-target-element'; },
			draw(body, text) { body.dataset.testid = 'markdown-reply'; body.innerHTML = '<p>' + text; },
			end(body, row) { row.insertAdjacentHTML('beforeend', '<button data-testid="CopyButtonTestId" aria-label="Copy"></button>'); }`), func(l *chatLane) {
			reply := l.ask(says(firstPart))
			if wantAnswer(l, reply, firstPart); len(reply.Drift) > 1 { // its Send is not known
				l.Errorf("drift: %v", reply.Drift)
			}
		}},
		{"@chatgpt whose commentary is styled like an answer", chatPage(`draw(body, text) { body.innerHTML = '<div data-markdown-text-style data-markdown-text-tone>I will check the tables first.</div>'
			+ '<div data-content-search-unit-key="1:assistant"><div data-markdown-text-style><p>' + text + '</div></div>'; },
			end(body, row) { row.insertAdjacentHTML('beforeend', '<button aria-label="Regenerate response"></button>'); }`), func(l *chatLane) {
			reply := l.ask(says(firstPart))
			if wantAnswer(l, reply, firstPart); reply.LeftOut["thinking"] != 1 || strings.Contains(fmt.Sprint(reply.Drift), "finished") {
				l.Errorf("%s", reply.Content)
			}
		}},
		{"@chatgpt which only acknowledges a research run", chatPage(``), func(l *chatLane) {
			reply := l.ask(then("I have begun the research.", `<iframe title="internal://deep-research" src="/picture.svg"></iframe><button>Copy</button>`), args{"wait_seconds": 0})
			defer l.bed.Call("result", args{"run_id": reply.RunID, "cancel": true})
			testbed.Until(l, "the run to follow the research", func() bool {
				reply = l.bed.Call("result", args{"run_id": reply.RunID, "wait_seconds": 1})
				return reply.Status != work.Running || strings.Contains(reply.Content, "the research to end")
			})
			wantStatus(l, reply, work.Running)
		}},
		{"@chatgpt in Work mode, with a menu that opens on a slider", chatPage(`start({ form }) {
			form.insertAdjacentHTML('beforebegin', '<div role="group" aria-label="Composer mode"><button aria-pressed="true">Work</button><button aria-pressed="false">Chat</button></div>'
				+ '<button data-composer-navigation-target="reasoning">Medium</button><div role="menu" hidden><div data-model-picker-view="simple">'
				+ '<div role="menuitem" data-reasoning-slider>Power</div><button data-model-picker-view-toggle>Select model</button><div inert aria-hidden="true">'
				+ '<div role="menuitemradio" aria-checked="true"><div>Latest</div></div><div role="menuitemradio"><div>Heron 5</div><div>Leaving soon</div></div></div></div></div>');
			const $ = (selector) => document.querySelector(selector), [work, chat] = $('[role=group]').children, menu = $('[role=menu]'), rows = $('[inert]');
			const view = (name) => { menu.firstChild.dataset.modelPickerView = name; rows.ariaHidden = rows.inert = name === 'simple'; };
			chat.onclick = () => [work.ariaPressed, chat.ariaPressed] = [false, true];
			$('[data-composer-navigation-target]').onclick = () => (view('simple'), menu.hidden = !menu.hidden);
			$('[data-model-picker-view-toggle]').onclick = () => view('advanced');
			for (const row of rows.children) row.onclick = () => { for (const other of rows.children) other.ariaChecked = other === row; view('simple'); };
			addEventListener('keydown', ({ key }) => key === 'Escape' && (menu.hidden = true));
			form.addEventListener('submit', () => (work.ariaPressed === 'true' || rows.lastChild.ariaChecked !== 'true') && pressed('wrongly')); }`), func(l *chatLane) {
			reply := l.ask(then(firstPart, `<button>Copy</button>`), args{"model": "Heron 5"})
			if wantAnswer(l, reply, firstPart); reply.Model != "Heron 5" {
				l.Errorf("the model is %q", reply.Model)
			}
			l.wantSent(l, 1)
		}},
	})
}
