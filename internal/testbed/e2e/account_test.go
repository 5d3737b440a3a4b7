package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

// reported returns the trial of a page that imitates a public bug report, with the events that the page lists.
func reported(t *testing.T, name string, run func(playback) func(*chatLane)) chatTrial {
	page := readFile(t, "testdata/cases/"+name+".html")
	var events []json.RawMessage
	if err := json.Unmarshal([]byte(regexp.MustCompile(`id="events">(.*?)</script>`).FindStringSubmatch(page)[1]), &events); err != nil {
		t.Fatal(err)
	}
	var s playback
	for _, e := range events {
		s = append(s, event(e))
	}
	if strings.HasSuffix(name, "-gpt") {
		name = "@chatgpt " + name
	}
	return chatTrial{name, page, run(append(s, lastEvent))}
}

// hasArtifacts is gives, with artifacts in whose addresses ORIGIN stands for the page's.
func hasArtifacts(s playback, answer string, want ...prompt.Artifact) func(*chatLane) {
	return func(l *chatLane) {
		reply := l.ask(s)
		wantAnswer(l, reply, answer)
		for i := range want {
			want[i].URL = strings.Replace(want[i].URL, "ORIGIN", l.address, 1)
			if wantContains(l, reply.Content, want[i].Title); i >= len(reply.Artifacts) || reply.Artifacts[i].Path == "" {
				wantContains(l, reply.Content, want[i].URL)
			}
		}
		if diff := cmp.Diff(want, reply.Artifacts, unsaved); diff != "" {
			l.Errorf("artifacts (-want +got):\n%s", diff)
		}
	}
}

func TestPagesThatBrokeOtherDrivers(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	runChatTrials(t, []chatTrial{
		reported(t, "continue-button-gpt", func(s playback) func(*chatLane) {
			return stopsShort(s, "Step one is to drain the tank. Step two is to loosen the", "Continue generating")
		}),
		reported(t, "two-answers-gpt", func(s playback) func(*chatLane) {
			return gives(s, "Which reply do you like better?\n\n## Candidate 1 of 2\n\nTake the night train, because it saves a hotel.\n\n"+
				"## Candidate 2 of 2\n\nFly in the morning, because it is far quicker.")
		}),
		reported(t, "math-mathml-only", func(s playback) func(*chatLane) {
			return gives(s, `The ratio is $\frac{a+1}{b} = 10^{3}$ in every case.`)
		}),
		reported(t, "image-after-text", func(s playback) func(*chatLane) {
			return hasArtifacts(s, textOfEvents(s), prompt.Artifact{Kind: "picture", Title: "A red kite over a field", URL: "ORIGIN/picture.svg"})
		}),
		reported(t, "diagram", func(s playback) func(*chatLane) {
			return hasArtifacts(s, "The order is:\n\nThat is all.", prompt.Artifact{Kind: "drawing", Title: "drawing", Text: "Wash\nRinse"})
		}),
		reported(t, "approval-card-gpt", func(s playback) func(*chatLane) { return waitsForHuman(s, "read your calendar?", 1) }),
		reported(t, "model-reset-gpt", func(s playback) func(*chatLane) {
			return func(l *chatLane) {
				reply := l.ask(s, args{"model": "Heron 5 Pro"})
				wantAnswer(l, reply, textOfEvents(s))
				if sent := l.wantSent(l, 1); sent[0]["model"] != "Heron 5 Pro" || reply.Model != "Heron 5 Pro" {
					l.Errorf("sent %v, and the result names %q", sent, reply.Model)
				}
			}
		}),
		reported(t, "news-dialog", func(s playback) func(*chatLane) { return waitsForHuman(s, "New: folders", 0) }),
	})
}

func textOfEvents(s playback) (text string) {
	for _, step := range s {
		var e struct{ Text string }
		_ = json.Unmarshal([]byte(step.(event)), &e)
		text += e.Text
	}
	return text
}

// then is the playback of an answer whose row gets more markup after its text.
func then(text, html string) playback { return append(pieces(text), markup(html), lastEvent) }

// endsAs is a page that draws its finished answer as the HTML. The wire says nothing of it.
func endsAs(html string) string {
	return chatPage(fmt.Sprintf("wire: 'binary', end(body) { body.innerHTML = %q; }", html))
}

func TestAllThatAppearedIsAccountedFor(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	plain := chatPage(``)
	addsRow := func(html string) string {
		return chatPage(fmt.Sprintf("end(body, row, { list }) { list.insertAdjacentHTML('beforeend', %q); }", html))
	}
	const card = `<div><div>Let the assistant open your drive?</div><button onclick="pressed(1)">%s</button><button onclick="pressed(2)">%s</button></div>`
	runChatTrials(t, []chatTrial{
		{"a short second message", addsRow(`<div class="b"><div class="c">42</div></div>`), gives(says(firstPart), firstPart+"\n\n42")},
		{"a message in other markup", addsRow(`<section>The tide turns at noon.</section>`), gives(says(firstPart), firstPart+"\n\nThe tide turns at noon.")},
		{"@deepseek a message that the manifest's selectors miss", chatPage(`rows: ['a', 'ds-message'], draw(body, text) { body.className = 'ds-markdown'; body.innerHTML = '<p>' + text; },
			end(body, row) { row.insertAdjacentHTML('beforeend', '<div class="next"><p>The tide turns at noon.</p></div><button aria-label="Copy">c</button>'); }`),
			gives(says(firstPart), firstPart+"\n\nThe tide turns at noon.")},
		{"thinking, a tool's call and a bar are counted", chatPage(`end(body, row) {
			row.insertAdjacentHTML('afterbegin', '<details><summary>Thought for 3 seconds</summary>Hmm.</details><div class="tool-call">weather(Oban)</div>');
			row.insertAdjacentHTML('beforeend', '<div><button>Copy</button><time>10:42</time></div>'); }`), func(l *chatLane) {
			reply := l.ask(says(firstPart))
			wantAnswer(l, reply, firstPart)
			if diff := cmp.Diff(map[string]int{"thinking": 1, "tool_call": 1, "interface": 1}, reply.LeftOut); diff != "" {
				l.Errorf("left out (-want +got):\n%s", diff)
			}
		}},
		{"a note that is set off as a live region", plain, gives(then(firstPart, `<div role="status" class="callout"><p>Tides vary by port.</p></div>`), firstPart+"\n\nTides vary by port.")},
		{"a rating is no choice", plain, gives(then("Anything else?", `<div><button role="radio" aria-label="Thumbs up">thumb_up</button><button role="radio" aria-label="Thumbs down">thumb_down</button></div>`), "Anything else?")},
		{"only a picture", plain, hasArtifacts(then("", `<img alt="A kite" src="/picture.svg"><button>Edit</button>`), "", prompt.Artifact{Kind: "picture", Title: "A kite", URL: "ORIGIN/picture.svg"})},
		{"an avatar is no picture", plain, hasArtifacts(then(firstPart, `<img class="avatar" src="/picture.svg" width="90">`), firstPart)},
		{"a file's card", plain, hasArtifacts(then(firstPart, `<div class="file-card"><a href="/files/7" download="tides.csv">tides.csv</a> <span>12 KB</span></div>`), firstPart,
			prompt.Artifact{Kind: "file", Title: "tides.csv", URL: "ORIGIN/files/7"})},
		{"a link to a file in the site's sandbox", endsAs(`<p>Get <a href="sandbox:/mnt/data/tides.xlsx">the table</a>.</p>`),
			hasArtifacts(says("x"), "Get the table.", prompt.Artifact{Kind: "file", Title: "tides.xlsx", URL: "sandbox:/mnt/data/tides.xlsx"})},
		{"a canvas and a frame", plain, hasArtifacts(then(firstPart, `<canvas aria-label="Heights"></canvas><iframe title="Map" src="/picture.svg"></iframe>`), firstPart,
			prompt.Artifact{Kind: "drawing", Title: "Heights"}, prompt.Artifact{Kind: "frame", Title: "Map", URL: "ORIGIN/picture.svg"})},
		{"two candidates, one above the other", endsAs(`<div class="k"><p>Take the train.</p><button>I prefer this one</button></div><div class="k"><p>Take the ferry.</p><button>I prefer this one</button></div>`),
			gives(says("x"), "## Candidate 1 of 2\n\nTake the train.\n\n## Candidate 2 of 2\n\nTake the ferry.")},
		{"a question with choices", plain, gives(then("Which port do you mean?", `<div><button onclick="pressed(1)">Bath</button><button onclick="pressed(2)">Oban</button></div>`),
			"Which port do you mean?\n\n- Bath\n- Oban")},
		{"suggestions are no choices", plain, gives(then("Shall I go on?", `<div class="suggestions"><button>Tell me more</button><button>And the sun?</button></div>`), "Shall I go on?")},
		{"a card while the site still works", plain, waitsForHuman(playback{firstPart, markup(fmt.Sprintf(card, "Reject", "Approve")), lingers{}}, "open your drive?", 1)},
		{"a card in German, in a row of its own", addsRow(fmt.Sprintf(card, "Ablehnen", "Zulassen")), waitsForHuman(says(firstPart), "open your drive?", 1)},
		{"the answer goes on once the card has gone", chatPage(`draw(body, text) { body.innerHTML = '<p>' + text.replace('\n\n', '<p>'); if (text.includes('\n')) body.nextSibling?.remove(); }`), leaveIsGiven(fmt.Sprintf(card, "Deny", "Allow"))},
		{"code with no pre, under a header", endsAs(`<p>Run:</p><div><div class="top"><span>python</span><button>Copy</button></div><div style="font-family: monospace; white-space: pre">if a &lt; b:` + "\n" + `    swap(*pair)</div></div>`),
			gives(says("x"), "Run:\n\n```python\nif a < b:\n    swap(*pair)\n```")},
		{"code with an element for each line", endsAs(`<p>Run:</p><div class="code-block" style="font-family: monospace"><div class="lang">sh</div><div><div style="white-space: pre">for f in *; do</div><div style="white-space: pre">  wc $f</div></div></div>`),
			gives(says("x"), "Run:\n\n```sh\nfor f in *; do\n  wc $f\n```")},
		{"code with line breaks and no-break spaces", endsAs(`<p>Run:</p><div style="font-family: Consolas, monospace">if a:<br>&nbsp;&nbsp;b()</div>`), gives(says("x"), "Run:\n\n```\nif a:\n  b()\n```")},
		{"a fraction that is built by hand", endsAs(`<p>It is <span style="display: inline-flex; flex-direction: column"><span style="border-bottom: 1px solid">a+1</span><span>b</span></span> of all.</p>`),
			gives(says("x"), `It is $\frac{a+1}{b}$ of all.`)},
		{"a power whose place cannot be told", endsAs(`<p>It is <span class="katex"><span class="katex-html"><span class="mord">10<span class="msupsub">3</span></span></span></span>.</p>`),
			gives(says("x"), `It is $\text{[a formula that could not be read]}$.`)},
		{"a card that is one paragraph", plain, waitsForHuman(then(firstPart, `<p>May I read your mail? <button>Allow</button> <button>Deny</button></p>`), "your mail?", 1)},
		{"layout words in the answer's class", chatPage(`rows: ['a', 'message right-0 chat-end item self-end message user-select-text']`), gives(says(bothParts), bothParts)},
	})
}

func leaveIsGiven(card string) func(*chatLane) {
	return func(l *chatLane) {
		given := make(chan struct{})
		reply := l.ask(slices.Concat(pieces(firstPart), playback{markup(card), given}, says("\n\n"+secondPart)))
		close(given)
		wantStatus(l, reply, work.NeedsHuman)
		wantAnswer(l, l.bed.Call("result", args{"run_id": reply.RunID}), bothParts)
		l.wantSent(l, 1)
	}
}

// unsaved compares artifacts as the page offered them. Their saving has tests of its own.
var unsaved = cmpopts.IgnoreTypes(artifact.File{})
