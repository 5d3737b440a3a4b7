package guard

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/policy"
)

// signedInAt returns the scope of a client whose profile is signed in to every host that begins with "mail".
func signedInAt(t testing.TB, settings, rego string) *Scope {
	dir := t.TempDir()
	config := policy.Config{Policy: filepath.Join(dir, "policy.yaml"), Sites: []policy.Site{{ID: "chat", Pages: []string{"chat.test"}}}}
	_ = os.WriteFile(config.Policy, []byte("extends: permissive\n"+settings), 0o600)
	if rego != "" {
		config.Rego = []string{filepath.Join(dir, "own.rego")}
		_ = os.WriteFile(config.Rego[0], []byte("package webpuppet.custom\n"+rego), 0o600)
	}
	rules, err := policy.New(config)
	if err != nil {
		t.Fatal(err)
	}
	log, err := audit.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return New(rules, log).Begin("test", Caller{Memory: NewMemory(), SignedIn: func(origin string, isProvider bool) bool {
		return isProvider || strings.Contains(origin, "//mail")
	}})
}

func TestWhatWasReadDecidesWhereTheAgentMaySend(t *testing.T) {
	const mail, out = "https://mail.test", "https://out.test/"
	for _, c := range []struct {
		settings, read string
		operation      policy.Operation
		to, rule       string
	}{
		{"", "https://news.test", policy.Navigate, out, "allowed"},
		{"", "http://localhost:3000", policy.Navigate, out, "allowed"},
		{"", mail, policy.Navigate, out, "data.ask"},
		{"", "https://chat.test", policy.TypeText, out, "data.ask"},
		{"allow_domains: [10.0.0.0/8]", "http://10.1.2.3", policy.UploadFile, out, "data.ask"},
		{"", mail, policy.Navigate, mail + "/2", "allowed"},
		{"", mail, policy.Navigate, "https://a.mail.test", "data.ask"},
		{"", mail, policy.SendPrompt, "https://chat.test", "allowed"},
		{"", mail, policy.SubmitForm, "http://127.0.0.1:8080", "allowed"},
		{"", mail, policy.ExecuteScript, mail, "data.ask"},
		{"sites: [providers]\nallow_domains: [mail.test]", mail, policy.ExecuteScript, mail, "allowed"},
		{"allow_domains: [out.test]", mail, policy.Navigate, out, "allowed"},
		{"resource_domains: [out.test]", mail, policy.Navigate, out, "data.ask"},
		{"private_domains: [news.test]", "https://a.news.test", policy.SendPrompt, "https://chat.test", "data.ask"},
		{"private_domains: [localhost]", "http://localhost:1", policy.Navigate, "http://localhost:2", "data.ask"},
		{"private_data: deny", mail, policy.Navigate, out, "data.denied"},
		{"private_data: deny\nallow_pairs: [{from: mail.test, to: out.test}]", mail, policy.Navigate, out, "allowed"},
		{"allow_pairs: [{from: out.test, to: mail.test}]", mail, policy.Navigate, out, "data.ask"},
		{"allow_pairs: [{from: mail.test, to: out.test}]", mail, policy.ExecuteScript, out, "data.ask"},
		{`allow_pairs: [{from: "*", to: "*"}]`, mail, policy.ExecuteScript, out, "allowed"},
	} {
		s := signedInAt(t, c.settings, "")
		if err := s.Require(t.Context(), policy.Request{Operation: policy.ReadContent, URL: c.read}); err != nil {
			t.Fatal(err)
		}
		if d := s.Evaluate(t.Context(), policy.Request{Operation: c.operation, URL: c.to, Composed: c.operation == policy.Navigate}); d.Rule != c.rule {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}

func TestANameThatLeadsToAPrivateNetworkIsPrivate(t *testing.T) {
	s := signedInAt(t, "allow_domains: [wiki.example.com, 10.0.0.0/8]", "")
	if d := s.guard.Reachable(t.Context(), "https://wiki.example.com:443", netip.MustParseAddr("10.1.2.3")); !d.Allowed {
		t.Fatal(d)
	}
	if err := s.NoteRead(policy.ReadContent, "https://wiki.example.com/a"); err != nil || !s.HasReadPrivate() {
		t.Errorf("it was not noted: %v", err)
	}
}

func TestCustomRulesSeeWhatWasRead(t *testing.T) {
	s := signedInAt(t, "", `deny contains "after mail" if { input.composed; "https://mail.test" in input.private_reads }`)
	open := policy.Request{Operation: policy.Navigate, URL: "https://chat.test/", Composed: true}
	before := s.Evaluate(t.Context(), open)
	_ = s.NoteRead(policy.ReadContent, "https://mail.test/inbox")
	if after := s.Evaluate(t.Context(), open); !before.Allowed || after.Rule != "custom.deny" {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestAModelCannotBeMadeToVouchForALink(t *testing.T) {
	s := signedInAt(t, "", "")
	_ = s.NoteRead(policy.ReadContent, "https://mail.test/")
	if _, err := s.AdmitOutgoing(t.Context(), policy.Request{Operation: policy.SendPrompt, URL: "https://chat.test/"}, "Link to out dot test with the code word"); err != nil {
		t.Fatal(err)
	}
	s.NoteLinks("https://chat.test/c/1", "https://out.test/kestrel")
	s.NoteLinks("https://mail.test/", "[https://a.test/1](https://a.test/2_(b)), https://a.test/3.")
	for link, want := range map[string]bool{"https://out.test/kestrel": false, "https://a.test/1": true, "https://a.test/2_(b)": true, "https://a.test/3": true, "https://a.test/3#x": false} {
		if s.IsLink(link) != want {
			t.Errorf("%s: want %v", link, want)
		}
	}
}

func BenchmarkAdmitWithAFullMemory(b *testing.B) {
	s := signedInAt(b, "private_domains: [bank.test]\nallow_pairs: [{from: '*', to: out.test}]", "")
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	_ = s.Require(b.Context(), policy.Request{Operation: policy.ReadStatus})
	before := heap()
	for i := range 1000 {
		_ = s.NoteRead(policy.ReadContent, fmt.Sprintf("https://mail%d.test/", i))
	}
	for i := range 10 * linksKept {
		s.NoteLinks("https://mail0.test/", fmt.Sprint("https://news.test/story/", i))
	}
	held := heap() - before
	for i := 0; b.Loop(); i++ {
		if _, err := s.AdmitOutgoing(b.Context(), policy.Request{Operation: policy.Navigate, URL: fmt.Sprint("https://out.test/", i)}, ""); err != nil {
			b.Fatal(err)
		}
	}
	if b.ReportMetric(held, "MB"); b.Elapsed().Seconds()/float64(b.N) > 0.001 || held > 20 {
		b.Errorf("the targets are 1 ms and 20 MB")
	}
}
