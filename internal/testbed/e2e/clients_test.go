package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

// serveCookies signs in at /in?NAME, and every page says who is signed in.
func serveCookies(t testing.TB) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		who := "nobody"
		if cookie, err := r.Cookie("who"); err == nil {
			who = cookie.Value
		}
		if r.URL.Path == "/in" {
			who = r.URL.RawQuery
			http.SetCookie(w, &http.Cookie{Name: "who", Value: who})
		}
		_, _ = fmt.Fprintf(w, "<!doctype html><title>Signed in as %s</title><button>Press</button>", who)
	})
}

func TestHTTPClientsHaveNothingOfEachOthers(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	testbed.DetectRaces(t)
	origin := serveCookies(t)
	web := testbed.StartHTTP(t, "--tools", "all", "--policy", "permissive", "--max-sessions", "2")
	// Two of one name, and a stateless one of each name.
	first, second := web.Client("editor", testbed.WithSessions, nil), web.Client("editor", testbed.WithSessions, nil)
	third, stranger := web.Client("editor", testbed.Stateless, nil), web.Client("script", testbed.Stateless, nil)
	in := func(session string, more args) args { return withArgs(args{"session_id": session}, more) }

	profile := first.OpenSession(args{"isolated": false})
	first.Must("navigate", in(profile, args{"url": origin + "/in?owner"}))
	wantContains(t, first.Must("navigate", args{"url": origin + "/first"}).Content, "as nobody")
	first.Must("navigate", args{"url": origin + "/in?first"})
	wantContains(t, first.Must("snapshot", nil).Content, "[ref=e1]")
	first.Must("route", args{"url": "/routed", "body": "<title>Mocked</title>"})
	second.Fails("not_found", "click", args{"target": "e1"})
	wantContains(t, second.Must("navigate", args{"url": origin + "/routed"}).Content, "as nobody")
	wantLacks(t, second.Must("network", nil).Content, "/first")

	wantContains(t, third.Fails("invalid_argument", "navigate", args{"url": origin}).Content, "session_id", "webpuppet_session_open")
	third.Fails("invalid_argument", "pause", nil)
	if shot := third.Must("screenshot", args{"url": origin}); len(shot.Images) != 1 {
		t.Errorf("no picture:\n%s", shot.Content)
	}
	own := third.OpenSession(nil)
	wantContains(t, third.Must("navigate", in(own, args{"url": origin + "/third"})).Content, "as nobody")
	wantContains(t, third.Must("browser_status", in(own, nil)).Content, "/third")

	for other, sessions := range map[*testbed.Bed][]string{first: {own}, second: {profile, own}, third: {profile}, stranger: {profile, own}} {
		for _, session := range sessions {
			for _, tool := range []string{"extract", "pause", "session_close", "browser_status"} {
				other.Fails("not_found", tool, in(session, nil))
			}
			wantLacks(t, other.Must("browser_status", nil).Content, session)
		}
	}
	first.Must("pause", nil)
	first.Fails("paused", "extract", nil)
	second.Must("extract", nil)
	wantState(t, second.Must("resume", nil), "running", "")
	wantState(t, first.Must("intervention_status", nil), "waiting_for_human", "paused")

	// The limits are the server's. A client that has left without a word makes room.
	stranger.Fails("too_large", "session_open", nil)
	late := connectRaw(t, web)
	wantContains(t, late.call("navigate", `{"url":"about:blank"}`).Body, "too_large", "--max-sessions")
	second.Stop()
	gone := connectRaw(t, web)
	hangUp := gone.listen(t)
	wantContains(t, gone.call("navigate", `{"url":"about:blank"}`).Body, "Opened")
	wantContains(t, late.call("navigate", `{"url":"about:blank"}`).Body, "too_large")
	hangUp()
	testbed.Until(t, "room", func() bool { return strings.Contains(late.call("navigate", `{"url":"about:blank"}`).Body, "Opened") })

	third.Must("session_close", in(own, nil))
	signedIn := stranger.OpenSession(args{"isolated": false})
	wantContains(t, stranger.Must("navigate", in(signedIn, args{"url": origin})).Content, "as owner")
	first.Stop()
	if sessions, waits := web.Metric("webpuppet_sessions"), web.Metric("webpuppet_waits"); sessions != 2 || waits != 0 {
		t.Errorf("%g sessions and %g waits are left", sessions, waits)
	}
	editors := map[string]bool{}
	for _, entry := range first.Audit() {
		if strings.HasPrefix(entry.Client, "editor") {
			editors[entry.Client] = true
		}
	}
	if len(editors) != 3 {
		t.Errorf("the log tells apart %v", editors)
	}
}

// listen opens the stream that most clients keep.
func (c rawClient) listen(t *testing.T) (hangUp func()) {
	request, _ := http.NewRequest(http.MethodGet, c.web.URL, nil)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Mcp-Session-Id": {c.id}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // by hangUp
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("no stream: %v %v", response, err)
	}
	return func() { _ = response.Body.Close() }
}

func TestARunIsItsClientsAlone(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	chats, h := sites.Start(t), &human{action: "accept"}
	policy := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "ask_operations: [SendPrompt]")
	web := testbed.StartHTTP(t, siteFlags(chats, "--policy", policy)...)
	var told atomic.Int64
	options := h.client()
	options.ProgressNotificationHandler = func(context.Context, *mcp.ProgressNotificationClientRequest) { told.Add(1) }
	first, second, stateless := web.Client("editor", testbed.WithSessions, options), web.Client("editor", testbed.WithSessions, options), web.Client("script", testbed.Stateless, options)

	chats.Script("claude", sites.Script{Answer: "One answer.", Pauses: []sites.Pause{{At: 4, Held: true}}})
	prompt := args{"provider": "claude", "message": "The same", "wait_seconds": 0}
	firsts, seconds := first.Must("prompt", prompt), second.Must("prompt", prompt)
	if firsts.RunID == seconds.RunID || first.Must("prompt", prompt).RunID != firsts.RunID {
		t.Error("a prompt must join its own client's run, and no other")
	}
	for _, other := range []*testbed.Bed{second, stateless} {
		other.Fails("not_found", "result", args{"run_id": firsts.RunID, "cancel": true})
		other.Fails("not_found", "intervention_complete", args{"run_id": firsts.RunID, "success": false})
	}
	testbed.Until(t, "both prompts", func() bool { return len(chats.Received("claude")) == 2 })

	// A client that connects again finds its run going on, and sends nothing twice.
	first.Stop()
	again := web.Client("editor", testbed.WithSessions, options)
	if again.Must("prompt", prompt).RunID != firsts.RunID {
		t.Error("the client lost its run by connecting again")
	}
	chats.Release("claude")
	wantAnswer(t, again.Call("result", args{"run_id": firsts.RunID}), "One answer.")
	wantAnswer(t, second.Call("result", args{"run_id": seconds.RunID}), "One answer.")
	wantSent(t, chats, "claude", "The same", "The same")
	h.wantAsked(t, 4)

	chats.Script("gemini", sites.Script{SignedOut: true})
	params := &mcp.CallToolParams{Name: "webpuppet_prompt", Arguments: args{"provider": "gemini", "message": "Hello"}}
	params.SetProgressToken("p")
	waiting := wantWaiting(t, stateless.CallWith(params), intervention.Login)
	testbed.Until(t, "progress after the question", func() bool { return told.Load() > 0 })
	of := args{"run_id": waiting.RunID}
	wantState(t, second.Must("intervention_status", nil), "running", "")
	wantContains(t, stateless.Must("intervention_status", nil).Content, "run_id")
	wantState(t, stateless.Must("intervention_status", of), "waiting_for_human", "login")
	stateless.Fails("invalid_argument", "intervention_complete", args{"success": false})
	stateless.Must("intervention_complete", withArgs(of, args{"success": false}))
	wantStatus(t, stateless.Call("result", of), work.Cancelled)
}

func TestIdleClientsAreReapedUnlessWorkIsPending(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	chats := sites.Start(t)
	web := testbed.StartHTTP(t, siteFlags(chats, "--idle-timeout", "2s")...)
	chats.Script("claude", sites.Script{Answer: "At last.", Pauses: []sites.Pause{{At: 3, Held: true}}})
	running := connectRaw(t, web)
	hangUp := running.listen(t)
	wantContains(t, running.call("prompt", `{"provider":"claude","message":"Hi","session_id":"default","wait_seconds":0}`).Body, "running")
	hangUp()
	paused := connectRaw(t, web)
	hangUp = paused.listen(t)
	paused.call("pause", "{}")
	hangUp()
	listening := web.Client("editor", testbed.WithSessions, nil)
	session := listening.OpenSession(nil)
	idle := connectRaw(t, web)

	testbed.Until(t, "the answer to be held", func() bool { return chats.Holding("claude") })
	testbed.Until(t, "the idle to go", func() bool { return web.Metric("webpuppet_clients") == 3 && web.Metric("webpuppet_sessions") == 1 })
	listening.Fails("not_found", "extract", args{"session_id": session})
	if got := idle.call("list_providers", "{}"); got.Status != http.StatusNotFound {
		t.Errorf("the idle client is still served: %+v", got)
	}
	wantContains(t, paused.call("resume", "{}").Body, "Resumed")
	chats.Release("claude")
	testbed.Until(t, "the rest to go", func() bool { return web.Metric("webpuppet_clients") == 1 && web.Metric("webpuppet_browsers") == 0 })
	wantContains(t, commandsIn(t, web.Home)(0, "runs", "list"), "complete")
}

// Each of eight clients keeps a word of its own in its page, and no reply may hold another's.
func TestEightClientsMakeTwoThousandCalls(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><title>%s</title><input aria-label=Note><button onclick="this.textContent = document.title + document.querySelector('input').value">%[1]s</button>`, r.URL.RawQuery)
	})
	web := testbed.StartHTTP(t, "--tools", "page", "--policy", "permissive")
	var clients []func(rounds int)
	for i := range 8 {
		word, session := fmt.Sprint("client-", i), args{}
		bed := web.Client("same name", []string{testbed.WithSessions, testbed.Stateless}[i%2], nil)
		if i%2 == 1 {
			session["session_id"] = bed.OpenSession(nil)
		}
		call := func(tool string, given args, says string) {
			if tool != "check_permission" && tool != "provider_capabilities" {
				given = withArgs(session, given)
			}
			if text := bed.Call(tool, given).Content; !strings.Contains(text, says) || strings.Count(text, "client-") != strings.Count(text, word) {
				t.Errorf("%s of %s: want %q, got:\n%s", tool, word, says, text)
			}
		}
		clients = append(clients, func(rounds int) {
			for round := 0; round < rounds && !t.Failed(); round++ {
				note := fmt.Sprint(" in round ", round)
				call("navigate", args{"url": origin + "/?" + word}, word)
				call("type", args{"target": "input", "text": note}, "")
				call("click", args{"target": "button"}, word+note)
				call("snapshot", nil, word+note)
				call("extract", nil, "")
				call("browser_status", nil, word)
				for range 4 {
					call("evaluate", args{"expression": "document.title"}, word)
					call("intervention_status", nil, "running")
					call("check_permission", args{"operation": "DeleteAccount"}, "DENIED")
					call("navigate", args{"url": "file:///" + word}, "denied")
				}
				for range 3 {
					call("provider_capabilities", args{"provider": "claude"}, "Claude")
				}
			}
		})
	}
	// What was live at the last collection. That counts the calls then in progress, so it is read after some light ones.
	probe := connectRaw(t, web)
	afterRounds := func(rounds int) (heap, goroutines float64) {
		var all sync.WaitGroup
		for _, client := range clients {
			all.Go(func() { client(rounds) })
		}
		all.Wait()
		before := web.Metric("go_gc_duration_seconds_count")
		testbed.Until(t, "two collections", func() bool {
			probe.post(`{"jsonrpc":"2.0","id":2,"method":"ping"}` + strings.Repeat(" ", 256<<10))
			return web.Metric("go_gc_duration_seconds_count") >= before+2
		})
		return web.Metric("go_gc_heap_live_bytes"), web.Metric("go_goroutines")
	}
	heap, goroutines := afterRounds(2)
	heapAfter, goroutinesAfter := afterRounds(8)
	t.Logf("live heap %.1f MB, then %.1f MB; %g goroutines, then %g", heap/1e6, heapAfter/1e6, goroutines, goroutinesAfter)
	if heap == 0 || heapAfter > heap+3e6 || goroutinesAfter > goroutines+100 || web.Metric("webpuppet_tabs") != 8 {
		t.Error("the server has grown")
	}
}
