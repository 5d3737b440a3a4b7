package core

import (
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

func settingsOf(args promptArgs) (s adapter.Settings, err error) {
	s = adapter.Settings{Effort: strings.TrimSpace(args.Effort), Mode: strings.ToLower(strings.TrimSpace(args.Mode)), Temporary: args.Temporary}
	if s.Mode != "" && !slices.Contains(providers.Modes, s.Mode) {
		return s, fault.New(fault.InvalidArgument, "mode %.40q is none of %s", args.Mode, strings.Join(providers.Modes, ", "))
	}
	if args.ProjectURL != "" {
		s.Project, err = call.CanonicalURL(args.ProjectURL)
	}
	return s, err
}

// continues reports whether a prompt goes to a conversation that there is already.
func continues(req prompt.Request) bool {
	return req.Conversation != "" || req.LostSession != "" || req.Session != nil && req.Session.Conversation().Provider == req.Site.ID
}

// checkSupported refuses, by its name, what the site has no way to do or to prove.
func checkSupported(req prompt.Request, hasFiles bool) error {
	site, asked := req.Site, req.Settings
	refuse := func(format string, args ...any) *fault.Error {
		return fault.New(fault.InvalidArgument, format, args...)
	}
	wanted := map[string]bool{"effort": asked.Effort != "", asked.Mode: true, "temporary": asked.Temporary, "project": asked.Project != ""}
	for _, name := range providers.SettingNames {
		if wanted[name] && !site.Settings.Named(name).Usable() {
			return refuse("%s cannot be set on %s, as its manifest has no proof of it; nothing was sent", name, site.Name).Try("see webpuppet_provider_capabilities")
		}
	}
	inTemporary := req.Conversation == "" && req.Session != nil && req.Session.Conversation().Temporary
	switch {
	case site.Kind == providers.Search && (req.Conversation != "" || hasFiles || req.Model != ""):
		return refuse("%s is a search: it takes no conversation_url, files or model", site.Name)
	case site.NeedsConversation && !continues(req):
		return refuse("%s has no new-chat page", site.Name).Try("give the notebook's address as conversation_url")
	case asked.Temporary && asked.Project != "":
		return refuse("a temporary chat cannot be in a project")
	case asked.Temporary && continues(req) && !inTemporary && req.LostSession == "":
		return refuse("only a new chat can be temporary, and this prompt continues one; nothing was sent")
	case asked.Project != "" && continues(req):
		return refuse("project_url starts a new chat, and this prompt continues one; nothing was sent")
	case asked.Project != "" && !site.IsProject(asked.Project):
		return refuse("project_url is not the address of a project on %s", site.Name).Try("its path must match %s", site.Settings.Project.Address)
	}
	return nil
}
