package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/audit"
)

// AuditLine formats an audit entry as one line.
func AuditLine(e audit.Entry) string {
	fields := []string{e.Operation, e.Provider, e.URL}
	verdict := cmp.Or(string(e.Decision), e.Outcome)
	switch e.Kind {
	case audit.KindDecision:
		if e.Decision != audit.Allowed {
			fields = append(fields, "rule="+e.Rule, e.Reason)
		}
	case audit.KindEvent:
		verdict, fields = e.Event, append([]string{e.Outcome}, fields...)
	case audit.KindOutcome:
		fields = append(fields, e.Duration.Round(time.Millisecond).String())
	}
	if e.Prompt != nil {
		fields = append(fields, fmt.Sprintf("prompt=%dB", e.Prompt.Length))
	}
	if e.Answer != nil {
		fields = append(fields, fmt.Sprintf("answer=%dB", e.Answer.Length))
	}
	for _, f := range e.Files {
		fields = append(fields, "file="+describeFile(f))
	}
	if len(e.Findings) > 0 {
		fields = append(fields, "findings="+strings.Join(e.Findings, ","))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Detail)) {
		fields = append(fields, name+"="+e.Detail[name])
	}
	rest := strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " ")
	return Line(fmt.Sprintf("%4d %s %-8s %-12s %s %s", e.Seq, e.Time.Local().Format(time.DateTime), e.Kind, verdict, e.Tool, rest))
}

func describeFile(f audit.File) string {
	return fmt.Sprintf("%q (%dB, sha256 %.12s)", f.Path, f.Length, f.SHA256)
}

// CallLine formats a call as one line, with what it touched.
func CallLine(c audit.Call) string {
	line := fmt.Sprintf("%s %-18s %-12s %-14s %-24s %-12s %6s", c.Began.Local().Format(time.DateTime), c.ID, cmp.Or(c.Client, "-"),
		strings.TrimPrefix(c.Tool, "webpuppet_"), cmp.Or(c.Site, "-"), cmp.Or(c.Outcome, "unfinished"), c.Took.Round(time.Millisecond))
	var notes []string
	for _, e := range c.Entries {
		if e.Decision == audit.Denied || strings.HasPrefix(e.Rule, "approval.") {
			notes = append(notes, "rule="+e.Rule)
		}
		for _, name := range []string{"element", "key", "blocked"} {
			if note := name + "=" + e.Detail[name]; e.Detail[name] != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, f := range c.Sent {
		notes = append(notes, "sent="+describeFile(f))
	}
	for _, f := range c.Saved {
		notes = append(notes, "saved="+describeFile(f))
	}
	return Line(strings.TrimRight(line+" "+strings.Join(slices.Compact(notes), " "), " "))
}
