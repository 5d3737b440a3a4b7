package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
)

// ConfirmSignIn opens a provider's page as the server would, and says what it found. It fails only
// if the page still asks for a sign-in.
func ConfirmSignIn(ctx context.Context, a *app.App, site providers.Manifest) (verdict string, err error) {
	d := &doctor{app: a, scope: a.Guard.Begin("login", guard.Caller{Client: "cli", Ask: terminal.Confirm})}
	defer func() { d.scope.End(guard.OutcomeOf(err)) }()
	p, err := a.Workspace.OpenPage(ctx)
	if err == nil {
		defer p.Close()
		_, err = d.inspect(ctx, p, site)
	}
	var challenge challengeError
	switch {
	case errors.As(err, &challenge) && (challenge.Reason == intervention.Login || challenge.Reason == intervention.TwoFactor):
		return "", fmt.Errorf("not signed in: %s still shows %s; run this again, and quit the browser only once you see your chats", site.Name, challenge.Kind)
	case err != nil:
		return fmt.Sprintf("The sign-in could not be confirmed: %v", err), nil
	}
	return fmt.Sprintf("Confirmed: %s opens under the server without asking you to sign in.", site.Name), nil
}
