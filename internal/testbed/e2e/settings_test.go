package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

const (
	project = "https://chatgpt.com/g/g-p-1a2b/project"
	report  = `<h1>Tides</h1><p>Springs follow the full moon.</p><p>See <a href="https://example.com/tables">Tide tables</a>.</p>`
)

// settingCases has each setting that the published facts establish: what the site then acts on, what the result
// confirms, and the ways in which the site can withhold it.
var settingCases = map[string][]struct {
	asked           args
	sent, confirmed string
	faults          string
}{
	"chatgpt": {
		{args{"effort": "extra-high", "model": "Deep"}, "Extra High", "effort Extra High", "resets late locked missing limit"},
		{args{"effort": "Instant"}, "Instant", "effort Instant", ""},
		{args{"mode": "search", "effort": "high"}, "High search", "effort High, mode search", "once"},
		{args{"mode": "search"}, "Medium search", "mode search", "resets late locked missing"},
		{args{"mode": "research"}, "Medium research", "mode research", "resets locked missing"},
		{args{"mode": "image"}, "Medium image", "mode image", "resets locked missing"},
		{args{"temporary": true}, "Medium temporary", "a temporary chat", "resets missing"},
		{args{"project_url": project}, "Medium project", "project " + project, "resets missing"},
	},
	"claude": {
		{args{"effort": "max", "model": "Deep"}, "Max", "effort Max", "once resets late locked missing"},
	},
	"gemini": {
		{args{"effort": "extended", "model": "Deep"}, "Extended", "effort Extended", "once resets locked missing"},
		{args{"mode": "research"}, "Standard research", "mode research", "resets locked missing"},
		{args{"mode": "image"}, "Standard image", "mode image", "once resets late locked missing"},
		{args{"temporary": true}, "Standard temporary", "a temporary chat", "resets locked missing"},
	},
	"deepseek":   {{args{"effort": "on", "mode": "search"}, "on search", "effort on, mode search", "resets"}},
	"perplexity": {{args{"mode": "research"}, "research", "mode research", "locked"}},
}

func TestAPromptIsSentOnlyWithProofOfItsSettings(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	for provider, cases := range settingCases {
		for _, c := range cases {
			t.Run(fmt.Sprint(provider, c.asked), func(t *testing.T) {
				t.Parallel()
				web, bed := startSites(t)
				for _, controls := range append([]string{"working"}, strings.Fields(c.faults)...) {
					web.Forget(provider)
					web.Script(provider, sites.Script{Controls: sites.Controls(controls), Answer: "Done.", Report: report})
					message := "Tell me of tides, " + controls + ".\n\n  And of the moon."
					reply := bed.Call("prompt", withArgs(c.asked, args{"provider": provider, "message": message}))
					if controls != "working" && controls != "once" {
						wantStatus(t, reply, work.Failed)
						wantContains(t, reply.Content, "nothing was sent", map[string]string{"locked": "until Monday", "limit": "until Monday"}[controls])
						if presses := web.Presses(provider); presses != (sites.Presses{}) {
							t.Errorf("%s: pressed %+v", controls, presses)
						}
						continue
					}
					wantStatus(t, reply, work.Complete)
					wantSent(t, web, provider, message)
					if got := web.Received(provider)[0]; got.Settings != c.sent || reply.Confirmed() != c.confirmed || c.asked["model"] != nil && got.Model != c.asked["model"] || len(reply.Drift) > 0 {
						t.Errorf("%s: sent with %q to %s, and the result is:\n%s", controls, got.Settings, got.Model, reply.Content)
					}
				}
			})
		}
	}
}

func TestWhatIsNotEstablishedIsRefusedByName(t *testing.T) {
	t.Parallel()
	web, bed := startSites(t)
	for says, asked := range map[string]args{
		"research cannot be set on Claude":  {"provider": "claude", "mode": "research"},
		"temporary cannot be set on Claude": {"provider": "claude", "temporary": true},
		"search cannot be set on Gemini":    {"provider": "gemini", "mode": "search"},
		"effort cannot be set on Grok":      {"provider": "grok", "effort": "high"},
		"project cannot be set on Gemini":   {"provider": "gemini", "project_url": "https://gemini.google.com/gem/1"},
		"none of search, research, image":   {"provider": "chatgpt", "mode": "video"},
		"not the address of a project":      {"provider": "chatgpt", "project_url": "https://chatgpt.com/gpts"},
		"only a new chat can be temporary":  {"provider": "chatgpt", "temporary": true, "conversation_url": web.Seed("chatgpt")},
	} {
		wantContains(t, bed.Fails("invalid_argument", "prompt", withArgs(asked, args{"message": "Hello"})).Content, says)
	}
	bed.WantBrowserUntouched()
}

func TestAnAccountsLevelsAreReadAndLeftAsTheyWere(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	for _, c := range []struct {
		provider string
		controls sites.Controls
		want     string
	}{
		{"chatgpt", sites.Working, "Models: Swift (chosen); Deep; Deep Mini\nEfforts: Instant; Medium (chosen); High; Extra High; Pro\nModes: search; research; image"},
		{"chatgpt", sites.Locked, "Efforts: Instant; Medium (chosen); further levels (locked: You have used this plan up until Monday.)\nModes: search (locked: You"},
		{"claude", sites.Working, "Models: Swift (chosen); Deep; Deep Mini\nEfforts: Low; Medium (chosen); High; Extra; Max\nModes: none"},
		{"gemini", sites.Working, "Models: Swift (chosen); Deep; Deep Mini\nEfforts: Standard (chosen); Extended\nModes: research; image"},
	} {
		web.Script(c.provider, sites.Script{Controls: c.controls})
		wantContains(t, bed.Must("provider_capabilities", args{"provider": c.provider, "live": true}).Content, c.want)
		wantSent(t, web, c.provider)
	}
	web.Script("chatgpt", sites.Script{Controls: sites.Working})
	wantContains(t, bed.Fails("invalid_argument", "prompt", args{"provider": "chatgpt", "message": "Hello", "effort": "utmost"}).Content, "Instant; Medium; High; Extra High; Pro")
	web.Script("chatgpt", sites.Script{Controls: sites.Free})
	long := strings.Repeat("A line about tides.\n", 200) + "The end."
	bed.Must("prompt", args{"provider": "chatgpt", "message": long, "effort": "think", "mode": "search"})
	if wantSent(t, web, "chatgpt", long); web.Received("chatgpt")[0].Settings != "on search" {
		t.Errorf("sent with %q", web.Received("chatgpt")[0].Settings)
	}
	wantContains(t, commandsIn(t, bed.Home)(0, siteFlags(web, "providers", "claude", "--live")...), "Extra; Max")
}

func TestAResearchRunEndsOnlyWithItsReport(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	for provider, text := range map[string]string{
		"chatgpt": "# Tides\n\nSprings follow the full moon.\n\nSee [Tide tables](https://example.com/tables).",
		"gemini":  "# Tides\n\nSprings follow the full moon.[1]",
	} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			web, bed := startSites(t)
			script := sites.Script{Controls: sites.Working, Answer: "I have begun the research.", Report: report, ResearchHeld: true}
			web.Script(provider, script)
			run := args{"run_id": bed.Call("prompt", args{"provider": provider, "message": "Research tides", "mode": "research", "wait_seconds": 0}).RunID}
			testbed.Until(t, "the research", func() bool {
				reply := bed.Call("result", withArgs(run, args{"wait_seconds": 0}))
				wantStatus(t, reply, work.Running)
				return strings.Contains(reply.Progress, "characters so far; waiting for the research to end")
			})
			script.ResearchHeld = false
			web.Script(provider, script)
			reply := bed.Call("result", run)
			wantAnswer(t, reply, text)
			if fmt.Sprint(reply.Citations) != "[{Tide tables https://example.com/tables}]" || web.Presses(provider).Start != map[string]int{"gemini": 1}[provider] {
				t.Errorf("sources %v after %+v", reply.Citations, web.Presses(provider))
			}
			wantAnswer(t, bed.Call("result", args{"conversation_url": reply.Conversation}), text)

			web.Script(provider, sites.Script{Controls: sites.Working, Answer: "Which coast do you mean?"})
			question := bed.Call("prompt", args{"provider": provider, "message": "Research coasts", "mode": "research"})
			wantStatus(t, question, work.Unconfirmed)
			wantContains(t, question.Content, "Which coast", "the research to begin")
		})
	}
}

func TestATemporaryChatIsNotKept(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	long := strings.Repeat("Neaps are weak tides, said the almanac. ", 1500) + "The end."
	web.Script("chatgpt", sites.Script{Controls: sites.Working, Answer: long, ChunkSize: 20_000})
	in := args{"provider": "chatgpt", "session_id": bed.OpenSession(nil)}
	for _, asked := range []args{{"message": "Ask the harbourmaster", "temporary": true}, {"message": "Ask the harbourmaster again"}} {
		reply := bed.Must("prompt", withArgs(in, asked))
		text := reply.Text
		for reply.NextCursor != "" {
			reply = bed.Must("result", args{"run_id": reply.RunID, "cursor": reply.NextCursor})
			text += reply.Text
		}
		if text != long || reply.Conversation != "" || !reply.Temporary {
			t.Errorf("got %d of %d bytes, and:\n%.300s", len(text), len(long), reply.Content)
		}
		testbed.Until(t, "the run to go", func() bool { return bed.Call("result", args{"run_id": reply.RunID}).Code() == "not_found" })
	}
	wantContains(t, commandsIn(t, bed.Home)(0, "runs", "list"), "No runs")
	for _, suffix := range []string{"", "-wal"} {
		wantLacks(t, readFile(t, filepath.Join(bed.Home, "webpuppet.db"+suffix)), "harbourmaster", "almanac")
	}
}
