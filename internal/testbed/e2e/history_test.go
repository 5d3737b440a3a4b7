package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func wantTurns(t testing.TB, turns []prompt.Turn, want ...string) {
	t.Helper()
	var got []string
	for _, turn := range turns {
		got = append(got, turn.Speaker+": "+turn.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("turns (-want +got):\n%.2000s", diff)
	}
}

func TestAConversationIsContinuedFoundAndExported(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	command := commandsIn(t, bed.Home)
	run := func(code int, words ...string) string {
		t.Helper()
		out := command(code, siteFlags(web, words...)...)
		wantLacks(t, out, "webpuppet_")
		return out
	}
	for _, provider := range []string{"claude", "chatgpt", "gemini"} {
		web.Script(provider, sites.Script{Controls: sites.Working, AnswerTo: func(asked string) string { return "**" + provider + "** on " + asked[:5] }})
	}
	wantContains(t, run(1, "prompt", "claude", "Neaps", "--continue"), "nothing to continue")
	wantContains(t, run(1, "prompt", "claude", "Neaps", "--output", filepath.Join(bed.Home, "no", "a.md")), "nothing was sent")
	wantContains(t, run(1, "prompt", "claude", "Neaps", "--mode", "image"), "`webpuppet-mcp providers`")
	wantContains(t, run(1, "prompt", "cloud", "Neaps")+run(0, "providers"), "effort, search, research, image, temporary, project")

	notes := writeFile(t, filepath.Join(t.TempDir(), "notes.txt"), "High water")
	compared := run(1, "compare", "claude,chatgpt, grok", "Neaps", "--file", notes, "--model", "claude=Deep", "--effort", "high")
	wantContains(t, compared, "## claude\n\n**claude** on Neaps", "## chatgpt\n\n**chatgpt** on Neaps", "## grok (failed)", "chatgpt: complete", "effort cannot be set on Grok")
	if got := web.Received("claude")[0]; fmt.Sprint(got.Model, got.Settings, got.Files, web.Received("chatgpt")[0].Settings) != "DeepHigh[{notes.txt High water}]High" {
		t.Errorf("claude got %+v", got)
	}
	bed.Fails("invalid_argument", "compare", args{"providers": []string{"claude"}, "message": "Neaps", "models": args{"gemini": "Deep"}})
	run(0, "prompt", "claude", "Swell, too", "--continue")
	want := []string{"user: Neaps", "assistant: **claude** on Neaps", "user: Swell, too", "assistant: **claude** on Swell"}

	found := bed.Must("history", args{"query": "SWELL claude"}).Data["runs"].([]any)
	if all := bed.Must("history", args{"provider": "openai"}).Data["runs"].([]any); len(found) != 1 || len(all) != 1 {
		t.Fatalf("found %v and %v", found, all)
	}
	id, address := found[0].(args)["run_id"].(string), found[0].(args)["conversation_url"].(string)
	wantTurns(t, bed.Must("history", args{"run_id": id}).Turns, want...)
	wantTurns(t, bed.Must("history", args{"conversation_url": address}).Turns, want...)
	for _, name := range []string{"last", id[:7], id[2:8], address} {
		var exported prompt.Result
		_ = json.Unmarshal([]byte(wantExit(t, testbed.Run(t, testbed.Command(t, bed.Home, siteFlags(web, "runs", "export", "--json", name)...), ""), 0).Stdout), &exported)
		wantTurns(t, exported.Turns, want...)
	}
	wantContains(t, run(0, "runs", "export", "last"), "## User\n\nNeaps\n\n- File sent: ", "## Assistant\n\n**claude** on Swell")
	yesterday := time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	for filter, count := range map[string]int{"--provider claude": 2, "--since " + yesterday: 3, "--since 1h --provider openai": 1, "--until 1d": 0, "--until 2020-01-31": 0} {
		if got := run(0, append([]string{"runs", "list"}, strings.Fields(filter)...)...); strings.Count(got, "complete") != count {
			t.Errorf("%s lists:\n%s", filter, got)
		}
	}
}

func TestAClientOverHTTPFindsOnlyItsOwnRuns(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web := sites.Start(t)
	server := testbed.StartHTTP(t, siteFlags(web)...)
	first, second := server.Client("first", "2025-06-18", nil), server.Client("second", "2025-06-18", nil)
	id := first.Must("prompt", args{"provider": "claude", "message": "Neaps"}).RunID
	wantContains(t, first.Must("history", nil).Content, id)
	wantLacks(t, second.Must("history", nil).Content, id, "Neaps")
	second.Fails("not_found", "history", args{"run_id": id})
}

// This list keeps only what is in view, reuses its rows, has no keys, and fetches earlier turns at its top.
const virtualList = `<div id=list style="height:400px;overflow:auto"><div id=all style="position:relative"></div></div><textarea></textarea><script>
	const turns = Array.from({length: 120}, (_, i) => ({user: i % 2 == 0, text: i % 2 ? 'Answer ' + (i >> 3) : 'Go on', height: i == 51 ? 1500 : 40 + i % 5 * 30}));
	let from = 80;
	const topOf = (i) => turns.slice(from, i).reduce((sum, turn) => sum + turn.height, 0);
	function draw() {
		all.style.height = topOf(120) + 'px';
		const shown = [...turns.keys()].filter((i) => i >= from && topOf(i + 1) > list.scrollTop && topOf(i) < list.scrollTop + 400);
		while (all.children.length > shown.length) all.lastChild.remove();
		shown.forEach((i, row) => Object.assign(all.children[row] ?? all.appendChild(document.createElement('div')),
			{className: turns[i].user ? 'mine' : 'theirs', innerHTML: '<p>' + turns[i].text, style: 'position:absolute;height:' + turns[i].height + 'px;top:' + topOf(i) + 'px'}));
	}
	let loading = false;
	list.onscroll = async () => {
		draw();
		if (list.scrollTop > 0 || !from || loading) return;
		loading = true;
		await fetch('/');
		from -= 40;
		draw();
		list.scrollTop = topOf(from + 40);
		loading = false;
	};
	draw();
	list.scrollTop = 1e6;
</script>`

func TestALongVirtualListIsReadWhole(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin, home := servePages(t, map[string]string{"/c/1": virtualList}), t.TempDir()
	writeFile(t, filepath.Join(home, "providers", "long.yaml"), "url: "+origin+"/\nselectors: {user_turn: [.mine], turn: [.theirs]}")
	var want []string
	for i := 1; i < 120; i += 2 {
		want = append(want, "user: Go on", fmt.Sprint("assistant: Answer ", i>>3))
	}
	reply := testbed.StartIn(t, home).Must("history", args{"conversation_url": origin + "/c/1"})
	wantStatus(t, reply, work.Complete)
	wantTurns(t, reply.Turns, want...)
}
