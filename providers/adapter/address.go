package adapter

import (
	"net/url"
	"path"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/providers"
)

// ConversationURL is the address at which the page's conversation can be opened again, or empty while it has none. Any
// address that the site has moved to since sentFrom counts, because sites change their URL schemes. If the manifest
// has no pattern for conversations, the current address counts.
func ConversationURL(site providers.Manifest, p *dom.Page, sentFrom string) string {
	switch d := p.Document(); {
	case site.Kind == providers.Search, d.SignIn, d.Status == 0, site.IsThrowaway(d.URL):
	case site.Conversation == "", site.IsConversation(d.URL):
		return d.URL
	case sentFrom != "" && d.URL != sentFrom && d.URL != site.URL && !dom.IsSignInAddress(site, d.URL):
		return d.URL
	}
	return ""
}

// hasLeftConversation reports whether a page that was opened at a conversation's address has gone
// elsewhere. An address that keeps its id is the same conversation under a new scheme.
func (e *engine) hasLeftConversation() bool {
	now := e.Page.Document().URL
	asked, err := url.Parse(e.Conversation)
	if err != nil || e.Site.Conversation == "" || now == e.Conversation || e.Site.IsConversation(now) {
		return false
	}
	shown, _, _ := strings.Cut(now, "?")
	id := path.Base(asked.Path)
	return len(id) < 6 || !strings.Contains(shown, id)
}
