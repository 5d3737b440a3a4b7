package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// runDoctor returns what doctor printed, with one space between its columns.
func runDoctor(t *testing.T, exitCode int, home string, flags []string, arguments ...string) string {
	t.Helper()
	out := testbed.Run(t, awayFromClients(testbed.Command(t, home, slices.Concat(flags, []string{"doctor"}, arguments)...), home), "")
	if out.ExitCode != exitCode {
		t.Fatalf("want exit code %d, got %d:\n%s%s", exitCode, out.ExitCode, out.Stdout, out.Stderr)
	}
	return regexp.MustCompile(` +`).ReplaceAllString(out.Stdout+out.Stderr, " ")
}

func TestDoctorNamesTheSelectorOfEachPartAndSendsNothing(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	conversation := web.Seed("claude", sites.Turn{Prompt: "Hello", Answer: "Hello to you."})
	report := runDoctor(t, 0, home, siteFlags(web), "claude", "--url", conversation, "--write-manifest")
	wantContains(t, report, "ok composer [data-testid=chat-input][contenteditable=true]\n", "ok send [data-testid=chat-input-send]\n",
		"ok turn [data-testid=transcript-row][data-perf-row=assistant]\n", "ok finished [data-perf-row=assistant]", "nothing to override")
	wantLacks(t, report, "DRIFT", "FAIL")
	if presses := web.Presses("claude"); presses != (sites.Presses{}) {
		t.Errorf("controls used: %+v", presses)
	}
}

// The notebook's answer is one paragraph, whose selector would lose the code of the next.
func TestDoctorsOverrideEndsTheDrift(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	for provider, remains := range map[string][]string{"gemini": nil, "notebooklm": {"turn", "body"}} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			web, home := sites.Start(t), t.TempDir()
			breakSelectors(t, home, provider)
			conversation := web.Seed(provider, sites.Turn{Prompt: "Hello", Answer: "Hello to you."})
			report := runDoctor(t, 0, home, siteFlags(web), provider, "--url", conversation, "--write-manifest")
			wantContains(t, report, "DRIFT composer", "DRIFT send", "DRIFT turn", "DRIFT body", "DRIFT finished", "ok manifest wrote")

			reply := testbed.StartIn(t, home, siteFlags(web)...).Call("prompt", promptFor(web, provider, trickyPrompt))
			wantAnswer(t, reply, sites.RichAnswer)
			wantSent(t, web, provider, trickyPrompt)
			if !slices.Equal(reply.Drift, remains) {
				t.Errorf("want drift in %v, got it in %v", remains, reply.Drift)
			}
		})
	}
}

func TestDoctorRefusesAnotherSitesPage(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	wantContains(t, runDoctor(t, 1, t.TempDir(), nil, "claude", "--url", "https://chatgpt.com/c/0a1b"), "not a page of claude")
}

func TestDoctorsCopyOfAPageKeepsItsMarkupAndNothingPersonal(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := servePages(t, map[string]string{"/": `<title>Quokka diet</title><meta name="csrf" content="secretmeta">
		<script>const token = "secretscript"</script><!-- secretcomment -->
		<nav><a href="/c/secretpath" id="quokka-diet" class="chat-Quokka" data-testid="chat-7f3a9c21-55e0">Quokka diet</a>
			<img src="/secretavatar.png" alt="Wombat" title="wombat@example.com"><span aria-description="Numbat" data-role="Bilby">Зоя 山田</span></nav>
		<div data-testid="user-message" id="msg_QwErTyUiOp" data-key-81726354="5550199">My card is 4111 1111</div>
		<div class="assistant markdown" style="background: url(/secretstyle)"><p>Eat <b>eucalyptus</b></p><svg><text>secretdrawing</text></svg></div>
		<form action="/secretaction"><input type="hidden" name="session" value="secretvalue">
			<textarea placeholder="Message Dingo">secretdraft</textarea>
			<button type="button" aria-label="Remove Echidna">x</button><button aria-label="Send message">^</button></form>`})
	home := t.TempDir()
	file := filepath.Join(home, "page.html")
	writeFile(t, filepath.Join(home, "providers", "site.yaml"), "url: "+origin+"\nselectors: {send: ['button:nonsense']}\n")
	report := runDoctor(t, 1, home, nil, "site", "--save-page", file)
	wantContains(t, report, "FAIL send button:nonsense is not a CSS selector", "ok composer found by structure as textarea")
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	wantContains(t, string(page), `data-testid="user-message"`, `class="assistant markdown"`, `aria-label="Send message"`, "<p>xxx <b>xxxxxxxxxx</b></p>")
	wantLacks(t, strings.ToLower(string(page)), "secret", "quokka", "diet", "wombat", "numbat", "bilby", "dingo", "echidna", "зоя", "山田",
		"qwerty", "eucalyptus", "127.0.0.1")
	wantLacksDigits(t, strings.ToLower(string(page)), "7f3a", "55e0", "8172", "555", "4111")
}
