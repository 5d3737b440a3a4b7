package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

var conversationPrefixes = map[string]string{
	"chatgpt": "https://chatgpt.com/c/", "claude": "https://claude.ai/chat/", "copilot": "https://copilot.microsoft.com/chats/",
	"deepseek": "https://chat.deepseek.com/a/chat/s/", "gemini": "https://gemini.google.com/app/", "grok": "https://grok.com/c/",
	"mistral": "https://chat.mistral.ai/chat/", "perplexity": "https://www.perplexity.ai/search/",
}

// savedPage is a row of the index of real pages, which are outside test data.
type savedPage struct{ file, address, starts, ends, text string }

func TestLastAnswerOfEachSavedPage(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	pages, flags := serveSavedPages(t)
	intact := testbed.Start(t, flags...)
	broken := testbed.StartIn(t, homeWithBrokenSelectors(t), flags...)
	for _, page := range pages {
		t.Run(page.file, func(t *testing.T) {
			t.Parallel()
			var byStructure testbed.Reply
			var reading sync.WaitGroup
			reading.Go(func() { byStructure = broken.For(t).Call("result", args{"conversation_url": page.address}) })
			reply := intact.For(t).Call("result", args{"conversation_url": page.address})
			reading.Wait()
			wantStatus(t, reply, work.Complete)
			text := bareWords(reply.Text)
			if !strings.HasPrefix(text, bareWords(page.starts)) || !strings.HasSuffix(text, bareWords(page.ends)) {
				t.Errorf("want an answer from %q to %q, got:\n%s", page.starts, page.ends, reply.Text)
			}
			for _, block := range fencedCode.FindAllStringSubmatch(reply.Text, -1) {
				if !strings.Contains(page.text, block[1]) {
					t.Errorf("the page does not have this code, to the last space:\n%s", block[1])
				}
			}

			wantAnswer(t, byStructure, reply.Text)
			wantDrift(t, byStructure, "turn", "body")
			if diff := cmp.Diff(reply.Artifacts, byStructure.Artifacts, unsaved); diff != "" {
				t.Errorf("artifacts (-by manifest +by structure):\n%s", diff)
			}
			if diff := cmp.Diff(reply.Citations, byStructure.Citations); diff != "" {
				t.Errorf("citations (-by manifest +by structure):\n%s", diff)
			}
		})
	}
}

var (
	fencedCode = regexp.MustCompile("(?ms)^```[^\n]*\n(.*?)\n```$")
	lineBreak  = regexp.MustCompile(`<br\s*/?>`)
	tag        = regexp.MustCompile(`<(?:"[^"]*"|[^">])*>`)
)

func textOfFile(t *testing.T, file string) string {
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return html.UnescapeString(tag.ReplaceAllString(lineBreak.ReplaceAllString(string(page), "\n"), ""))
}

var notWords = regexp.MustCompile("(?m)\\]\\([^)]*\\)|^```.*|Python Run|python Copy|[^\\pL\\pN]")

// bareWords drops what Markdown adds to a text, and the code headers that the index quotes.
func bareWords(text string) string { return notWords.ReplaceAllString(text, "") }

// serveSavedPages returns the pages, and the flags under which each is at its provider's address.
func serveSavedPages(t *testing.T) (pages []savedPage, flags []string) {
	dir := testbed.SharedData(t, "saved-pages")
	index, err := os.ReadFile(filepath.Join(dir, "index.md"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(index)) {
		if cells := strings.Split(strings.TrimPrefix(line, "| "), " | "); strings.HasSuffix(cells[0], ".html") {
			address := fmt.Sprintf("%s%08x", conversationPrefixes[cells[1]], len(pages))
			pages = append(pages, savedPage{cells[0], address, html.UnescapeString(cells[6]), html.UnescapeString(cells[7]), textOfFile(t, filepath.Join(dir, cells[0]))})
			files[address] = filepath.Join(dir, cells[0])
		}
	}
	if len(pages) == 0 {
		t.Fatal("the index lists no pages")
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if file, ok := files["https://"+r.Host+r.URL.Path]; ok {
			http.ServeFile(w, r, file)
		} else {
			http.NotFound(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // browsers drop spare connections in mid-handshake
	server.StartTLS()
	t.Cleanup(server.Close)
	for _, prefix := range conversationPrefixes {
		u, _ := url.Parse(prefix)
		flags = append(flags, "--resolve", u.Host+"="+server.Listener.Addr().String())
	}
	key := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	return pages, append(flags, "--browser-arg=--ignore-certificate-errors-spki-list="+base64.StdEncoding.EncodeToString(key[:]))
}
