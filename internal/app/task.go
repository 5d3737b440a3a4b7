package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/tools/sites"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

func (a *App) readTaskModel() error {
	kind, name, _ := strings.Cut(strings.TrimSpace(a.Settings.TaskModel), ":")
	switch kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name); {
	case kind+name == "":
	case kind == "provider" && name != "":
		chat, err := a.Site(name)
		if err == nil && (chat.Kind == providers.Search || chat.NeedsConversation) {
			err = fmt.Errorf("%s starts no chats, so it cannot plan", chat.Name)
		}
		if err != nil {
			return fmt.Errorf("--task-model: %w", err)
		}
		a.model = &task.Model{Provider: chat.ID, AcceptsImages: chat.Driven().Files}
	case kind == "openai" && name != "":
		address, err := url.Parse(cmp.Or(a.getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"))
		if err != nil || task.HostOf(address.String()) == "" {
			return errors.New("--task-model: OPENAI_BASE_URL must be an http:// or https:// address, such as http://127.0.0.1:11434/v1")
		}
		address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions")
		// The owner chose the endpoint, so a private address is allowed. The guard checks each request by host name.
		anywhere := func(context.Context, string, netip.Addr) policy.Decision { return policy.Decision{Allowed: true} }
		a.model = &task.Model{AcceptsImages: true}
		a.endpoint = &task.Endpoint{URL: address, Model: name, Key: a.getenv("OPENAI_API_KEY"), Dial: netgate.NewDialer(anywhere, a.options.Routes).Dial}
	default:
		return fmt.Errorf("--task-model %q: want provider:ID, such as provider:claude, or openai:MODEL", a.Settings.TaskModel)
	}
	return nil
}

func (a *App) siteTools() []call.Tool {
	return sites.Set{
		Pages: a.pages(), Work: a.work, Model: a.model, Endpoint: a.endpoint, Strict: a.Settings.StrictLayout, Artifacts: a.Paths.Artifacts(),
		Knowledge: &task.Knowledge{Dir: a.Paths.sites(), Index: a.Store, SaveTasks: a.Settings.SaveTasks, Screen: a.Screen},
	}.Tools()
}
