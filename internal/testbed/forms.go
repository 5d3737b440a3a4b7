package testbed

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/call"
)

// Quoted matches what a page wrote in a result's text, with its marks.
var Quoted = regexp.MustCompile(`(?s)<untrusted-\w+>\n(.*?)\n</untrusted-\w+>`)

// checkForms holds every result of every test to this: a model that is shown only one form misses nothing.
func checkForms(t testing.TB, tool string, reply Reply, structured []byte) {
	t.Helper()
	if len(reply.Content) > call.MaxBytes || len(structured) > call.MaxBytes {
		t.Errorf("%s: its text has %d bytes and its structured content %d", tool, len(reply.Content), len(structured))
	}
	if reply.Data == nil {
		return
	}
	if len(reply.Images) > 0 && len(reply.Artifacts) == 0 { // an answer's picture is also a file
		t.Errorf("%s: structured content would hide its picture", tool)
	}
	var lead struct{ Warning, Untrusted, Message string }
	if err := json.Unmarshal(structured, &lead); err != nil {
		t.Errorf("%s: %v", tool, err)
	}
	if Quoted.MatchString(reply.Content) != (lead.Untrusted != "") {
		t.Errorf("%s: only one form says that a page wrote some of it:\n%s\n%s", tool, reply.Content, structured)
	}
	for line := range strings.Lines(Quoted.ReplaceAllString(reply.Content, "")) {
		if line = strings.TrimSpace(line); !strings.Contains(lead.Warning+lead.Message, line) && !strings.HasPrefix(line, "</untrusted-") {
			t.Errorf("%s: only its text says %q", tool, line)
		}
	}
}
