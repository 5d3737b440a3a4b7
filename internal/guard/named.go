package guard

import (
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

// HideNamed puts the names of the owner's secrets in place of their values.
func (s *Scope) HideNamed(text string) string {
	named, _ := s.named() // none can be typed from a file that cannot be read
	return named.Hide(text)
}

// SecretsFor returns the names of the secrets that may be typed at an address.
func (s *Scope) SecretsFor(address string) []string {
	named, _ := s.named()
	names := named.For(weburl.Origin(address))
	if len(names) > 0 && s.guard.IsProviders(address) {
		return nil
	}
	return names
}

// IsProviders reports whether a sign-in at an address is a provider's, and so the human's alone.
func (g *Guard) IsProviders(address string) bool {
	p := g.Policy().Privacy(address)
	return p.Provider || p.SignIn
}

// Secret returns the value of one of the owner's secrets, to be typed into a document at an address.
func (s *Scope) Secret(name, address string) (string, error) {
	named, err := s.named()
	if err != nil {
		return "", fault.New(fault.Storage, "the secrets cannot be read: %v", err)
	}
	bound, found := named.Find(name)
	switch origin := weburl.Origin(address); {
	case !found:
		return "", fault.New(fault.NotFound, "there is no secret named %s, and nothing was typed", name).Try("the owner can run `webpuppet-mcp secret set %s %s`", name, origin)
	case bound.Origin != origin || s.guard.IsProviders(address):
		s.LogRefusal(policy.TypeText, fault.Denied)
		refusal := fault.New(fault.Denied, "the secret %s is for %s alone, and never for a provider; nothing was typed", name, bound.Origin)
		refusal.Rule = "secret.origin"
		return "", refusal
	}
	return bound.Value, nil
}
