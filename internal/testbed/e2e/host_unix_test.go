//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

var echoing = sites.Script{AnswerTo: func(prompt string) string { return "This is the answer to " + prompt + "." }}

// The full run has 200 prompts, and keeps one open for 90 s.
func TestEightProcessesPromptAtOnceInOneBrowser(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	each, longest := 1, time.Duration(0)
	if os.Getenv("WEBPUPPET_TEST_ALL") != "" {
		each, longest = 25, 90*time.Second
	}
	web, home, log := sites.Start(t), t.TempDir(), filepath.Join(t.TempDir(), "log")
	flags := siteFlags(web)
	web.Script("claude", heldMidway)
	web.Script("chatgpt", echoing)
	patient := testbed.StartIn(t, home, append(flags, "--log-file", log)...)
	long, began := startHeld(t, web, patient, args{"provider": "claude", "message": "Take your time"}), time.Now()

	var (
		all   sync.WaitGroup
		asked []string
	)
	for client := range 8 {
		var messages []string
		for i := range each {
			messages = append(messages, fmt.Sprintf("question %d of client %d", i, client))
		}
		asked = append(asked, messages...)
		if client >= 4 {
			all.Go(func() {
				for _, message := range messages {
					out := testbed.Run(t, testbed.Command(t, home, append(slices.Clone(flags), "prompt", "chatgpt", message)...), "")
					if out.ExitCode != 0 || out.Stdout != echoing.AnswerTo(message)+"\n" {
						t.Errorf("%s: %+v", message, out)
					}
				}
			})
			continue
		}
		bed := patient
		if client > 0 {
			bed = testbed.StartIn(t, home, flags...)
		}
		// Together the servers have more open than may have tabs, but not so many that a command waits past its time limit.
		open := make(chan struct{}, 9)
		for _, message := range messages {
			all.Go(func() {
				open <- struct{}{}
				defer func() { <-open }()
				if reply := toTheEnd(bed, bed.Call("prompt", args{"provider": "chatgpt", "message": message})); reply.Status != work.Complete || reply.Text != echoing.AnswerTo(message) {
					t.Errorf("%s:\n%s", message, reply.Content)
				}
			})
		}
	}
	all.Wait()
	for time.Since(began) < longest {
		wantStatus(t, patient.Call("result", args{"run_id": long.RunID, "wait_seconds": 1}), work.Running)
	}
	web.Release("claude")
	wantAnswer(t, toTheEnd(patient, long), twoHalves)

	var sent []string
	for _, prompt := range web.Received("chatgpt") {
		sent = append(sent, prompt.Text)
	}
	if slices.Sort(sent); !slices.Equal(sent, slices.Sorted(slices.Values(asked))) {
		t.Errorf("the site got %q", sent)
	}
	patient.Stop()
	if started := strings.Count(readFile(t, log), "browser started"); started != 1 {
		t.Errorf("%d browsers were started", started)
	}
	for _, name := range []string{"testbed", "cli"} {
		if !slices.ContainsFunc(patient.Audit(), func(e audit.Entry) bool { return e.Client == name && e.Event == "run_ended" }) {
			t.Errorf("the log has no run of %s", name)
		}
	}
}

func TestClientsOfOneHost(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	web, home, folder := sites.Start(t), t.TempDir(), t.TempDir()
	form := servePages(t, map[string]string{"/": `<title>Form</title><input aria-label=Note>`})
	flags := siteFlags(web, "--allow-domain", form, "--profile-wait", "0s")
	typing := writeFile(t, filepath.Join(t.TempDir(), "typing.yaml"), "allow_operations: [TypeText, Click]\n")
	first := testbed.StartIn(t, home, append(flags, "--policy", typing, "--tools", "page", "--allow-dir", folder)...)
	second := testbed.StartIn(t, home, append(flags, "--tools", "page")...)
	// This one's policy reaches a host more.
	rival := testbed.StartIn(t, home, append(flags, "--allow-domain", "wider.example")...)
	web.Script("chatgpt", echoing)
	step := func(name string, do func(t *testing.T, first, second, rival *testbed.Bed)) {
		t.Run(name, func(t *testing.T) { do(t, first.For(t), second.For(t), rival.For(t)) })
	}

	step("none starts before a browser is needed, and its socket is the user's", func(t *testing.T, first, _, _ *testbed.Bed) {
		if first.Must("browser_status", nil); len(testbed.Hosts(home)) > 0 {
			t.Error("a host was started")
		}
		first.Must("navigate", args{"url": form})
		records, _ := filepath.Glob(filepath.Join(home, "hosts", "*.json"))
		var record struct{ Address string }
		_ = json.Unmarshal([]byte(readFile(t, records[0])), &record)
		for _, path := range []string{record.Address, filepath.Dir(record.Address)} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s: %v, %v", path, info, err)
			}
		}
	})
	step("each has its own policy, folders and sessions", func(t *testing.T, first, second, _ *testbed.Bed) {
		first.Must("type", args{"target": "input", "text": "Do not lose this"})
		second.Fails("not_found", "extract", nil)
		second.Must("navigate", args{"url": form})
		second.Fails("denied", "type", args{"target": "input", "text": "No"})
		second.Fails("denied", "screenshot", args{"path": filepath.Join(folder, "page.png")})
		first.Must("screenshot", args{"path": filepath.Join(folder, "page.png")})
		session := first.OpenSession(nil)
		second.Fails("not_found", "session_close", args{"session_id": session})
		first.Must("session_close", args{"session_id": session})
		if browserPID(first) != browserPID(second) {
			t.Error("they have two browsers")
		}
	})
	step("the same words in two default sessions are two prompts", func(t *testing.T, _, second, _ *testbed.Bed) {
		third := testbed.StartIn(t, home, flags...)
		prompt := args{"provider": "chatgpt", "message": "Go on", "session_id": "default", "wait_seconds": 0}
		mine, theirs := second.Must("prompt", prompt), third.Must("prompt", prompt)
		third.Fails("not_found", "result", args{"run_id": mine.RunID})
		if mine, theirs = toTheEnd(second, mine), toTheEnd(third, theirs); mine.Conversation == theirs.Conversation {
			t.Errorf("both are in %s", mine.Conversation)
		}
		wantSent(t, web, "chatgpt", "Go on", "Go on")
	})
	step("another policy waits for typed text, says so, and goes on by itself", func(t *testing.T, first, second, rival *testbed.Bed) {
		asking := rival.Must("prompt", args{"provider": "chatgpt", "message": "my turn", "wait_seconds": 0})
		testbed.Until(t, "the reason", func() bool {
			asking = rival.Call("result", args{"run_id": asking.RunID, "wait_seconds": 0.2})
			wantStatus(t, asking, work.Running)
			return strings.Contains(asking.Progress, "typed text")
		})
		wantContains(t, asking.Content, fmt.Sprint("pid ", first.Process.Pid))
		opening := rival.Must("navigate", args{"url": form})
		wantStatus(t, opening, work.Running)
		wantContains(t, opening.Content, "typed text")
		wantContains(t, rival.Fails("busy", "navigate", args{"url": form}).Content, opening.RunID)
		wantContains(t, rival.Fails("busy", "extract", nil).Content, opening.RunID)
		second.Must("navigate", args{"url": form})
		wantContains(t, commandsIn(t, home)(0, "doctor", "--profile-wait", "0s"), "your clients are using it")
		wantContains(t, first.Must("snapshot", nil).Content, "Do not lose this")

		first.Must("type", args{"target": "input", "text": ""})
		wantAnswer(t, toTheEnd(rival, asking), echoing.AnswerTo("my turn"))
		opened := toTheEnd(rival, opening)
		wantStatus(t, opened, work.Complete)
		wantContains(t, opened.Content, "Form")
		refused := toTheEnd(first, first.Call("click", args{"target": "input"}))
		wantContains(t, refused.Content, "nothing was done", "loaded again")
	})
	step("a call that the host dies in goes on at the next", func(t *testing.T, first, second, _ *testbed.Bed) {
		web.Script("claude", heldMidway)
		prompt := args{"provider": "claude", "message": "Outlive the host", "session_id": first.OpenSession(nil)}
		answered := make(chan testbed.Reply)
		go func() { answered <- first.Call("prompt", prompt) }()
		testbed.Until(t, "the conversation's address", func() bool {
			return strings.Contains(commandsIn(t, home)(0, "runs", "list", "--json", "-n", "1"), "https://claude.ai/chat/")
		})
		first.KillHost()
		web.Release("claude")
		wantAnswer(t, toTheEnd(first, <-answered), twoHalves)
		wantSent(t, web, "claude", "Outlive the host")
		wantContains(t, second.Must("navigate", args{"url": form}).Content, "another has started")
	})
	step("one whose file has changed meanwhile is not sent again", func(t *testing.T, first, _, _ *testbed.Bed) {
		web.Script("mistral", heldMidway)
		file := writeFile(t, filepath.Join(folder, "notes.txt"), "before")
		answered := make(chan testbed.Reply)
		go func() {
			answered <- first.Call("prompt", args{"provider": "mistral", "message": "Read this", "files": []string{file}})
		}()
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("mistral") })
		writeFile(t, file, "and afterwards")
		first.KillHost()
		web.Release("mistral")
		wantContains(t, (<-answered).Content, "interrupted", "may have been sent", "do not send it again", "run_id `r_")
		wantSent(t, web, "mistral", "Read this")
	})
	step("a run outlives its client, and the host ends with it", func(t *testing.T, first, second, rival *testbed.Bed) {
		web.Script("gemini", heldMidway)
		asking := append(slices.Clone(flags), "prompt", "gemini", "Outlive the command")
		command := testbed.Command(t, home, asking...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("gemini") })
		_, _ = command.Process.Signal(syscall.SIGTERM), command.Wait()
		web.Release("gemini")
		wantContains(t, commandsIn(t, home)(0, asking...), twoHalves)
		wantSent(t, web, "gemini", "Outlive the command")

		web.Script("gemini", heldMidway)
		running := startHeld(t, web, first, args{"provider": "gemini", "message": "Outlive me", "session_id": first.OpenSession(nil)})
		_ = first.Process.Kill()
		second.Stop()
		rival.Stop()
		web.Release("gemini")
		wantNothingLeft(t, home)
		wantContains(t, commandsIn(t, home)(0, "runs", "show", running.RunID), "complete", twoHalves)
	})
}

func TestAFlowAndAScriptOutliveTheirClient(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var arrived, finished atomic.Int64
	gone := make(chan struct{})
	origin, home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/first":
			arrived.Add(1)
			<-gone
		case "/last":
			finished.Add(1)
		}
		_, _ = io.WriteString(w, "<!doctype html><p>A page</p>")
	}), t.TempDir()
	bed := testbed.StartIn(t, home, "--allow-domain", origin, "--tools", "flow,script")
	for tool, given := range map[string]args{
		"run_flow": {"flow": fmt.Sprintf("- call: {tool: navigate, args: {url: %s/first}}\n- call: {tool: navigate, args: {url: %[1]s/last}}", origin)},
		"run":      {"code": fmt.Sprintf("await browser.navigate('%s/first'); await browser.navigate('%[1]s/last')", origin)},
	} {
		given["session_id"] = bed.OpenSession(args{"isolated": true})
		go func() { _, _ = bed.Session.CallTool(t.Context(), testbed.Params(tool, given)) }()
	}
	testbed.Until(t, "both to begin", func() bool { return arrived.Load() == 2 })
	_ = bed.Process.Signal(syscall.SIGTERM)
	testbed.Until(t, "the server to end", func() bool { return !processExists(bed.Process.Pid) })
	close(gone)
	if wantNothingLeft(t, home); finished.Load() != 2 {
		t.Errorf("%d of them finished", finished.Load())
	}
}
