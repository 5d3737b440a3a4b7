package e2e

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

// bare before a provider's id names its page at an origin for which there is no manifest.
const bare = "bare-"

// A lane is one test page, which one subtest at a time has to itself. All lanes share a browser.
type lane struct {
	*testing.T
	bed      *testbed.Bed
	web      *sites.Server
	provider string // as the server knows it
	site     string // as web knows it
	session  string
}

// A trial is a subtest to run in each of some lanes.
type trial struct {
	name string
	on   string // the providers, with spaces between
	run  func(*lane)
}

// runTrials runs the lanes side by side, and in each its trials in order. They mostly wait for a
// page's silences, so they are not held to the number of parallel tests.
func runTrials(t *testing.T, width int, trials []trial, flags ...string) {
	named, unnamed := sites.Start(t), sites.Start(t)
	queues := map[string][]trial{}
	for _, c := range trials {
		for _, provider := range strings.Fields(c.on) {
			queues[provider] = append(queues[provider], c)
		}
	}
	for provider := range queues {
		if site, ok := strings.CutPrefix(provider, bare); ok {
			flags = append(flags, "--provider", provider+"="+unnamed.PlainURL(site))
		}
	}
	bed := testbed.Start(t, siteFlags(named, append(flags, "--max-sessions", "32")...)...)
	bed.OpenSession(nil) // closing the last one would end the browser

	var lanes sync.WaitGroup
	slots := make(chan struct{}, width)
	for _, provider := range slices.Sorted(maps.Keys(queues)) {
		web := named
		site, isBare := strings.CutPrefix(provider, bare)
		if isBare {
			web = unnamed
		}
		lanes.Go(func() {
			for _, c := range queues[provider] {
				slots <- struct{}{}
				t.Run(c.name+"/"+provider, func(t *testing.T) {
					web.Forget(site)
					c.run(&lane{T: t, bed: bed.For(t), web: web, provider: provider, site: site})
				})
				<-slots
			}
		})
	}
	lanes.Wait()
}

// keepTab makes the lane's later prompts go into one conversation.
func (l *lane) keepTab() {
	l.session = l.bed.OpenSession(nil)
	l.Cleanup(func() { l.bed.Call("session_close", args{"session_id": l.session}) })
}

// seed stores a conversation of one exchange, and returns its address.
func (l *lane) seed(prompt, answer string) string {
	address := l.web.Seed(l.site, sites.Turn{Prompt: prompt, Answer: answer})
	if l.provider == l.site {
		return address
	}
	named, _ := url.Parse(address)
	plain, _ := url.Parse(l.web.PlainURL(l.site))
	named.Scheme, named.Host = plain.Scheme, plain.Host
	return named.String()
}

// ask returns the end of a prompt to a page that follows the script.
func (l *lane) ask(script sites.Script, message string, more ...args) testbed.Reply {
	l.Helper()
	l.web.Script(l.site, script)
	a := args{"provider": l.provider, "message": message}
	if l.session != "" {
		a["session_id"] = l.session
	}
	if l.site == "notebooklm" && (l.session == "" || len(l.web.Received(l.site)) == 0) {
		a["conversation_url"] = l.seed("What is in here?", "An old introduction.")
	}
	for _, extra := range more {
		maps.Copy(a, extra)
	}
	return l.finish(l.bed.Call("prompt", a))
}

// finish waits once more for a run that has outlasted its call.
func (l *lane) finish(reply testbed.Reply) testbed.Reply {
	l.Helper()
	if reply.Status == work.Running {
		return l.bed.Call("result", args{"run_id": reply.RunID, "wait_seconds": 50})
	}
	return reply
}

// wantSent checks that Send was pressed once for each prompt, and that nothing else was pressed.
func (l *lane) wantSent(prompts ...string) {
	l.Helper()
	if wantSent(l, l.web, l.site, prompts...); !l.Failed() {
		l.wantPresses(len(prompts))
	}
}

func (l *lane) wantPresses(sends int) {
	l.Helper()
	testbed.Until(l, "the page to report its presses", func() bool { return l.web.Presses(l.site).Send >= sends })
	if got := l.web.Presses(l.site); got != (sites.Presses{Send: sends, Attach: got.Attach}) {
		l.Errorf("want %d presses of Send and no others, got %+v", sends, got)
	}
}

// wantFailure checks a failed result: its code, its partial text, and what it says.
func (l *lane) wantFailure(reply testbed.Reply, code, partial string, says ...string) {
	l.Helper()
	wantStatus(l, reply, work.Failed)
	if reply.Code() != code || reply.Text != partial || reply.Partial != (partial != "") {
		l.Errorf("want %s with the partial text %q, got %s (partial %t):\n%s", code, partial, reply.Code(), reply.Partial, reply.Content)
	}
	wantContains(l, reply.Content, says...)
}

// wantUnconfirmed checks an answer with no proof of its end, and ends its watch.
func (l *lane) wantUnconfirmed(reply testbed.Reply, text, waitingFor string) {
	l.Helper()
	l.bed.Call("result", args{"run_id": reply.RunID, "cancel": true})
	if wantStatus(l, reply, work.Unconfirmed); reply.Text != text {
		l.Errorf("want the text %q:\n%s", text, reply.Content)
	}
	wantContains(l, reply.Content, waitingFor, "webpuppet_result")
}
