package dom

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Admit asks the guard for an operation at the page's current URL, which redirects and the page's own scripts may have
// changed since it was opened.
func (p *Page) Admit(ctx context.Context, scope *guard.Scope, operation policy.Operation) (guard.Admission, error) {
	address := p.Document().URL
	admission, err := scope.Admit(ctx, policy.Request{Operation: operation, URL: address, Provider: p.Provider()})
	if err == nil {
		err = p.AdmitShown(ctx, scope, address)
	}
	if err != nil {
		return guard.Admission{}, err
	}
	return admission, nil
}

// Require is Admit for an operation that must be allowed too, but needs no admission of its own.
func (p *Page) Require(ctx context.Context, scope *guard.Scope, operation policy.Operation) error {
	return p.RequireAt(ctx, scope, operation, p.Document().URL)
}

// RequireAt is Require for what was read from the page while it had that address.
func (p *Page) RequireAt(ctx context.Context, scope *guard.Scope, operation policy.Operation, address string) error {
	if err := scope.Require(ctx, policy.Request{Operation: operation, URL: address, Provider: p.Provider()}); err != nil {
		return err
	}
	return p.AdmitShown(ctx, scope, address)
}

// AdmitShown refuses a page whose own scripts have moved it to where the policy would not open it.
func (p *Page) AdmitShown(ctx context.Context, scope *guard.Scope, address string) error {
	open := policy.Request{Operation: policy.Navigate, URL: address, Provider: p.Provider()}
	if p.Document().Admission.Covers(open, scope.Evaluate(ctx, open)) {
		return nil
	}
	return scope.Require(ctx, open)
}
