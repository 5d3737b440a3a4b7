package core

import (
	"context"
	"net/url"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/providers"
)

// checkConversation keeps SendPrompt to the provider's conversations. Anywhere else, typing into a
// box and pressing Enter is something other than a prompt.
func (s Set) checkConversation(ctx context.Context, site providers.Manifest, address string) error {
	err := checkByManifest(site, address)
	if err == nil {
		return nil
	}
	// The site itself may have moved to the address after an earlier prompt.
	if provider, lookupErr := s.Prompts.ProviderAt(ctx, address); lookupErr != nil || provider == site.ID {
		return lookupErr
	}
	return err
}

func checkByManifest(site providers.Manifest, address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || !weburl.OnSite(u, site.Hosts.Pages):
		return fault.New(fault.InvalidArgument, "conversation_url is not an address of %s", site.Name).Try("its hosts are %s", strings.Join(site.Hosts.Pages, ", "))
	case site.Conversation != "" && !site.IsConversation(address):
		return fault.New(fault.InvalidArgument, "conversation_url is not the address of a conversation on %s", site.Name).
			Try("use the conversation_url of an earlier result; its path must match %s", site.Conversation)
	}
	return nil
}
