package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestTheRecordNamesFilesAndKeysAndItsRemedyWorks(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	origin := servePages(t, map[string]string{
		"/": `<input type=file id=pick><input id=note><a download=saved.txt href="/table">Save</a>`, "/table": "High water",
		"/billing/runbook": "<h1>Runbook</h1>", "/billing": "<h1>Cards</h1>",
	})
	files := t.TempDir()
	bed := testbed.Start(t, "--policy", writeFile(t, filepath.Join(files, "policy.yaml"), "{extends: permissive, account_pages: deny}"), "--tools", "page", "--allow-dir", files)
	run := commandsIn(t, bed.Home)
	bed.Must("navigate", args{"url": origin})
	bed.Must("upload", args{"target": "#pick", "files": []string{writeFile(t, filepath.Join(files, "sent.txt"), "Low water")}})
	bed.Must("click", args{"target": "#note"})
	bed.Must("press", args{"key": "Enter"})
	bed.Must("press", args{"key": "ß"})
	bed.Must("click", args{"target": "a"})
	testbed.Until(t, "the download's entry", func() bool { return strings.Contains(run(0, "audit", "show"), "saved.txt") })
	all := run(0, "audit", "show", "--json")
	wantContains(t, all, "sent.txt", fmt.Sprintf("%x", sha256.Sum256([]byte("Low water"))), `"key":"Enter"`)
	wantLacks(t, all, "ß")
	calls := run(0, "audit", "show", "--calls", "--client", "testbed", "--since", "1d")
	if wantContains(t, calls, "sent.txt", strings.TrimPrefix(origin, "http://")); strings.Count(calls, "press") != 2 {
		t.Errorf("want a line for each call:\n%s", calls)
	}
	wantLacks(t, run(0, "audit", "show", "--calls", "--client", "another"), "navigate")

	page := origin + "/billing/runbook"
	wantContains(t, bed.Fails("denied", "navigate", args{"url": page}).Content, "add "+page+" to allow_pages in "+files)
	run(0, "allow", "--page", page)
	wantContains(t, bed.Must("navigate", args{"url": origin + "/billing/runbook"}).Content, "runbook")
	bed.Fails("denied", "navigate", args{"url": origin + "/billing"})
}
