package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func BenchmarkGrowthOfAPage(b *testing.B) {
	grow(b, 5000, func(g growth, rows int) {
		origin := servePages(b, map[string]string{"/": tableOf(rows), "/small": tableOf(1)})
		bed := startPageTools(b)
		defer bed.Stop()
		bed.Must("navigate", args{"url": origin + "/small"})
		step := func(name, tool string, given args, says string) {
			g.want(name, linear, costOf(b, bed.Host(), func() {
				if reply := bed.Must(tool, given); !strings.Contains(reply.Content, says) || len(reply.Content) > 80_000 {
					b.Errorf("%s: want one page with %q, got %d bytes:\n%.500s", name, says, len(reply.Content), reply.Content)
				}
			}))
		}
		last := rows - 1
		step("navigate", "navigate", args{"url": origin}, origin)
		step("snapshot", "snapshot", nil, "cursor")
		// One search is too short to measure: it may or may not pay for collecting the garbage of the page's load.
		g.want("five searches", linear, costOf(b, bed.Host(), func() {
			for row := last; row > last-5; row-- {
				wantContains(b, bed.Must("snapshot", args{"find": fmt.Sprint("Owner ", row)}).Content, fmt.Sprintf(`link "Owner %d"`, row))
			}
		}))
		step("extract", "extract", nil, "cursor")
		for _, tool := range []string{"snapshot", "extract"} {
			g.want(tool+" all", linear, costOf(b, bed.Host(), func() {
				reply, cursor := bed.Must(tool, nil), regexp.MustCompile("with cursor `(.*)`")
				for next := cursor.FindStringSubmatch(reply.Content); next != nil; next = cursor.FindStringSubmatch(reply.Content) {
					reply = bed.Must(tool, args{"cursor": next[1]})
				}
				wantContains(b, reply.Content, fmt.Sprint("Owner ", last))
			}))
		}
		step("click", "click", args{"target": fmt.Sprintf(`getByRole("link", {name: "Owner %d"})`, last)}, fmt.Sprint("#", last))
	})
}

// linesOf returns a text of at most that many bytes, in numbered pieces.
func linesOf(size int, format, separator string) string {
	pieces := make([]string, size/len(fmt.Sprintf(format, 0)+separator))
	for i := range pieces {
		pieces[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(pieces, separator)
}

func answerOf(size int) string {
	return linesOf(size, "Part %06d: tides follow the **moon**, as [this guide](https://example.com/tides) shows, and the harbour "+
		"keeps a table of them for each day of the year, with `height` in metres above the datum.", "\n\n")
}

// wholeAnswer waits for a run to end, and joins the pages of its answer.
func wholeAnswer(b *testing.B, bed *testbed.Bed, reply testbed.Reply) string {
	b.Helper()
	for waits := 0; reply.Status == work.Running && waits < 3; waits++ {
		reply = bed.Must("result", args{"run_id": reply.RunID})
	}
	var text strings.Builder
	for ; ; reply = bed.Must("result", args{"run_id": reply.RunID, "cursor": reply.NextCursor}) {
		wantStatus(b, reply, work.Complete)
		if len(reply.Content) > 80_000 {
			b.Errorf("a result has %d characters", len(reply.Content))
		}
		if text.WriteString(reply.Text); reply.NextCursor == "" {
			return text.String()
		}
	}
}

// chat is a session whose conversation has begun, so that the browser's start is not measured.
type chat struct {
	*testbed.Bed
	b                 *testing.B
	web               *sites.Server
	provider, session string
}

func startChat(b *testing.B, provider string) chat {
	web, bed := startSites(b)
	c := chat{bed, b, web, provider, bed.OpenSession(nil)}
	c.exchange(question, "Hello.", nil)
	return c
}

// exchange measures one prompt, and checks that both it and its answer arrived whole.
func (c chat) exchange(message, answer string, more args) cost {
	c.b.Helper()
	// The test page draws everything again for each chunk, so their number must not grow.
	c.web.Script(c.provider, sites.Script{Answer: answer, ChunkSize: max(40, len(answer)/5)})
	c.web.Forget(c.provider)
	var got string
	spent := costOf(c.b, c.Host(), func() {
		got = wholeAnswer(c.b, c.Bed, c.Must("prompt", withArgs(args{"provider": c.provider, "message": message, "session_id": c.session}, more)))
	})
	if sent := c.web.Received(c.provider); got != answer || len(sent) != 1 || sent[0].Text != message {
		c.b.Errorf("the prompt or its answer was changed: %d sends, and %d of %d bytes", len(sent), len(got), len(answer))
	}
	return spent
}

// The providers stand for the kinds of editor.
func BenchmarkGrowthOfAPrompt(b *testing.B) {
	for _, provider := range []string{"claude", "gemini", "perplexity", "copilot"} {
		b.Run(provider, func(b *testing.B) {
			grow(b, 200_000, func(g growth, size int) {
				c := startChat(b, provider)
				defer c.Stop()
				g.want("prompt", linear, c.exchange(linesOf(size, "Line %06d of a long listing, padded to length.", "\n"), "Got it.", nil))
			})
		})
	}
}

func BenchmarkGrowthOfAnAnswer(b *testing.B) {
	grow(b, 200_000, func(g growth, size int) {
		c := startChat(b, "claude")
		defer c.Stop()
		g.want("answer", linear, c.exchange("Tell me all.", answerOf(size), nil))
	})
}

func BenchmarkGrowthOfAConversation(b *testing.B) {
	grow(b, 50, func(g growth, length int) {
		c := startChat(b, "chatgpt")
		defer c.Stop()
		turns := make([]sites.Turn, length)
		for i := range turns {
			turns[i] = sites.Turn{Prompt: fmt.Sprintf("What of tide %d?", i), Answer: fmt.Sprintf("%s\n\nSo much for tide %d.", sites.RichAnswer, i)}
		}
		address := c.web.Seed(c.provider, turns...)
		g.want("read the last turn", linear, costOf(b, c.Host(), func() {
			wantAnswer(b, c.Must("result", args{"conversation_url": address}), turns[length-1].Answer)
		}))
		g.want("open and add a turn", linear, c.exchange("And the next?", "It is higher.", args{"conversation_url": address}))
		g.want("add another", linear, c.exchange("And after that?", "It is lower.", nil))
	})
}
