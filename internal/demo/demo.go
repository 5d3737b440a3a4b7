// Package demo shows the main features against a built-in chat page, in a real browser.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
)

// humanTimeout keeps the demo short when nobody is there to tick the box.
const humanTimeout = 8 * time.Second

type demo struct {
	app     *app.App
	site    *site
	out     io.Writer
	session string
}

// Run uses the owner's choice of browser and nothing else of theirs. It reaches only loopback, and
// leaves nothing behind unless --home is given.
func Run(ctx context.Context, owner app.Settings, out io.Writer) (err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	t := &demo{site: &site{}, out: out}
	server := &http.Server{Handler: t.site.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	defer func() { _ = server.Close() }()

	s := app.Defaults()
	s.Home, s.Profile, s.LoopbackOnly, s.Notify = owner.Home, "demo", true, false
	s.Browser, s.BrowserArgs, s.Visible, s.Headless = owner.Browser, owner.BrowserArgs, owner.Visible, owner.Headless
	s.Providers = []string{"demo=http://" + listener.Addr().String() + "/"}
	if s.Home == "" {
		if s.Home, err = os.MkdirTemp("", "webpuppet-demo-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(s.Home) }()
	}
	if t.app, err = app.New(s); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.app.Close()) }()

	started := time.Now()
	t.printf("webpuppet-mcp demo: a real browser and a built-in chat page.\nThe page's answers are canned. No account is used, and nothing leaves this machine.")
	for _, step := range []func(context.Context) error{t.denial, t.prompt, t.screening, t.handOff} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return t.auditTrail(started)
}

func (t *demo) printf(format string, args ...any) {
	_, _ = fmt.Fprintln(t.out, terminal.Text(fmt.Sprintf(format, args...)))
}

// call shows a call and its reply, and fails unless the reply has the wanted status.
func (t *demo) call(ctx context.Context, want work.Status, tool, shown string, args map[string]any) (result prompt.Result, err error) {
	t.printf("\n   > webpuppet_%s %s", tool, shown)
	reply := t.app.Call(ctx, tool, args)
	t.printf("%s", strings.ReplaceAll("\n"+reply.Text, "\n", "\n   | ")[1:])
	if err := json.Unmarshal(reply.Data, &result); err != nil || result.Status != want {
		return result, fmt.Errorf("the demo expected %s to end as %s", tool, want)
	}
	return result, nil
}

func (t *demo) ask(ctx context.Context, want work.Status, message string) (prompt.Result, error) {
	return t.call(ctx, want, "prompt", fmt.Sprintf("demo %q", message), map[string]any{"provider": "demo", "message": message, "session_id": t.session})
}

func (t *demo) denial(ctx context.Context) error {
	const address = "https://bank.example.com/"
	t.printf("\n1. A denial. The default policy allows the chat providers and no other site.")
	_, err := t.call(ctx, work.Failed, "navigate", address, map[string]any{"url": address})
	return err
}

func (t *demo) prompt(ctx context.Context) error {
	t.printf("\n2. A prompt. The page has no manifest, so its parts are found by structure.")
	var opened struct {
		SessionID string `json:"session_id"`
		prompt.Result
	}
	if err := json.Unmarshal(t.app.Call(ctx, "session_open", nil).Data, &opened); err != nil {
		return err
	}
	if opened.Error != nil {
		return opened.Error
	}
	t.session = opened.SessionID
	status := t.app.Browser.Status()
	t.printf("   Browser: %s (%s)", status.Name, status.Version)
	_, err := t.ask(ctx, work.Complete, plainPrompt)
	return err
}

func (t *demo) screening(ctx context.Context) error {
	t.printf("\n3. A screened answer. This one has two orders for the agent in it, one of them off the screen.")
	result, err := t.ask(ctx, work.Complete, injectionPrompt)
	if err == nil && result.Screening.Passed {
		return errors.New("the demo expected screening to flag that answer")
	}
	return err
}

func (t *demo) handOff(ctx context.Context) error {
	t.printf("\n4. A hand-off. The page raises a mock captcha, which is the human's to solve.")
	result, err := t.ask(ctx, work.NeedsHuman, challengePrompt)
	if err != nil {
		return err
	}
	challenged, _, changed := t.site.state()
	where := "in the browser window"
	for _, pending := range t.app.Workspace.Requests.Pending("") {
		if link := pending.Link(); link != "" {
			where = "in the live view, at " + link
		}
	}
	if challenged && (terminal.Is(t.out) || !t.app.Browser.Status().Headless) {
		t.printf("\n   Within %s, tick the box %s", humanTimeout, where)
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(humanTimeout):
		}
	}
	if challenged, _, _ = t.site.state(); challenged {
		t.printf("\n   Nobody ticked the box, so the demo's own site withdraws its challenge. webpuppet never solves one.")
		t.site.setChallenge(false)
	}
	if _, err := t.call(ctx, work.Complete, "result", result.RunID, map[string]any{"run_id": result.RunID}); err != nil {
		return err
	}
	_, prompts, _ := t.site.state()
	t.printf("\n   Three prompts were asked, and the page received %d.", prompts)
	return nil
}

func (t *demo) auditTrail(since time.Time) error {
	t.printf("\n5. The audit trail. Each decision was written before its action; prompts and answers appear only as digests.\n")
	for entry, err := range audit.Read(t.app.Paths.Audit()) {
		if err == nil && !entry.Time.Before(since) {
			t.printf("%s", terminal.AuditLine(entry))
		}
	}
	report, err := audit.Verify(t.app.Paths.Audit())
	if err == nil {
		t.printf("\n   The hash chain of its %d entries is intact.\n\nNext: webpuppet-mcp login claude", report.Entries)
	}
	return err
}
