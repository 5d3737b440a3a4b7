package sites

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/websocket"
)

// visitor reaches every host at the server, and checks its certificate.
type visitor struct {
	*testing.T
	*Server
	client *http.Client
}

func visit(t *testing.T) visitor {
	t.Parallel()
	s := Start(t)
	roots := x509.NewCertPool()
	roots.AddCert(s.secure.Certificate())
	return visitor{t, s, &http.Client{Timeout: time.Minute, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, s.Addr())
		},
	}}}
}

// fetch posts body, or without one gets url, and returns where it landed and what came back.
func (v visitor) fetch(url, body string) (status int, landed, text string) {
	v.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		v.Fatal(err)
	}
	resp, err := v.client.Do(req)
	if err != nil {
		v.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		v.Fatal(err)
	}
	return resp.StatusCode, resp.Request.URL.String(), string(data)
}

// ask sends a prompt to Claude and returns the stream of its answer.
func (v visitor) ask(body string) *json.Decoder {
	v.Helper()
	resp, err := v.client.Post("https://claude.ai/completion", "", strings.NewReader(body))
	if err != nil {
		v.Fatal(err)
	}
	v.Cleanup(func() { resp.Body.Close() })
	return json.NewDecoder(resp.Body)
}

// textUntil joins an answer's text up to the first event of a type.
func textUntil(stream *json.Decoder, last string) (text string, err error) {
	for next := (event{}); next.Type != last; {
		if err := stream.Decode(&next); err != nil {
			return text, err
		}
		if next.Type == "text" {
			text += next.Text
		}
	}
	return text, nil
}

func (v visitor) wantText(stream *json.Decoder, last, want string) {
	v.Helper()
	if got, err := textUntil(stream, last); got != want || err != nil {
		v.Fatalf("up to %s: %q, %v; want %q", last, got, err, want)
	}
}

func TestEverySiteServesItsPageAndSkin(t *testing.T) {
	v := visit(t)
	for _, at := range allSites {
		script := "https://" + at.assetHost + "/web/skins/" + at.skin + ".js"
		if at.provider == "kaggle" {
			script = "https://" + at.assetHost + "/web/search.js"
		}
		for _, url := range []string{"https://" + at.host + at.start, script, v.Seed(at.provider)} {
			if status, _, _ := v.fetch(url, ""); status != http.StatusOK {
				t.Errorf("%s: status %d", url, status)
			}
		}
	}
	if status, _, _ := v.fetch("https://claude.ai/chat/unknown", ""); status != http.StatusNotFound {
		t.Errorf("an unknown conversation has status %d", status)
	}
	if _, landed, _ := v.fetch("https://notebooklm.google.com/", ""); landed != "https://notebook.google.com/" {
		t.Errorf("NotebookLM's old host led to %s", landed)
	}
}

func TestPromptIsRecordedAndStored(t *testing.T) {
	v := visit(t)
	id := strings.TrimPrefix(v.Seed("claude", Turn{"Before", "Earlier"}), "https://claude.ai/chat/")
	v.Script("claude", Script{UploadDelay: 1})
	v.fetch("https://claude.ai/_/upload?name=a.txt", "tide")
	v.wantText(v.ask(`{"Text":"a\n\n b","Model":"Deep","Files":[0],"Conversation":"`+id+`"}`), "done", RichAnswer)

	got := v.Received("claude")
	want := []Prompt{{Text: "a\n\n b", Model: "Deep", Files: []File{{"a.txt", "tide"}}, Conversation: id, Time: got[0].Time}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("received (-want +got):\n%s", diff)
	}
	if _, _, history := v.fetch("https://claude.ai/_/history?conversation="+id, ""); strings.Count(history, `"Prompt"`) != 2 {
		t.Errorf("the history lacks a turn: %s", history)
	}
}

func TestHeldPauseWaitsForRelease(t *testing.T) {
	v := visit(t)
	v.Script("claude", Script{Answer: "żółć and more", Pauses: []Pause{{At: 4, Held: true}}})
	stream := v.ask(`{}`)
	v.wantText(stream, "pause", "żółć")
	v.await(t.Context(), "claude", func(p *provider) bool { return p.exchanges[0].holds == 1 })
	if !v.Holding("claude") {
		t.Error("Holding is false during the pause")
	}
	v.Release("claude")
	v.wantText(stream, "done", " and more")
}

func TestSecondRequestCarriesTheRest(t *testing.T) {
	v := visit(t)
	v.Script("claude", Script{Answer: "Found", Preamble: "Looking", Work: Pause{For: 1}, SecondRequest: true})
	v.wantText(v.ask(`{}`), "more", "")
	v.wantText(v.ask(`{"Resume":0,"From":3}`), "done", "Found")
	if n := len(v.Received("claude")); n != 1 {
		t.Errorf("%d prompts were counted", n)
	}
}

func TestFailures(t *testing.T) {
	v := visit(t)
	v.Script("claude", Script{Answer: "abcdef", Error: "Overloaded", ErrorAt: 2})
	v.wantText(v.ask(`{}`), "error", "ab")

	v.Script("claude", Script{Answer: "abcdef", CutAt: 3})
	if text, err := textUntil(v.ask(`{}`), "done"); text != "abc" || err == nil {
		t.Errorf("a cut stream gave %q, %v", text, err)
	}

	v.Script("claude", Script{HTTPStatus: http.StatusTooManyRequests})
	if status, _, _ := v.fetch("https://claude.ai/completion", "{}"); status != http.StatusTooManyRequests {
		t.Errorf("status %d", status)
	}
}

func TestObstaclesStandUntilCleared(t *testing.T) {
	v := visit(t)
	const start = "https://gemini.google.com/app"
	v.Script("gemini", Script{CaptchaBefore: true, SignedOut: true})
	if status, _, page := v.fetch(start, ""); status != http.StatusForbidden || !strings.Contains(page, "challenge-form") {
		t.Errorf("no captcha: status %d", status)
	}
	v.fetch("https://gemini.google.com/_/obstacle?provider=gemini&kind=captcha", "click")
	if _, landed, _ := v.fetch(start, ""); !strings.HasPrefix(landed, googleSignIn) {
		t.Errorf("a guest landed at %s", landed)
	}
	v.fetch("https://accounts.google.com/_/obstacle?provider=gemini&kind=login", "click")
	if status, landed, _ := v.fetch(start, ""); status != http.StatusOK || landed != start {
		t.Errorf("after signing in: status %d at %s", status, landed)
	}
}

func TestPlainTwinAnswersOverASocket(t *testing.T) {
	v := visit(t)
	page := v.PlainURL("grok")
	ws, err := websocket.Dial(strings.Replace(page, "http", "ws", 1)+"_/socket", "", page)
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	stream := json.NewDecoder(ws)
	for range 2 {
		if err := websocket.JSON.Send(ws, ask{Text: "Hello"}); err != nil {
			t.Fatal(err)
		}
		v.wantText(stream, "done", RichAnswer)
	}
}
