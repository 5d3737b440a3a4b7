package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

type providerEntry struct {
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Aliases []string       `json:"aliases,omitempty"`
	Kind    providers.Kind `json:"kind"`
	URL     string         `json:"url"`
}

func entryOf(site providers.Manifest) providerEntry {
	return providerEntry{site.ID, site.Name, site.Aliases, site.Kind, startAddress(site)}
}

func (s Set) listProvidersTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_list_providers", Description: "List the sites that webpuppet_prompt can use.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, func(context.Context, *call.Call, struct{}) (*call.Result, error) {
		var entries []providerEntry
		table := "| Id | Name | Kind | Address |\n|---|---|---|---|"
		for _, site := range s.Catalogue.All() {
			entry := entryOf(site)
			entries = append(entries, entry)
			table += fmt.Sprintf("\n| `%s` | %s | %s | %s |", strings.Join(append([]string{entry.ID}, entry.Aliases...), "`, `"), entry.Name, entry.Kind, entry.URL)
		}
		return call.Say("# Providers").Say("%s", table).With(map[string]any{"providers": entries}), nil
	})
}

type capabilitiesArgs struct {
	Provider string `json:"provider"`
	Live     bool   `json:"live,omitempty" jsonschema:"reads this account's models and levels on the site"`

	site providers.Manifest
}

func (s Set) capabilitiesTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_provider_capabilities", Description: "Show what a provider's site offers, and which of that can be driven from here.",
		Operation: policy.ReadStatus, ReadOnly: true, OpenWorld: true, Example: `{"provider": "claude"}`,
	}, s.planCapabilities, s.capabilities)
}

func (s Set) planCapabilities(_ context.Context, c *call.Call, args capabilitiesArgs) (_ capabilitiesArgs, subject call.Subject, err error) {
	if args.site, err = s.Site(args.Provider); err != nil || !args.Live {
		return args, subject, err
	} else if args.site.Kind == providers.Search || args.site.NeedsConversation {
		return args, subject, fault.New(fault.InvalidArgument, "%s has no models or levels to read", args.site.Name)
	}
	// The menus are those of the composer, which only SendPrompt may use.
	return args, call.Subject{Operation: policy.SendPrompt, URL: startAddress(args.site), Provider: args.site.ID, Opens: new(true)}, c.Workspace.Requests.CheckPause("")
}

func describeAccount(out *call.Result, account *adapter.Account) {
	if account != nil {
		out.Quote(account.String()).AlsoInData()
	}
}

func (s Set) capabilities(ctx context.Context, c *call.Call, args capabilitiesArgs) (*call.Result, error) {
	site := args.site
	if args.Live {
		req := s.newRequest(c)
		req.Site, req.Reading = site, prompt.Account
		return s.readSite(ctx, c, req)
	}
	declared, driven := byName(site.Capabilities), byName(site.Driven())
	yes := map[bool]string{true: "yes", false: "no"}
	table := "| Capability | Declared | Driven |\n|---|---|---|"
	for _, name := range []string{"conversations", "files", "vision", "search", "code", "models", "citations"} {
		table += fmt.Sprintf("\n| %s | %s | %s |", name, yes[declared[name]], yes[driven[name]])
	}
	out := call.Say("# %s (`%s`)", site.Name, site.ID).Say("%s", table).
		Say("Declared is what the manifest says that the site offers; the site itself was not asked.")
	out.Say("Settings that a prompt can ask for: %s.", cmp.Or(strings.Join(site.Settings.Usable(), ", "), "none"))
	if site.NeedsConversation {
		out.Say("Every prompt needs a conversation_url.")
	}
	return out.With(map[string]any{
		"provider": site.ID, "name": site.Name, "kind": site.Kind, "url": startAddress(site), "declared": declared, "driven": driven, "settings": site.Settings.Usable(),
		"needs_conversation_url": site.NeedsConversation, "min_interval_seconds": site.MinInterval.Seconds(),
	}), nil
}

func byName(c providers.Capabilities) map[string]bool {
	return map[string]bool{
		"conversations": c.Conversations, "files": c.Files, "vision": c.Vision, "search": c.Search,
		"code": c.Code, "models": c.Models, "citations": c.Citations,
	}
}
