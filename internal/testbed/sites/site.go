package sites

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// site holds the addresses of one application.
type site struct {
	provider     string
	skin         string
	host         string
	assetHost    string // serves the page's scripts, so the page is blank if it is blocked
	start        string
	conversation string // the id follows
	answerPath   string
	signIn       string // an address, or a path on host
}

const googleSignIn = "https://accounts.google.com/v3/signin/identifier"

// A provider's first site is its main one.
var allSites = []site{
	{"chatgpt", "chatgpt", "chatgpt.com", "cdn.oaistatic.com", "/", "/c/", "/backend-api/f/conversation", "https://auth.openai.com/log-in"},
	{"claude", "claude", "claude.ai", "assets-proxy.anthropic.com", "/new", "/chat/", "/api/organizations/1/chat_conversations/completion", "/login"},
	{"gemini", "gemini", "gemini.google.com", "www.gstatic.com", "/app", "/app/", "/_/BardChatUi/data/StreamGenerate", googleSignIn},
	{"grok", "grok", "grok.com", "grok.com", "/", "/c/", "/rest/app-chat/conversations/new", "https://accounts.x.ai/sign-in"},
	{"grok", "x", "x.com", "abs.twimg.com", "/i/grok", "/i/grok?conversation=", "/2/grok/add_response.json", "/i/flow/login"},
	{"perplexity", "perplexity", "www.perplexity.ai", "static.pplx.ai", "/", "/search/", "/rest/sse/ask", "/auth/signin"},
	{"notebooklm", "notebooklm", "notebook.google.com", "www.gstatic.com", "/", "/notebook/", "/_/data/GenerateStreamed", googleSignIn},
	{"kaggle", "kaggle", "www.kaggle.com", "www.kaggle.com", "/datasets", "/datasets/", "/api/i/datasets.DatasetService/SearchDatasets", "/account/login"},
	{"deepseek", "deepseek", "chat.deepseek.com", "static.deepseek.com", "/", "/a/chat/s/", "/api/v0/chat/completion", "/sign_in"},
	{"mistral", "mistral", "chat.mistral.ai", "static-assets.mistralai.com", "/chat", "/chat/", "/api/chat", "https://auth.mistral.ai/login"},
	{"copilot", "copilot", "copilot.microsoft.com", "copilot.microsoft.com", "/", "/chats/", "/c/api/chat", "https://login.live.com/login.srf"},
}

// movedHosts redirect to the same path on another host.
var movedHosts = map[string]string{"notebooklm.google.com": "notebook.google.com"}

func (at site) newConversationID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	if at.provider == "gemini" {
		return fmt.Sprintf("%x", b[:8])
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// conversationID returns the id in an address such as /c/ID, or "".
func (at site) conversationID(requestURI string) string {
	id, ok := strings.CutPrefix(requestURI, at.conversation)
	if !ok {
		return ""
	}
	id, _, _ = strings.Cut(id, "?")
	return id
}

// redirectsGuests is false for the sites that give a guest a composer.
func (at site) redirectsGuests() bool { return at.skin != "chatgpt" && at.skin != "grok" }

func (s Script) withDefaults(provider string) Script {
	s.Answer = cmp.Or(s.Answer, RichAnswer)
	s.Thinking = cmp.Or(s.Thinking, thought)
	s.ChunkSize = cmp.Or(s.ChunkSize, 40)
	s.ChunkDelay = cmp.Or(s.ChunkDelay, 5*time.Millisecond)
	s.StatusDelay = cmp.Or(s.StatusDelay, 150*time.Millisecond)
	s.UploadDelay = cmp.Or(s.UploadDelay, 300*time.Millisecond)
	s.Work = cmp.Or(s.Work, Pause{For: time.Second})
	if s.Models == nil {
		s.Models = []string{"Swift", "Deep", "Deep Mini"}
	}
	switch provider {
	case "chatgpt", "claude":
		s.PasteLimit = cmp.Or(s.PasteLimit, 5000)
	case "notebooklm":
		s.HistoryDelay = cmp.Or(s.HistoryDelay, 400*time.Millisecond)
		if s.Status == nil {
			s.Status = []string{"Reading your sources…", "Escaneando el texto…"}
		}
	case "kaggle":
		s.FirstDelay = cmp.Or(s.FirstDelay, 300*time.Millisecond)
		if s.Results == nil {
			s.Results = Datasets
		}
	}
	return s
}
