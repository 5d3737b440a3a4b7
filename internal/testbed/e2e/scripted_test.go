package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

// A playback is what a backend sends for one prompt. A string is a piece of text, a time.Duration a
// pause, and a channel a wait until it closes.
type playback []any

type (
	event  string // sent as it is
	markup string // which the page adds to the answer's row
	// breaks cuts the connection, and lingers keeps it open.
	breaks  struct{}
	lingers struct{}
)

const lastEvent = event("[DONE]")

// says streams a text in pieces, and ends well.
func says(text string) playback { return append(pieces(text), lastEvent) }

func pieces(text string) (s playback) {
	for piece := range slices.Chunk([]rune(text), 24) {
		s = append(s, string(piece))
	}
	return s
}

// scriptedChat is the backend of one chat page.
type scriptedChat struct {
	address string
	queued  chan playback // for a page that listens on a stream of its own

	mu      sync.Mutex
	page    string
	next    playback
	bodies  []map[string]any
	presses []string
}

// chatPage is testdata/scripted/chat.js with some options.
func chatPage(options string) string {
	return `<!doctype html><meta charset="utf-8"><body><script type="module">import { chat, signs } from '/chat.js'; chat({` + options + `})</script>`
}

func serveScripted(t testing.TB, page string) *scriptedChat {
	c := &scriptedChat{page: page, queued: make(chan playback, 1)}
	mux := http.NewServeMux()
	for _, file := range []string{"/chat.js", "/worker.js"} {
		mux.Handle("GET "+file, http.FileServer(http.Dir("testdata/scripted")))
	}
	mux.HandleFunc("GET /picture.svg", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/svg+xml")
		_, _ = io.WriteString(w, `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><rect width="300" height="200" fill="red"/></svg>`)
	})
	mux.HandleFunc("GET /pressed", func(_ http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.presses = append(c.presses, r.URL.RawQuery)
	})
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, c.page)
	})
	mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		if s := c.accept(body); strings.Contains(page, "'standing'") {
			c.queued <- s
		} else {
			s.play(r, eventStream(w))
		}
	})
	mux.HandleFunc("GET /listen", func(w http.ResponseWriter, r *http.Request) {
		for send := eventStream(w); ; {
			select {
			case s := <-c.queued:
				s.play(r, send)
			case <-r.Context().Done():
				return
			}
		}
	})
	mux.Handle("GET /socket", websocket.Handler(c.serveSocket))
	c.address = serve(t, mux.ServeHTTP)
	return c
}

func eventStream(w http.ResponseWriter) func(string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	return func(data string) {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
}

func (c *scriptedChat) serveSocket(ws *websocket.Conn) {
	for body := map[string]any{}; websocket.JSON.Receive(ws, &body) == nil; {
		c.accept(maps.Clone(body)).play(ws.Request(), func(data string) {
			if !ws.Request().URL.Query().Has("binary") {
				_ = websocket.Message.Send(ws, data)
				return
			}
			scrambled := []byte(data)
			for i := range scrambled {
				scrambled[i] ^= 0xff
			}
			_ = websocket.Message.Send(ws, scrambled)
		})
	}
}

func (s playback) play(r *http.Request, send func(string)) {
	encode := func(key, value string) string {
		encoded, _ := json.Marshal(map[string]string{key: value})
		return string(encoded)
	}
	for _, step := range s {
		switch step := step.(type) {
		case string:
			send(encode("text", step))
			time.Sleep(60 * time.Millisecond) // the model's pace
		case markup:
			send(encode("html", string(step)))
		case event:
			send(string(step))
		case time.Duration:
			time.Sleep(step)
		case chan struct{}:
			<-step
		case lingers:
			<-r.Context().Done()
		case breaks:
			panic(http.ErrAbortHandler)
		}
	}
}

func (c *scriptedChat) accept(body map[string]any) playback {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bodies = append(c.bodies, body)
	return c.next
}

func (c *scriptedChat) will(s playback) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.next = s
}

func (c *scriptedChat) show(page string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.page = page
}

// wantSent checks how many prompts came, and that the page told of no press.
func (c *scriptedChat) wantSent(t testing.TB, count int) []map[string]any {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.bodies) != count || len(c.presses) > 0 {
		t.Errorf("want %d prompts and no presses, got %v and %v", count, c.bodies, c.presses)
	}
	return slices.Clone(c.bodies)
}

// A chatTrial has a page and a provider to itself.
type chatTrial struct {
	name, page string
	run        func(*chatLane)
}

type chatLane struct {
	*testing.T
	*scriptedChat
	bed      *testbed.Bed
	provider string
}

// runChatTrials runs the trials side by side in one browser. A page that imitates ChatGPT gets that manifest.
func runChatTrials(t *testing.T, trials []chatTrial, flags ...string) {
	home, lanes := t.TempDir(), make([]chatLane, len(trials))
	for i, c := range trials {
		lanes[i] = chatLane{scriptedChat: serveScripted(t, c.page), provider: fmt.Sprint("page", i)}
		if site, ok := strings.CutPrefix(strings.Fields(c.name)[0], "@"); ok {
			copyManifest(t, home, site, lanes[i].provider)
		}
		flags = append(flags, "--provider", lanes[i].provider+"="+lanes[i].address+"/")
	}
	bed := testbed.StartIn(t, home, append(flags, "--max-sessions", "32")...)
	bed.OpenSession(nil) // closing the last one would end the browser
	var all sync.WaitGroup
	slots := make(chan struct{}, 6)
	for i, c := range trials {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(c.name, func(t *testing.T) {
				lanes[i].T, lanes[i].bed = t, bed.For(t)
				c.run(&lanes[i])
			})
		})
	}
	all.Wait()
}

// copyManifest gives a built-in manifest another id, so that several pages can have it at once.
func copyManifest(t testing.TB, home, site, id string) {
	manifest := readFile(t, filepath.Join(testbed.Root(), "providers", "manifests", site+".yaml"))
	manifest = regexp.MustCompile(`(?m)^(id|aliases): .*\n`).ReplaceAllString(manifest, "")
	writeFile(t, filepath.Join(home, "providers", id+".yaml"), manifest)
}

func (l *chatLane) ask(s playback, more ...args) testbed.Reply {
	l.Helper()
	l.will(s)
	a := args{"provider": l.provider, "message": question}
	for _, extra := range more {
		maps.Copy(a, extra)
	}
	return l.bed.Call("prompt", a)
}

// gives is a trial in which a playback must come back whole, as that text.
func gives(s playback, answer string) func(*chatLane) {
	return func(l *chatLane) {
		wantAnswer(l, l.ask(s), answer)
		l.wantSent(l, 1)
	}
}

// stopsShort is a trial in which a playback must come back as partial, for a reason that has these words.
func stopsShort(s playback, partial, reason string) func(*chatLane) {
	return func(l *chatLane) {
		wantPartial(l, l.ask(s), partial, reason)
		l.wantSent(l, 1)
	}
}

func wantPartial(t testing.TB, reply testbed.Reply, partial, reason string) {
	t.Helper()
	if wantStatus(t, reply, work.Failed); !reply.Partial || reply.Text != partial || reply.Code() != "provider_error" {
		t.Errorf("want the partial text %q:\n%s", partial, reply.Content)
	}
	wantContains(t, reply.Content, reason)
}

// waitsForHuman is a trial that must be handed over with these words of the page, and with so many prompts sent.
func waitsForHuman(s playback, words string, sent int) func(*chatLane) {
	return func(l *chatLane) {
		reply := l.ask(s)
		defer l.bed.Call("result", args{"run_id": reply.RunID, "cancel": true})
		wantStatus(l, reply, work.NeedsHuman)
		wantContains(l, reply.Intervention.PageText, words)
		l.wantSent(l, sent)
	}
}
