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
	if len(e.Findings) > 0 {
		fields = append(fields, "findings="+strings.Join(e.Findings, ","))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Detail)) {
		fields = append(fields, name+"="+e.Detail[name])
	}
	rest := strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " ")
	return Line(fmt.Sprintf("%4d %s %-8s %-12s %s %s", e.Seq, e.Time.Local().Format(time.DateTime), e.Kind, verdict, e.Tool, rest))
}
