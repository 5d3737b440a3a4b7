package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// madeUpToken has the shape of GitHub's.
var madeUpToken = fmt.Sprintf("ghp_%.18x", sha256.Sum256(nil))

// wantNoTokenStored looks in all that the server keeps, but for the browser's own profile.
func wantNoTokenStored(t *testing.T, home string) {
	t.Helper()
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "profiles" {
			return fs.SkipDir
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), madeUpToken[4:]) {
			t.Errorf("%s holds the secret", path)
		}
		return nil
	})
}

func TestASecretLeavesOnlyWithApprovalAndIsNeverKept(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, h, outbox, logs := sites.Start(t), &human{action: "decline"}, t.TempDir(), t.TempDir()
	bed := startAsking(t, "", h.client(), "", "", siteFlags(web, "--allow-dir", outbox, "-v", "--log-file", filepath.Join(logs, "log"))...)
	message := "Why is " + madeUpToken + " refused?"
	for _, c := range []struct {
		tool, where string
		args        args
	}{
		{"prompt", "the text", args{"provider": "claude", "message": message}},
		{"prompt", "the text", args{"provider": "kaggle", "message": "Look", "context": message}},
		{"prompt", `the file "prod.env"`, args{"provider": "claude", "message": "Look", "files": []string{writeFile(t, filepath.Join(outbox, "prod.env"), "KEY="+madeUpToken)}}},
		{"compare", "the text", args{"providers": []string{"gemini"}, "message": message}},
		{"navigate", "the address", args{"url": "https://claude.ai/" + madeUpToken + "/x"}},
		{"screenshot", "the address", args{"url": "https://claude.ai/new?q=" + strings.Replace(madeUpToken, "_", "%5F", 1) + "&x=1"}},
	} {
		denied, question := bed.Fails("denied", c.tool, c.args), h.wantAsked(t, 1)
		wantContains(t, question, "SendSecret", "github-pat in "+c.where)
		wantLacks(t, fmt.Sprint(denied, question), madeUpToken[4:])
	}
	for tool, bad := range map[string]args{"navigate": {"url": "https://example.com/" + madeUpToken}, "extract": {"session_id": madeUpToken}, "prompt": {"provider": madeUpToken}} {
		wantLacks(t, fmt.Sprint(bed.Call(tool, bad)), madeUpToken[4:])
	}
	bed.WantBrowserUntouched()

	h.will("accept")
	answer := "The token `" + madeUpToken + "` has expired."
	web.Script("claude", sites.Script{Answer: answer})
	reply := bed.Call("prompt", args{"provider": "claude", "message": message})
	wantAnswer(t, reply, answer)
	wantAnswer(t, bed.Call("result", args{"conversation_url": reply.Conversation}), answer)
	wantSent(t, web, "claude", message)
	bed.Must("prompt", args{"provider": "kaggle", "message": message})
	h.wantAsked(t, 2)
	wantNoTokenStored(t, bed.Home)
	wantNoTokenStored(t, logs)
	wantContains(t, testbed.Run(t, testbed.Command(t, bed.Home, "runs", "show", reply.RunID), "").Stdout, "Why is [secret removed] refused?", "`[secret removed]` has expired")
}

func TestThePolicyCanDenyOrAllowSecrets(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, h := sites.Start(t), &human{action: "accept"}
	prompt := args{"provider": "claude", "message": madeUpToken}
	wantContains(t, startAsking(t, "", h.client(), "deny_operations: [SendSecret]", "").Fails("denied", "prompt", prompt).Content, "github-pat", "operation.denied")
	bed := startAsking(t, "", h.client(), "allow_operations: [send_secret]", "", siteFlags(web)...)
	wantAnswer(t, bed.Call("prompt", prompt), sites.RichAnswer)
	h.wantAsked(t, 0)
	wantNoTokenStored(t, bed.Home)
}
