package e2e

import (
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

func wantState(t testing.TB, reply testbed.Reply, state, reason string) {
	t.Helper()
	if reply.IsError || reply.Data["state"] != state || reply.Data["reason"] != reason {
		t.Fatalf("want state %q with reason %q, got %v:\n%s", state, reason, reply.Data, reply.Content)
	}
}

func TestPauseStopsBrowserCallsUntilResume(t *testing.T) {
	t.Parallel()
	bed := testbed.Start(t, "--tools", "all", "--policy", "permissive")
	wantState(t, bed.Call("pause", nil), "waiting_for_human", "paused")
	wantState(t, bed.Call("pause", nil), "waiting_for_human", "paused")
	for _, tool := range everyTool(t) {
		if name, example := exampleOf(t, tool); tool.Browser || name == "result" {
			bed.Fails("paused", name, example)
		}
	}
	bed.WantBrowserUntouched()
	wantState(t, bed.Call("intervention_status", nil), "waiting_for_human", "paused")
	wantState(t, bed.Call("resume", nil), "running", "")
	bed.Fails("not_found", "extract", nil)

	bed.Must("pause", nil)
	wantState(t, bed.Call("intervention_complete", args{"success": false}), "cancelled", "paused")
	bed.Fails("not_found", "extract", nil)
	wantState(t, bed.Call("intervention_status", nil), "running", "")
}

func TestCaptchaAndLoginPagesAreHandedOver(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	origin := servePages(t, map[string]string{
		"/captcha": `<p>Private text</p><div class="g-recaptcha" style="width:300px;height:70px"></div>`,
		"/login":   `<h1>Sign in</h1><form><input name=user><input type=password><button>Go</button></form>`,
		"/fine":    `<h1>About captchas</h1><p>Sites ask you to log in.</p><div class="g-recaptcha" data-size="invisible"></div>`,
	})
	bed := testbed.Start(t, "--allow-domain", origin)
	for path, reason := range map[string]string{"/captcha": "captcha", "/login": "login"} {
		wantStatus(t, bed.Call("navigate", args{"url": origin + path}), work.NeedsHuman)
		wantState(t, bed.Call("intervention_status", nil), "waiting_for_human", reason)
		bed.Fails("paused", "extract", nil)
		bed.Fails("paused", "screenshot", nil)
		wantState(t, bed.Call("intervention_complete", args{"success": true}), "waiting_for_human", reason)
		wantState(t, bed.Call("intervention_complete", args{"success": false}), "cancelled", reason)
		// Giving up the wait does not open the page to the agent.
		wantStatus(t, bed.Call("extract", nil), work.NeedsHuman)
	}
	bed.Must("navigate", args{"url": origin + "/fine"})
	wantContains(t, bed.Must("extract", nil).Content, "About captchas")
	wantState(t, bed.Call("intervention_status", nil), "running", "")
}
