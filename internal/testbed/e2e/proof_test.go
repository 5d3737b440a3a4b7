package e2e

import (
	"html"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

const secondPart = "It pulls the far side less, so a second bulge is left behind there."

// withPause has something between the two parts of the answer.
func withPause(between any) playback {
	return slices.Concat(pieces(firstPart), playback{between}, says("\n\n"+secondPart))
}

// fenced draws text in which a fence begins a code block, as a renderer does whether or not it is closed.
const fenced = "draw(body, text) { body.innerHTML = text.replaceAll('> ', '').split('```').map((part, i) => i % 2 ? `<pre><code>${part.slice(3)}</code></pre>` : `<p>${part}</p>`).join(''); }"

func TestCompleteNeedsProofOfTheEnd(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	paused := gives(withPause(3*time.Second), bothParts)
	runChatTrials(t, []chatTrial{
		{"silence alone is unconfirmed, and the run goes on watching", chatPage(`wire: 'binary', work: signs.none`), silenceIsUnconfirmed},
		{"a flow does not go on from an unconfirmed answer", chatPage(`wire: 'binary', work: signs.none`), flowWaitsForProof},
		{"a notice that goes by itself proves nothing", chatPage(`wire: 'binary', work(on, { header }) { if (on) header.textContent = 'Saved for you', setTimeout(() => header.textContent = '', 1800); }`), onlyUnconfirmed},
		{"dots that give way to the first text prove nothing", chatPage(`wire: 'binary', work(on, { list }) { if (on) list.lastChild.firstChild.innerHTML = '<div class="typing">…</div>'; }`), onlyUnconfirmed},
		{"a Stop button in the header", chatPage(`wire: 'binary', work: signs.header('<button>Stop</button>')`), paused},
		{"a status widget", chatPage(`wire: 'binary', work: signs.header('<span>Running…</span>')`), paused},
		{"a status widget in words that mean nothing to us", chatPage(`wire: 'binary', work: signs.header('<span>Brewing tea</span>')`), paused},
		{"a locked composer", chatPage(`wire: 'binary', work: signs.lock`), paused},
		{"a placeholder after the text", chatPage(`wire: 'binary', work: signs.after('<div class="skeleton" style="height: 12px"></div>')`), paused},
		{"a state on the page's root", chatPage(`wire: 'binary', work(on) { document.body.dataset.appState = on ? 'running' : 'ready'; }`), paused},
		{"a socket's last event", chatPage(`wire: 'socket', work: signs.none`), gives(append(withPause(3*time.Second), event(`{"type":"done"}`)), bothParts)},
		{"a stream that the page opened before the prompt", chatPage(`wire: 'standing', work: signs.none`), paused},
		{"a worker's stream", chatPage(`wire: 'worker', work: signs.none`), paused},
		{"a worker's stream that is cut", chatPage(`wire: 'worker'`), stopsShort(append(pieces(firstPart), breaks{}), firstPart, "was cut")},
		{"a stream that stays open after its last event", chatPage(`wire: 'worker', work: signs.none`), gives(append(says(firstPart), lingers{}), firstPart)},
		{"a stream that says it is incomplete", chatPage(``), stopsShort(append(pieces(firstPart), event(`{"status":"incomplete"}`), lastEvent), firstPart, "incomplete")},
		{"text that stops inside a fence", chatPage(fenced), stopsShort(says("Run this:\n```sh\nmake all\nmake ins"), "Run this:\n\n```\nmake all\nmake ins\n```", "inside a code block")},
		{"unrendered text that stops inside a fence", chatPage(`wire: 'binary', draw(body, text) { body.style.whiteSpace = 'pre-wrap'; body.textContent = text; }`),
			stopsShort(says("Run this:\n```sh\nmake ins"), "Run this:\n```sh\nmake ins", "inside a code block")},
		{"a fence in a quotation", chatPage(fenced), gives(says("He wrote:\n> ```sh\n> make all\n> make install\n> ```"), "He wrote:\n\n```\nmake all\nmake install\n```")},
		{"an offer to continue, by the composer", chatPage(`end(body, row, { form }) { form.insertAdjacentHTML('beforebegin', '<button onclick="pressed(1)">Continue</button>'); }`),
			stopsShort(says("Step two is to loosen the"), "Step two is to loosen the", "offers to continue")},
		{"an offer to continue, as a link", chatPage(``), func(l *chatLane) {
			reply := l.ask(then("Step two is to loosen the", `<div><a href="#">Continue generating</a></div>`))
			wantStatus(l, reply, work.Failed)
			wantContains(l, reply.Content, "offers to continue", "**Partial**")
		}},
		{"an icon for continuing that every answer has", chatPage(`end(body, row) { row.insertAdjacentHTML('beforeend', '<button aria-label="Continue response">▷</button>'); }`), gives(says(firstPart), firstPart)},
		{"a notice that the answer was cut short", chatPage(`end(body, row) { row.insertAdjacentHTML('beforeend', '<div style="font-size: 11px">The response was truncated.</div>'); }`),
			stopsShort(says(firstPart), firstPart, "truncated")},
	}, "--tools", "core,flow")
}

func flowWaitsForProof(l *chatLane) {
	l.will(says(firstPart))
	reply := l.bed.Call("run_flow", args{"flow": "- prompt: {provider: " + l.provider + ", message: Hello}", "session_id": l.bed.OpenSession(nil), "wait_seconds": 0})
	// Asking the same joins the flow's run.
	testbed.Until(l, "the answer to be unconfirmed", func() bool {
		return l.bed.Call("prompt", args{"provider": l.provider, "message": "Hello", "wait_seconds": 1}).Status == work.Unconfirmed
	})
	wantStatus(l, l.bed.Call("result", args{"run_id": reply.RunID, "wait_seconds": 1}), work.Running)
	l.bed.Call("result", args{"run_id": reply.RunID, "cancel": true})
}

func onlyUnconfirmed(l *chatLane) {
	reply := l.ask(withPause(3 * time.Second))
	defer l.bed.Call("result", args{"run_id": reply.RunID, "cancel": true})
	if wantStatus(l, reply, work.Unconfirmed); reply.Text != bothParts {
		l.Errorf("got %q", reply.Text)
	}
}

func silenceIsUnconfirmed(l *chatLane) {
	goOn, session := make(chan struct{}), args{"session_id": l.bed.OpenSession(nil)}
	first := l.ask(withPause(goOn), session)
	close(goOn)
	if wantStatus(l, first, work.Unconfirmed); first.Text != firstPart || !first.Watching {
		l.Errorf("want the text so far, from a run that goes on:\n%s", first.Content)
	}
	wantContains(l, first.Content, "**unconfirmed**", "webpuppet_result with run_id `"+first.RunID)
	if latest := l.bed.Call("result", args{"run_id": first.RunID}); latest.Status != work.Unconfirmed || latest.Text != bothParts {
		l.Errorf("want the latest:\n%s", latest.Content)
	}
	// The watch gives way to the session's next prompt.
	next := l.ask(says(firstPart), session, args{"message": "And the sun?", "wait_seconds": 0})
	defer l.bed.Call("result", args{"run_id": next.RunID, "cancel": true})
	if last := l.bed.Call("result", args{"run_id": first.RunID}); last.Status != work.Unconfirmed || last.Watching || last.Text != bothParts {
		l.Errorf("want the last that was seen:\n%s", last.Content)
	}
}

func TestASitesClosingEventIsRememberedAcrossRuns(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	chat, home := serveScripted(t, chatPage(``)), t.TempDir()
	flags := []string{"--provider", "x=" + chat.address}
	ask := func(bed *testbed.Bed, s playback) testbed.Reply {
		chat.will(s)
		return bed.Call("prompt", args{"provider": "x", "message": question})
	}
	bed := testbed.StartIn(t, home, flags...)
	wantAnswer(t, ask(bed, append(pieces(bothParts), event(`{"op":"basta"}`))), bothParts)
	bed.Stop()

	bed = testbed.StartIn(t, home, flags...)
	wantPartial(t, ask(bed, pieces(firstPart)), firstPart, "lacks the event")
	wantAnswer(t, ask(bed, append(pieces(firstPart), event(`{"op":"basta"}`))), firstPart)
	bed.Stop()
	wantLacks(t, readFile(t, filepath.Join(home, "endings", "x.json")), "moon", "basta")

	chat.will(pieces(firstPart))
	testbed.Run(t, testbed.Command(t, home, append(flags, "doctor", "x", "--forget")...), "")
	if out := testbed.Run(t, testbed.Command(t, home, append(flags, "prompt", "x", question)...), ""); out.ExitCode != 0 {
		t.Errorf("once that is forgotten, the stream's closing is its end: %+v", out)
	}
}

func TestAnUnconfirmedAnswerAtATerminalAndAfterACrash(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	start := func(t *testing.T) (*scriptedChat, string, []string) {
		chat := serveScripted(t, chatPage(`wire: 'binary', work: signs.none`))
		chat.will(says(firstPart))
		return chat, t.TempDir(), []string{"--provider", "x=" + chat.address}
	}
	// These only wait, so they start now, and not behind every other test.
	var both sync.WaitGroup
	defer both.Wait()
	run := func(name string, test func(*testing.T)) { both.Go(func() { t.Run(name, test) }) }
	run("the command exits 3", func(t *testing.T) {
		_, home, flags := start(t)
		out := testbed.Run(t, testbed.Command(t, home, append(flags, "prompt", "x", question)...), "")
		if out.ExitCode != 3 || strings.TrimSpace(out.Stdout) != firstPart || !strings.Contains(out.Stderr, "unconfirmed") {
			t.Errorf("%+v", out)
		}
		wantContains(t, testbed.Run(t, testbed.Command(t, home, "runs", "list"), "").Stdout, "unconfirmed")
	})
	run("recovery needs proof too", func(t *testing.T) {
		chat, home, flags := start(t)
		bed := testbed.StartIn(t, home, flags...)
		first := bed.Call("prompt", args{"provider": "x", "message": question})
		wantStatus(t, first, work.Unconfirmed)
		bed.KillHost()
		_ = bed.Process.Kill()
		bed.Stop()

		chat.show(`<main><div><div class="user">` + question + `</div><div><p>` + bothParts + `</p></div></div><textarea></textarea></main>`)
		bed = testbed.StartIn(t, home, flags...)
		if reply := bed.Call("result", args{"run_id": first.RunID}); reply.Status != work.Unconfirmed || reply.Text != bothParts {
			t.Errorf("want what the site has kept, as unconfirmed:\n%s", reply.Content)
		}
		chat.wantSent(t, 1)
	})
}

func TestAChatWithNoScriptsIsWholeWithItsDocument(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		turns := ""
		if asked := r.PostFormValue("q"); asked != "" {
			turns = "<div><p>" + html.EscapeString(asked) + "</p></div><div><p>" + firstPart + "</p></div>"
		}
		_, _ = io.WriteString(w, `<!doctype html><main><div>`+turns+`</div><form method="post"><textarea name="q" cols="80"></textarea><button>Send</button></form></main>`)
	})
	wantAnswer(t, testbed.Start(t, "--provider", "x="+origin).Call("prompt", args{"provider": "x", "message": question}), firstPart)
}
