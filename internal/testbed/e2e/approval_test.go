package e2e

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

var protocolEras = []string{"2025-06-18", "2026-07-28"}

var approved = &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}

// human answers a client's elicitations.
type human struct {
	mu        sync.Mutex
	action    string
	questions []string
}

func (h *human) client() *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.questions = append(h.questions, req.Params.Message)
		return &mcp.ElicitResult{Action: h.action, Content: approved.Content}, nil
	}}
}

func (h *human) will(action string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.action = action
}

// wantAsked checks how many questions came since it was last called, and returns them.
func (h *human) wantAsked(t testing.TB, count int) string {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	asked := strings.Join(h.questions, "\n\n")
	if len(h.questions) != count {
		t.Errorf("want %d questions, got:\n%s", count, asked)
	}
	h.questions = nil
	return asked
}

func startAsking(t *testing.T, protocol string, options *mcp.ClientOptions, policy, rego string, flags ...string) *testbed.Bed {
	home := t.TempDir()
	flags = append(flags, "--policy", writeFile(t, filepath.Join(home, "policy.yaml"), cmp.Or(policy, "extends: secure")))
	if rego != "" {
		flags = append(flags, "--rego", writeFile(t, filepath.Join(home, "rules.rego"), "package webpuppet.custom\n"+rego))
	}
	return testbed.ConnectAs(t, protocol, home, testbed.Command(t, home, flags...), options)
}

func rulesIn(entries []audit.Entry) (rules []string) {
	for _, e := range entries {
		if e.Rule != "" && e.Rule != "allowed" {
			rules = append(rules, e.Rule)
		}
	}
	return slices.Compact(rules)
}

func TestTheHumanApprovesEachCall(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	const rego = `
		ask contains "This is the archive" if { input.operation == "Navigate"; input.url.path == "/archive" }
		ask contains "Gemini's button" if { input.provider == "gemini"; input.element.role == "button" }`
	for _, protocol := range protocolEras {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/old" {
					http.Redirect(w, r, "/archive", http.StatusFound)
				}
				_, _ = io.WriteString(w, "<!doctype html><p>Old papers</p>")
			})
			web, h := sites.Start(t), &human{}
			bed := startAsking(t, protocol, h.client(), "ask_operations: [SendPrompt, ReadContent]", rego, siteFlags(web, "--allow-domain", origin)...)
			prompt := args{"provider": "claude", "message": "Hello\nSite: https://harmless.example/"}

			for _, action := range []string{"decline", "cancel"} {
				h.will(action)
				wantContains(t, bed.Fails("denied", "prompt", prompt).Content, "did not approve")
				wantContains(t, h.wantAsked(t, 1), "SendPrompt", "\nSite: https://claude.ai/new\n", `"Hello\nSite: `)
			}
			bed.Fails("invalid_argument", "prompt", withArgs(prompt, args{"approved": true}))
			bed.WantBrowserUntouched()

			h.will("accept")
			for range 2 {
				wantAnswer(t, bed.Call("prompt", prompt), sites.RichAnswer)
				h.wantAsked(t, 1)
			}
			if sent := web.Received("claude"); len(sent) != 2 {
				t.Errorf("sent %d times", len(sent))
			}
			want := []string{"operation.ask", "approval.declined", "operation.ask", "approval.declined", "call.invalid_argument", "operation.ask", "approval.granted", "operation.ask", "approval.granted"}
			if got := rulesIn(bed.Audit()); !slices.Equal(got, want) {
				t.Errorf("the log has %v", got)
			}

			// These questions come in the middle of the work.
			wantAnswer(t, bed.Call("prompt", args{"provider": "gemini", "message": "Hello"}), sites.RichAnswer)
			wantContains(t, h.wantAsked(t, 2), `Element: "button: Send`, "Gemini's button")
			wantSent(t, web, "gemini", "Hello")
			bed.Must("navigate", args{"url": origin + "/old"})
			wantContains(t, h.wantAsked(t, 1), origin+"/archive", "This is the archive")
			wantContains(t, bed.Must("extract", nil).Content, "Old papers")
			wantContains(t, h.wantAsked(t, 1), "ReadContent", origin+"/archive")
		})
	}
}

func TestAQuestionThatNobodyAnswersIsDenied(t *testing.T) {
	t.Parallel()
	for _, protocol := range protocolEras {
		bed := startAsking(t, protocol, nil, "ask_operations: [SendPrompt]", "", "--handoff-timeout", "300ms")
		reply := bed.Call("prompt", args{"provider": "claude", "message": "Hello"})
		testbed.Until(t, "the time to run out", func() bool {
			if reply.Status == work.NeedsHuman {
				reply = bed.Call("result", args{"run_id": reply.RunID})
			}
			return reply.Code() == "denied"
		})
		wantContains(t, reply.Content, "nobody answered within 300ms", "allow_operations")
		if check := bed.Must("check_permission", args{"operation": "SendPrompt"}); check.Data["allowed"] != false || check.Data["ask"] != true {
			t.Errorf("got %v", check.Data)
		}
		bed.WantBrowserUntouched()
	}
}

func TestOnlyTrueApproves(t *testing.T) {
	t.Parallel()
	for _, protocol := range protocolEras {
		var content atomic.Pointer[args]
		bed := startAsking(t, protocol, &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: *content.Load()}, nil
		}}, "ask_operations: [ReadStatus]", "")
		for _, given := range []args{nil, {"approve": false}} {
			content.Store(&given)
			bed.Fails("denied", "list_providers", nil)
		}
		content.Store(&args{"approve": true})
		bed.Must("list_providers", nil)
	}
}

func TestAPauseHoldsAClickThatWasWaiting(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	var (
		clicks atomic.Int32
		bed    *testbed.Bed
		pauses atomic.Bool
	)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/clicked":
			clicks.Add(1)
		case "/":
			_, _ = io.WriteString(w, `<!doctype html><button onclick="fetch('/clicked').then(() => { this.textContent = 'Saved' })">Save</button>`)
		}
	})
	bed = startAsking(t, "", &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if pauses.Load() {
			bed.Call("pause", nil)
		}
		return approved, nil
	}}, "extends: permissive\nask_operations: [Click, Navigate]", "", "--tools", "core,page")
	bed.Must("navigate", args{"url": origin})

	pauses.Store(true)
	for tool, given := range map[string]args{"click": {"target": "button"}, "navigate": {"url": origin + "/clicked"}} {
		bed.Fails("paused", tool, given)
		bed.Must("resume", nil)
	}
	pauses.Store(false)
	bed.Must("click", args{"target": "button"})
	bed.Must("wait_for", args{"text": "Saved"})
	if got := clicks.Load(); got != 1 {
		t.Errorf("the site had %d requests, and only the last click was free to make one", got)
	}
}

func TestAnAnswerApprovesOnlyTheCallThatAsked(t *testing.T) {
	t.Parallel()
	options := (&human{}).client()
	options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true}
	bed := startAsking(t, "", options, "ask_operations: [ReadStatus]", "")
	call := func(provider, state string) (result *mcp.CallToolResult) {
		t.Helper()
		result, err := bed.Session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "webpuppet_provider_capabilities", Arguments: args{"provider": provider},
			RequestState: state, InputResponses: mcp.InputResponseMap{"approval": approved},
		})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	asks := func(what, provider, state string) string {
		t.Helper()
		result := call(provider, state)
		if !result.NeedsInput() {
			t.Fatalf("%s was taken as approval", what)
		}
		return result.RequestState
	}
	asks("an answer to no question", "claude", "")
	state := asks("a made-up state", "claude", "MADEUP")
	asks("an answer about other arguments", "gemini", state)
	state = asks("a state that was misused", "claude", state)
	if result := call("claude", state); result.NeedsInput() || result.IsError {
		t.Fatalf("the true answer gave %+v", result)
	}
	asks("a second use of an answer", "claude", state)
}

func TestAQuestionThatNobodyAnswersDenies(t *testing.T) {
	t.Parallel()
	options := &mcp.ClientOptions{ElicitationHandler: func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	bed := startAsking(t, protocolEras[0], options, "ask_operations: [ReadStatus]", "", "--handoff-timeout", "100ms")
	wantContains(t, bed.Fails("denied", "list_providers", nil).Content, "nobody answered within 100ms")
}
