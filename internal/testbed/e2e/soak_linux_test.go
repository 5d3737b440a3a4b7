package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// holdings is what a server at rest holds.
type holdings struct {
	heap, resident, browser                  float64 // MB
	goroutines, descriptors, tabs, processes float64
}

func (h holdings) String() string {
	return fmt.Sprintf("live heap %.2f MB, resident %.0f MB, %g goroutines, %g descriptors, %g tabs, browser %.0f MB in %g processes",
		h.heap, h.resident, h.goroutines, h.descriptors, h.tabs, h.browser, h.processes)
}

// within leaves less room than one of anything for each round, and 250 bytes of heap for each call.
func (h holdings) within(start holdings) bool {
	return h.heap <= start.heap+1 && h.resident <= start.resident*1.25 && h.goroutines <= start.goroutines+10 &&
		h.descriptors <= start.descriptors+10 && h.tabs == start.tabs && h.processes <= start.processes+3 && h.browser <= start.browser*1.5
}

type soak struct {
	b      *testing.B
	web    *testbed.Web
	chats  *sites.Server
	origin string
	// resident keeps one page and one script engine from start to end, and with them the browser.
	resident *testbed.Bed
	calls    int
}

// BenchmarkSoak makes 5,000 calls. The first thousand fill what is filled only once.
func BenchmarkSoak(b *testing.B) {
	chats := sites.Start(b)
	origin := serve(b, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><title>%s</title>%s<input aria-label=Note><iframe srcdoc=Framed></iframe><img src="https://%[1]s.invalid/a.png">
			<button onclick="console.log(document.title); say('saved', document.querySelector('input').value)">Save</button><button>Delete account</button>`, r.URL.RawQuery, sayer)
	})
	for b.Loop() {
		web := testbed.StartHTTP(b, siteFlags(chats, "--tools", "page,debug,flow,script", "--policy", permissiveToAnyPair(b), "--rate-limit", "0")...)
		s := &soak{b: b, web: web, chats: chats, origin: origin, resident: web.Client("resident", testbed.WithSessions, nil)}
		s.fillLogs()
		var start, now holdings
		for round := 1; s.calls < 5000 && !b.Failed(); round++ {
			if s.round(round); s.calls%1000 == 0 {
				now = s.atRest()
				if fmt.Printf("%d calls: %v\n", s.calls, now); s.calls == 1000 {
					start = now
				}
			}
		}
		// Tabs and connections close a moment after their calls have returned.
		for deadline := time.Now().Add(testbed.Timeout); !now.within(start) && !b.Failed(); now = s.atRest() {
			if time.Now().After(deadline) {
				b.Errorf("the server has grown\nfrom %v\nto   %v", start, now)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}

// fillLogs fills the resident's logs of messages and requests, which keep the last thousand of each.
func (s *soak) fillLogs() {
	s.call(s.resident, "navigate", args{"url": s.origin + "/?filling"}, "filling")
	for range 5 {
		s.call(s.resident, "evaluate", args{"expression": `Promise.all(Array.from({length: 200}, (_, i) =>
			fetch('/?filling-' + i).then((reply) => reply.text()).then(() => console.log('filled', i)))).then((all) => all.length)`}, "200")
	}
}

// round makes 100 calls, with names and addresses that no earlier round had.
func (s *soak) round(number int) {
	word := fmt.Sprint("round-", number)
	visitor := s.web.Client(word, []string{testbed.WithSessions, testbed.Stateless}[number%2], nil)
	defer visitor.Stop()
	session := args{"session_id": s.call(visitor, "session_open", args{"isolated": number%3 == 0}, "").Data["session_id"]}
	s.usePage(visitor, session, word)
	s.call(visitor, "tabs", withArgs(args{"action": "new", "url": s.origin + "/?" + word}, session), word)
	s.call(visitor, "screenshot", withArgs(args{}, session), "")
	for i := range 2 {
		s.usePage(s.resident, nil, fmt.Sprint(word, "-", i))
	}

	provider := []string{"claude", "chatgpt", "gemini"}[number%3]
	s.chats.Script(provider, sites.Script{Answer: "An answer in " + word})
	run := s.call(s.resident, "prompt", args{"provider": provider, "message": "A tab of its own in " + word}, "An answer in "+word).RunID
	s.call(s.resident, "result", args{"run_id": run}, "An answer in "+word)
	s.call(visitor, "prompt", withArgs(args{"provider": provider, "message": "A session in " + word}, session), "An answer in "+word)
	s.call(visitor, "session_close", session, "")

	for i := 0; s.calls%100 != 0; i++ {
		switch i % 3 {
		case 0:
			s.call(visitor, "check_permission", args{"operation": "Navigate", "url": fmt.Sprintf("https://%s-%d.invalid/", word, i)}, "Status")
		case 1:
			s.call(visitor, "result", args{"run_id": fmt.Sprint(word, i)}, "not_found")
		case 2:
			s.call(visitor, "prompt", args{"provider": word, "message": "Hi"}, "claude")
		}
	}
}

func (s *soak) usePage(bed *testbed.Bed, session args, word string) {
	call := func(tool string, given args, says string) {
		s.call(bed, tool, withArgs(withArgs(args{}, session), given), says)
	}
	call("navigate", args{"url": s.origin + "/?" + word}, word)
	for i := range 2 {
		note := fmt.Sprint(word, " note ", i)
		call("type", args{"target": "input", "text": note}, "")
		call("click", args{"target": `getByRole("button", {name: "Save"})`}, "saved "+note)
		call("snapshot", nil, "Framed")
		call("extract", nil, "saved "+note)
		call("evaluate", args{"expression": "document.title"}, word)
		call("console", nil, "")
		call("click", args{"target": `getByText("Delete account")`}, "denied")
		call("navigate", args{"url": "file:///" + word}, "denied")
		call("click", args{"target": "e999999"}, "stale_ref")
		call("run", args{"code": "async (browser) => 'in ' + await browser.title()"}, "in "+word)
	}
	call("run", args{"code": "null.x"}, "script_error")
	call("run_flow", args{"flow": "- tapOn: Save\n- assertVisible: saved.*"}, "complete")
	call("network", nil, "")
}

// call wants the words in the result, its status or its error's code. No words stand for any success.
func (s *soak) call(bed *testbed.Bed, tool string, given args, says string) testbed.Reply {
	s.calls++
	reply := bed.Call(tool, given)
	if says == "" && reply.IsError || !strings.Contains(fmt.Sprintln(reply.Code(), reply.Status, reply.Content), says) {
		s.b.Fatalf("call %d, %s %v: want %q, got %s:\n%s", s.calls, tool, given, says, reply.Code(), reply.Content)
	}
	return reply
}

func (s *soak) atRest() holdings {
	web := s.web
	testbed.Until(s.b, "the prompts' tabs to close", func() bool { return web.Metric("webpuppet_tabs") <= 1 && web.Metric("webpuppet_runs") == 0 })
	// The live heap is known only after a collection, and it takes two to empty the pools.
	before := web.Metric("go_gc_duration_seconds_count")
	testbed.Until(s.b, "three collections", func() bool { return web.Metric("go_gc_duration_seconds_count") >= before+3 })
	status := s.resident.Must("browser_status", nil).Data
	return holdings{
		heap: web.Metric("go_gc_heap_live_bytes") / (1 << 20), resident: megabytesOf(web.Process.Pid, "VmRSS"),
		goroutines: web.Metric("go_goroutines"), descriptors: web.Metric("process_open_fds"), tabs: web.Metric("webpuppet_tabs"),
		browser: status["memory_bytes"].(float64) / (1 << 20), processes: status["processes"].(float64),
	}
}
