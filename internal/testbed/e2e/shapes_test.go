package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// rawAnswer has what a Markdown converter would escape, join or collapse.
const rawAnswer = "# Not  a heading\n\n\n  * two_spaces_ thinking <b>kept</b> & [a link](https://example.com/a)\n" +
	"```html\n<script src=\"a.js\"></script>\n\tif a < b {\n```\n\n| a | b |\n|---|---|\nEnd of answer %d."

// Each page's first comment says what is odd about it.
func TestTwoTurnsWithEachShapeOfPage(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	pages, _ := filepath.Glob("testdata/shapes/*.html")
	if len(pages) == 0 {
		t.Fatal("there are no pages")
	}
	chats := map[string]*plainChat{}
	for _, page := range pages {
		chats[strings.TrimSuffix(filepath.Base(page), ".html")] = servePlainChat(t, page)
	}
	wantTwoTurnsWithEach(t, chats)
}

func wantTwoTurnsWithEach(t *testing.T, chats map[string]*plainChat) {
	flags := []string{"--max-sessions", fmt.Sprint(len(chats) + 1)}
	for name, chat := range chats {
		flags = append(flags, "--provider", name+"="+chat.address)
	}
	server := testbed.Start(t, flags...)
	server.OpenSession(nil) // closing the last one would end the browser
	for name, chat := range chats {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := server.For(t)
			session := bed.OpenSession(nil)
			defer bed.Call("session_close", args{"session_id": session})
			for turn := 1; turn <= 2; turn++ {
				reply := bed.Call("prompt", args{"provider": name, "message": trickyPrompt, "session_id": session})
				wantAnswer(t, reply, fmt.Sprintf(chat.answer, turn))
				if diff := cmp.Diff(slices.Repeat([]string{trickyPrompt}, turn), chat.received()); diff != "" {
					t.Fatalf("prompts received (-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestLastAnswerOfAPageWithNoTellingNames(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	const (
		composer = `<div><textarea style="width: 100%"></textarea><button>Send</button></div>`
		answer   = "<p>The last answer:</p><pre><code>ls -l</code></pre>"
		bubble   = `<div style="margin-left: 50%; padding: 8px; background: #eee">Well?</div>`
		rating   = `<div><button aria-label="Good response">+</button></div>`
	)
	pages := map[string]string{
		"/labels":   "<div><h5>You said:</h5>Hi</div><div><h5>Marvin said:</h5>Earlier</div><div><h5>You said:</h5>Well?</div><div><h5>Marvin said:</h5><div>" + answer + "</div></div>",
		"/bubbles":  "<div>" + bubble + "<div>Earlier</div>" + bubble + "<div>" + answer + "</div></div>" + composer,
		"/rating":   "<div><div>Hi</div><div><p>Earlier</p>" + rating + "</div><div>Well?</div><div>" + answer + rating + "</div></div>",
		"/reversed": `<div style="display: flex; flex-direction: column-reverse"><div>` + answer + `</div><div class="user">Well?</div><div>Earlier</div><div class="user">Hi</div></div>`,
		"/none":     "<div><div>Hi</div><div><p>Earlier</p>" + rating + "</div><div>Well?</div></div>",
	}
	origin := servePages(t, pages)
	server := testbed.Start(t, "--provider", "site="+origin)
	for path := range pages {
		t.Run(path[1:], func(t *testing.T) {
			t.Parallel()
			if read := (args{"conversation_url": origin + path}); path == "/none" {
				wantLacks(t, server.For(t).Fails("not_found", "result", read).Content, "Earlier")
			} else {
				wantAnswer(t, server.For(t).Call("result", read), "The last answer:\n\n```\nls -l\n```")
			}
		})
	}
}

// plainChat is the backend of one chat page. It streams plain text.
type plainChat struct {
	address string
	answer  string // in which %d stands for the turn's number

	mu      sync.Mutex
	prompts []string
}

func servePlainChat(t testing.TB, page string) *plainChat {
	chat := &plainChat{answer: kitAnswer}
	if strings.Contains(page, "raw-") {
		chat.answer = rawAnswer
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(filepath.Dir(page))))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, page) })
	mux.HandleFunc("POST /api/chat", chat.stream)
	chat.address = serve(t, mux.ServeHTTP) + "/"
	return chat
}

func (c *plainChat) stream(w http.ResponseWriter, r *http.Request) {
	var body struct{ Prompt string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	c.mu.Lock()
	c.prompts = append(c.prompts, body.Prompt)
	answer := strings.ReplaceAll(c.answer, "%d", fmt.Sprint(len(c.prompts)))
	c.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	for chunk := range slices.Chunk([]byte(answer), 40) {
		_, _ = w.Write(chunk)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(30 * time.Millisecond) // the model's pace
	}
}

func (c *plainChat) received() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.prompts)
}
