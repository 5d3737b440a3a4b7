package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// Each page is a working chat, with something on it that has fooled other drivers.
func TestHealthyPageIsNotTakenForAChallengeOrASignIn(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	decoys := map[string]string{
		"report-27-dormant-challenge": `<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>
			<div class="cf-turnstile" hidden><input name="cf-turnstile-response"></div>
			<div class="grecaptcha-badge"><iframe src="/recaptcha/api2/anchor"></iframe></div>
			<iframe src="/recaptcha/api2/bframe" style="visibility: hidden"></iframe>`,
		"report-27-challenge-words": `<title>Just a moment...</title>
			<p>Why does Cloudflare say "Verify you are human", and then "you have been blocked"?</p>`,
		"report-27-slow-to-load": `<title>Just a moment...</title><p>Loading</p><style id="veil">textarea, button { display: none }</style>
			<script>setTimeout(() => veil.remove(), 1500)</script>`,
		"report-28-chat-titles": `<title>Login page ideas</title>
			<nav><a href="#">Login page ideas</a><button>Sign in with Google fails</button><div role="status">Too many requests in nginx</div></nav>`,
		"report-28-earlier-answer": `<div class="markdown"><h2>Log in</h2><div role="alert">You have reached your daily limit</div>
			<input type="password"><input autocomplete="one-time-code"></div>`,
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/shapes")); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(folder, "raw-text.html"))
	if err != nil {
		t.Fatal(err)
	}
	chats, flags := map[string]*plainChat{}, []string{}
	for name, decoy := range decoys {
		chats[name] = servePlainChat(t, writeFile(t, filepath.Join(folder, name+".html"), "<!doctype html>"+decoy+string(page)))
		flags = append(flags, "--provider", name+"="+chats[name].address)
	}
	server := testbed.Start(t, flags...)
	for name, chat := range chats {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAnswer(t, server.For(t).Call("prompt", args{"provider": name, "message": "Hello"}), fmt.Sprintf(chat.answer, 1))
		})
	}
}
