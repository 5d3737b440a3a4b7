package e2e

import (
	"regexp"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// driven is a session of its own on a server with the page tools.
type driven struct {
	*testbed.Bed
	t       testing.TB
	session string
	origin  string
	// spent counts the bytes of all results.
	spent int
}

func startPageTools(t testing.TB, flags ...string) *testbed.Bed {
	return testbed.Start(t, append([]string{"--tools", "page", "--policy", "permissive", "--max-sessions", "40"}, flags...)...)
}

func driveAt(t testing.TB, server *testbed.Bed, address string) *driven {
	t.Helper()
	d := &driven{Bed: server.For(t), t: t, origin: address}
	d.session = d.OpenSession(nil)
	t.Cleanup(func() { d.call("session_close", nil) })
	d.do("navigate", args{"url": address})
	return d
}

// drive opens a page, which may have others beside it: their paths and HTML, in turn.
func drive(t testing.TB, server *testbed.Bed, html string, more ...string) *driven {
	t.Helper()
	pages := map[string]string{"/": "<meta charset=utf-8>" + html}
	for i := 0; i < len(more); i += 2 {
		pages[more[i]] = more[i+1]
	}
	return driveAt(t, server, servePages(t, pages))
}

func (d *driven) call(tool string, given args) testbed.Reply {
	d.t.Helper()
	reply := d.Call(tool, withArgs(args{"session_id": d.session}, given))
	d.spent += len(reply.Content)
	d.t.Logf("%s %v\n%s", tool, given, reply.Content[:min(len(reply.Content), 3000)])
	return reply
}

// do calls a tool that must succeed, and say each of the given things.
func (d *driven) do(tool string, given args, says ...string) string {
	d.t.Helper()
	reply := d.call(tool, given)
	if reply.IsError {
		d.t.Fatalf("%s failed", tool)
	}
	wantContains(d.t, reply.Content, says...)
	return reply.Content
}

func (d *driven) fails(code, tool string, given args, says ...string) string {
	d.t.Helper()
	reply := d.call(tool, given)
	if code == "denied" {
		reply = declineIfAsked(d.t, d.Bed, reply)
	}
	if reply.Code() != code {
		d.t.Fatalf("%s: want error %s", tool, code)
	}
	wantContains(d.t, reply.Content, says...)
	return reply.Content
}

func (d *driven) click(target string, says ...string) string {
	d.t.Helper()
	return d.do("click", args{"target": target}, says...)
}

func (d *driven) see(says ...string) string {
	d.t.Helper()
	return d.do("snapshot", nil, says...)
}

// ref returns the first ref after some text in a result.
func (d *driven) ref(result, after string) string {
	d.t.Helper()
	match := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(after) + `.*?\[ref=(e\d+)\]`).FindStringSubmatch(result)
	if match == nil {
		d.t.Fatalf("no ref after %q", after)
	}
	return match[1]
}

// crossSite serves pages from another site than servePages does.
func crossSite(t testing.TB, pages map[string]string) string {
	return regexp.MustCompile(`127\.0\.0\.1`).ReplaceAllString(servePages(t, pages), "localhost")
}

// sayer gives a page an element in which its handlers say what happened.
const sayer = `<output id=said></output><script>const say = (...words) => { said.textContent = words.join(' ') }</script>`

// trials runs subtests side by side on one server.
func trials(t *testing.T) func(name string, trial func(t *testing.T)) {
	return func(name string, trial func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial(t)
		})
	}
}
