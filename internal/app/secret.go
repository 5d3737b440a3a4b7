package app

import (
	"context"
	"fmt"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

// SecretOrigin returns the origin of an address, if a secret may be bound to it.
func (a *App) SecretOrigin(address string) (string, error) {
	canonical, err := call.CanonicalURL(address)
	origin := weburl.Origin(canonical)
	if err != nil || origin == "" {
		return "", fmt.Errorf("%q is no origin; write it like http://localhost:3000", address)
	} else if a.Guard.IsProviders(origin) {
		return "", fmt.Errorf("a sign-in at %s is a provider's, and stays the human's; use `webpuppet-mcp login`", origin)
	}
	return origin, nil
}

// ChangeSecret stores a secret, or with no origin removes it, and logs its name.
func (a *App) ChangeSecret(ctx context.Context, b secrets.Bound) error {
	scope := a.Guard.Begin("secret", guard.Caller{Client: "cli"})
	err := scope.Require(ctx, policy.Request{Operation: policy.ControlSession})
	if err == nil && b.Origin == "" {
		err = a.Guard.Vault.Remove(b.Name)
	} else if err == nil {
		err = a.Guard.Vault.Set(b)
	}
	outcome := guard.OutcomeOf(err)
	outcome.Detail = map[string]string{"secret": b.Name, "origin": b.Origin}
	scope.End(outcome)
	return err
}
