package launch

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// Login opens the profile at the address as an ordinary browser, with no automation attached, and returns when the
// human has closed it or ctx ends. It calls opened with the browser's name.
func Login(ctx context.Context, o Options, address string, opened func(browserName string)) error {
	b, err := Lease(ctx, o, "webpuppet-mcp login")
	if err != nil {
		return err
	}
	defer b.Release()
	o.SignIns.Survey(ctx, b.Profile.DataDir)
	defer o.SignIns.SurveySince(context.WithoutCancel(ctx), b.Profile.DataDir, time.Now())
	b.prepare(loginFlags(o), address)
	if err := b.cmd.Start(); err != nil {
		return b.Explain(err)
	}
	b.reap()
	opened(b.Profile.Browser.Name)

	select {
	case <-ctx.Done():
		askToQuit(b.cmd.Process)
		b.end(CloseGrace)
		return nil
	case <-b.life.Done():
	}
	if b.cmd.ProcessState.Success() {
		return nil
	}
	if !profile.HasDisplay(o.Environ) {
		return fault.New(fault.NoBrowser, "signing in needs a window, and there is no display").
			Try("run this on a desktop or over ssh -X, or send a prompt and sign in through the live view of `webpuppet-mcp handoff`")
	}
	return fault.New(fault.NoBrowser, "%s ended with %s: %s", b.Profile.Browser.Name, b.cmd.ProcessState, &b.output)
}
