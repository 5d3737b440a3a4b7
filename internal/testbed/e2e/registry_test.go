package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

// everyTool returns the declarations behind the tool list, with their examples.
func everyTool(t *testing.T) []call.Tool {
	return toolsUnder(t, func(s *app.Settings) { s.Tools = []string{"all"} })
}

func toolsUnder(t *testing.T, change func(*app.Settings)) []call.Tool {
	t.Helper()
	settings := app.Defaults()
	settings.Home, settings.LoopbackOnly = t.TempDir(), true
	change(&settings)
	a, err := app.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	return a.Registry.All()
}

func exampleOf(t *testing.T, tool call.Tool) (name string, example args) {
	t.Helper()
	if err := json.Unmarshal([]byte(tool.Example), &example); err != nil {
		t.Fatalf("%s: its example: %v", tool.Name, err)
	}
	if tool.Name == "webpuppet_attach" {
		example["url"] = servePages(t, nil) // the example's port may be a real browser's
	}
	return tool.Name[len("webpuppet_"):], example
}

func TestNoToolActsWithoutAnAuditedDecision(t *testing.T) {
	t.Parallel()
	denyAll := writeFile(t, filepath.Join(t.TempDir(), "deny.rego"), "package webpuppet.custom\n\ndeny contains \"nothing is allowed\" if true\n")
	allowAll := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "extends: permissive\nallow_operations: [AttachBrowser, ExecuteInMain]\nmax_risk: 9")
	bed := testbed.Start(t, "--tools", "all", "--allow-app", "notes="+t.TempDir(), "--policy", allowAll, "--rego", denyAll)
	listed, err := bed.Session.ListTools(context.Background(), nil)
	tools := everyTool(t)
	if err != nil || len(listed.Tools) != len(tools) {
		t.Fatalf("%d tools are declared and %d listed (%v)", len(tools), len(listed.Tools), err)
	}
	for _, tool := range tools {
		before := len(bed.Audit())
		name, example := exampleOf(t, tool)
		bed.Fails("denied", name, example)
		entries := bed.Audit()[before:]
		if len(entries) != 2 || entries[0].Decision != audit.Denied || entries[0].Rule != "custom.deny" || entries[0].Tool != tool.Name ||
			entries[1].Kind != audit.KindOutcome || entries[1].Outcome != "denied" || entries[1].Call != entries[0].Call {
			t.Errorf("%s logged %+v", tool.Name, entries)
		}
	}
	bed.WantBrowserUntouched()
}

func TestNoToolActsWhenTheLogCannotBeWritten(t *testing.T) {
	t.Parallel()
	bed := testbed.Start(t, "--tools", "all", "--policy", "permissive")
	if err := os.RemoveAll(filepath.Join(bed.Home, "audit")); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(bed.Home, "audit"), "not a folder")
	for _, tool := range everyTool(t) {
		name, example := exampleOf(t, tool)
		wantContains(t, bed.Fails("denied", name, example).Content, "audit log")
	}
	bed.WantBrowserUntouched()
}

func TestReadonlyDeniesAPromptBeforeAnyBrowserStarts(t *testing.T) {
	t.Parallel()
	bed := testbed.Start(t, "--policy", "readonly")
	bed.Fails("denied", "prompt", args{"provider": "claude", "message": "a private thought"})
	bed.WantBrowserUntouched()
	shown := testbed.Run(t, testbed.Command(t, bed.Home, "audit", "show"), "").Stdout
	wantContains(t, shown, "denied", "webpuppet_prompt", "SendPrompt", "prompt=17B")
	wantLacks(t, shown, "private thought")
}

func TestTheCoreToolListIsUnder11KB(t *testing.T) {
	t.Parallel()
	listed, err := testbed.Start(t).Session.ListTools(t.Context(), nil)
	if encoded, _ := json.Marshal(listed); err != nil || len(encoded) >= 11_000 {
		t.Errorf("%d bytes, %v", len(encoded), err)
	}
}

func TestAnnotationsAreHonest(t *testing.T) {
	t.Parallel()
	listed, err := testbed.Start(t).Session.ListTools(context.Background(), nil)
	if err != nil {
		t.Fatal(err)
	}
	readOnly := []string{"list_providers", "provider_capabilities", "detect_browsers", "check_permission", "intervention_status", "browser_status", "extract", "history"}
	reachOut := []string{"prompt", "result", "compare", "navigate", "extract", "screenshot", "session_open", "intervention_complete", "history", "provider_capabilities"}
	for _, tool := range listed.Tools {
		name, hints := tool.Name[len("webpuppet_"):], tool.Annotations
		if hints.ReadOnlyHint != slices.Contains(readOnly, name) || *hints.OpenWorldHint != slices.Contains(reachOut, name) || *hints.DestructiveHint != (name == "session_close") {
			t.Errorf("%s: read-only %t, open-world %t, destructive %t", name, hints.ReadOnlyHint, *hints.OpenWorldHint, *hints.DestructiveHint)
		}
	}
}

func TestBadArgumentsAreNamedAndAudited(t *testing.T) {
	t.Parallel()
	bed := testbed.Start(t)
	for _, c := range []struct {
		tool, code, says string
		args             args
	}{
		{"prompt", "invalid_argument", `"provider" is required`, args{"message": "hi"}},
		{"prompt", "invalid_argument", "claude", args{"provider": "cloud", "message": "hi"}},
		{"prompt", "invalid_argument", "blank", args{"provider": "claude", "message": " \n"}},
		{"prompt", "invalid_argument", `did you mean "session_id"`, args{"provider": "claude", "message": "hi", "sessionid": "x"}},
		{"prompt", "invalid_argument", `"files" must be of type array`, args{"provider": "claude", "message": "hi", "files": "a.txt"}},
		{"prompt", "too_large", "2 MB", args{"provider": "claude", "message": string(slices.Repeat([]byte("a"), 2<<20+1))}},
		{"prompt", "not_found", "no session", args{"provider": "claude", "message": "hi", "session_id": "s_none"}},
		{"navigate", "invalid_argument", "either url or action", nil},
		{"navigate", "denied", "url.scheme", args{"url": "file:///etc/passwd"}},
		{"navigate", "denied", "url.scheme", args{"url": "javascript:alert(1)"}},
		{"extract", "not_found", "no page is open", nil},
		{"screenshot", "invalid_argument", "jpeg, png or pdf", args{"format": "gif"}},
		{"screenshot", "denied", "--allow-dir", args{"path": filepath.Join(t.TempDir(), "a.png")}},
		{"check_permission", "invalid_argument", "Navigate", args{"operation": "Navigat"}},
		{"intervention_complete", "invalid_argument", `"success" is required`, nil},
	} {
		before := len(bed.Audit())
		wantContains(t, bed.Fails(c.code, c.tool, c.args).Content, c.says)
		if entries := bed.Audit()[before:]; len(entries) < 2 || entries[0].Kind != audit.KindDecision || entries[len(entries)-1].Outcome != c.code {
			t.Errorf("%s (%s) logged %+v", c.tool, c.says, entries)
		}
	}
	bed.WantBrowserUntouched()
}

func TestStatusToolsStartNoBrowser(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	writeFile(t, filepath.Join(home, "providers", "team.yaml"), "url: https://chat.example.com/\n")
	bed := testbed.StartIn(t, home, "--provider", "local=http://127.0.0.1:9/")
	wantContains(t, bed.Must("list_providers", nil).Content, append(chatProviders, "kaggle", "team", "local")...)
	notebook := bed.Must("provider_capabilities", args{"provider": "NOTEBOOK"}).Data
	if notebook["declared"].(args)["files"] != true || notebook["driven"].(args)["files"] != true || notebook["driven"].(args)["models"] != false {
		t.Errorf("capabilities: %v", notebook)
	}
	if found := bed.Must("detect_browsers", nil).Data["browsers"].([]any); len(found) == 0 || found[0].(args)["version"] == "" {
		t.Errorf("browsers: %v", found)
	}
	wantContains(t, bed.Must("check_permission", args{"operation": "navigate", "url": "https://chat.example.com/x"}).Content, "✅ ALLOWED")
	if bed.Must("browser_status", nil).Data["running"] != false || bed.Must("intervention_status", nil).Data["state"] != "running" {
		t.Error("a fresh server is not idle")
	}
	bed.WantBrowserUntouched()
}
