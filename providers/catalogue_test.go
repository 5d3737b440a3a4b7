package providers

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGet(t *testing.T) {
	c := load(t, nil)
	for name, want := range map[string]string{"Claude": "claude", "OPENAI": "chatgpt", " notebook ": "notebooklm"} {
		if got := get(t, c, name).ID; got != want {
			t.Errorf("Get(%q) = %s, want %s", name, got, want)
		}
	}
	_, err := c.Get("bard")
	const ids = "chatgpt, claude, copilot, deepseek, gemini, grok, kaggle, mistral, notebooklm, perplexity"
	if err == nil || !strings.HasSuffix(err.Error(), ids) {
		t.Errorf("Get(bard) = %v, want an error that lists the ids", err)
	}
}

func TestAddresses(t *testing.T) {
	c := load(t, nil)
	for _, name := range []string{"one", "two"} {
		if err := c.AddURL(name, "http://127.0.0.1:8080/"+name+"/"); err != nil {
			t.Fatal(err)
		}
	}
	const uuid = "0b9e4fe7-93fa-42f1-9560-eee1717e3b00"
	for _, tt := range []struct {
		url, provider string
		conversation  bool
	}{
		{"https://chatgpt.com/", "chatgpt", false},
		{"https://ChatGPT.com/c/" + uuid + "?model=x", "chatgpt", true},
		{"https://chatgpt.com/g/g-p-1/c/" + uuid, "chatgpt", true},
		{"https://chatgpt.com/c/WEB:" + uuid, "chatgpt", false},
		{"https://claude.ai/chat/" + uuid, "claude", true},
		{"https://gemini.google.com/u/1/app/20f51d8e92944", "gemini", true},
		{"https://x.com/i/grok?conversation=17", "grok", true},
		{"https://x.com/home", "grok", false},
		{"https://www.perplexity.ai/search/why-is-it-AbC.1", "perplexity", true},
		{"https://notebooklm.google.com/notebook/" + uuid, "notebooklm", true},
		{"https://www.kaggle.com/datasets/ann/tides", "kaggle", true},
		{"https://www.kaggle.com/datasets/ann/tides/discussion", "kaggle", false},
		{"https://chat.deepseek.com/a/chat/s/" + uuid, "deepseek", true},
		{"https://chat.mistral.ai/chat", "mistral", false},
		{"https://copilot.microsoft.com/chats/Tq4htE", "copilot", true},
		{"https://copilot.cloud.microsoft/chat/conversation/" + uuid, "copilot", true},
		{"https://www.perplexity.ai/session/" + uuid, "perplexity", true},
		{"https://chat.mistral.ai/work/" + uuid, "mistral", true},
		{"http://127.0.0.1:8080/two/#/", "two", false},
		{"http://127.0.0.1:8080/two/#/chat/7", "two", true},
		{"http://127.0.0.1:8081/two/", "", false},
		{"https://openai.com/", "", false},
		{"https://notchatgpt.com/c/" + uuid, "", false},
		{"https://claude.ai@example.com/chat/" + uuid, "", false},
		{"claude.ai", "", false},
	} {
		m, ok := c.ForURL(tt.url)
		if m.ID != tt.provider || ok != (tt.provider != "") || m.IsConversation(tt.url) != tt.conversation {
			t.Errorf("%s: provider %q, conversation %t; want %q, %t", tt.url, m.ID, m.IsConversation(tt.url), tt.provider, tt.conversation)
		}
	}
	if get(t, c, "claude").IsConversation("https://example.com/chat/" + uuid) {
		t.Error("a conversation's path counted on another host")
	}
}

func TestAddURLMovesAKnownSite(t *testing.T) {
	c := load(t, nil)
	want := get(t, c, "chatgpt")
	for _, url := range []string{"https://chatgpt.com/g/g-1", "http://[::1]:9000/"} {
		if err := c.AddURL("OpenAI", url); err != nil {
			t.Fatal(err)
		}
		want.URL = url
		if diff := cmp.Diff(want, get(t, c, "chatgpt")); diff != "" {
			t.Errorf("at %s (-want +got):\n%s", url, diff)
		}
		want.Hosts.Pages, want.MinInterval, want.Stealth = []string{"http://[::1]:9000"}, 0, false
	}
}

func TestAddURLRefuses(t *testing.T) {
	c := load(t, nil)
	for id, url := range map[string]string{
		"":       "https://example.com/",
		"a b":    "https://example.com/",
		"bare":   "example.com",
		"file":   "file:///tmp/chat.html",
		"kaggle": "https://example.com/no-query",
	} {
		if c.AddURL(id, url) == nil {
			t.Errorf("AddURL(%q, %q) passed", id, url)
		}
	}
}

func TestDriven(t *testing.T) {
	c := load(t, nil)
	for id, want := range map[string]Capabilities{
		"claude":     get(t, c, "claude").Capabilities,
		"kaggle":     {Search: true},
		"notebooklm": {Conversations: true, Files: true, Citations: true},
		"copilot":    {Conversations: true, Files: true, Vision: true, Code: true},
	} {
		if got := get(t, c, id).Driven(); got != want {
			t.Errorf("%s drives %+v, want %+v", id, got, want)
		}
	}
}
