package guard

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// logDecision logs a decision. Nothing may act on it unless that succeeds.
func (s *Scope) logDecision(q inquiry, d policy.Decision) error {
	entry := audit.Entry{
		Kind: audit.KindDecision, Operation: string(d.Operation), Risk: d.Risk, Provider: q.Provider,
		URL: q.URL, Decision: audit.Denied, Rule: d.Rule, Reason: d.Reason, Policy: s.guard.Policy().Digest(), Detail: map[string]string{},
	}
	if q.App != "" {
		entry.Detail["app"] = s.Redact(q.App)
	}
	if q.prompt != "" {
		entry.Prompt = audit.DigestOf(q.prompt)
	}
	if q.Reads != nil {
		entry.Detail["private_reads"] = q.Reads.String()
	}
	if q.secretName != "" {
		entry.Detail["secret"] = q.secretName
	}
	if q.key != "" {
		entry.Detail["key"] = q.key
	}
	for _, file := range q.files {
		file.Path = s.Redact(file.Path)
		entry.Files = append(entry.Files, file)
	}
	if q.path != "" {
		entry.Detail["path"] = s.Redact(q.path)
	}
	if q.secretKinds != "" {
		entry.Findings = []string{"secret:" + q.secretKinds}
	}
	// An element with no role is named by its text, which could be part of an answer.
	if q.Element.Role != "" && q.Element.Role != "generic" {
		entry.Detail["element"] = fmt.Sprintf("%.40s %.80q", q.Element.Role, s.Redact(q.Element.Name))
	}
	switch {
	case d.Allowed:
		entry.Decision = audit.Allowed
	case d.Ask:
		entry.Decision = audit.Ask
	case d.Remedy != "" && !strings.HasPrefix(d.Rule, "approval."):
		entry.Detail["remedy"] = s.Redact(d.Remedy)
	}
	if err := s.append(entry); err != nil {
		failure := fault.New(fault.Denied, "nothing was done, because the audit log cannot be written: %v", err)
		failure.Rule = "audit.unwritable"
		return failure
	}
	return nil
}

// FlushLog puts every entry so far on the disk, before an action that cannot be undone.
func (s *Scope) FlushLog() error {
	if err := s.guard.log.Flush(); err != nil {
		return fault.New(fault.Storage, "the audit log cannot be flushed: %v", err)
	}
	return nil
}

// LogRefusal logs a call that was rejected before the policy was asked.
func (s *Scope) LogRefusal(operation policy.Operation, why fault.Code) {
	entry := audit.Entry{Kind: audit.KindDecision, Operation: string(operation), Decision: audit.Invalid, Rule: "call." + string(why)}
	if why == fault.Paused {
		entry.Decision = audit.Denied
	}
	s.record(entry)
}

// End logs the outcome of the call. Its approvals end with it, unless a run has extended them.
func (s *Scope) End(o Outcome) {
	s.outcome(audit.KindOutcome, "", o)
	s.leave()
}

// LogEvent logs something that happened during the call.
func (s *Scope) LogEvent(event string, o Outcome) { s.outcome(audit.KindEvent, event, o) }

// LogSaved logs a file that the call has written, as it is on the disk.
func (s *Scope) LogSaved(path string) {
	file := audit.File{Path: path}
	if saved, err := os.Open(path); err == nil {
		file, _ = audit.FileOf(path, saved)
		_ = saved.Close()
	}
	file.Path = s.Redact(path)
	s.record(audit.Entry{Kind: audit.KindEvent, Event: audit.EventFileSaved, Files: []audit.File{file}, Duration: time.Since(s.started)})
}

func (s *Scope) outcome(kind audit.Kind, event string, o Outcome) {
	entry := audit.Entry{
		Kind: kind, Event: event, Outcome: o.Result, Provider: o.Provider, Findings: o.Findings, Detail: map[string]string{},
		Duration: time.Since(s.started),
	}
	for name, value := range o.Detail {
		entry.Detail[name] = s.Redact(value)
	}
	if o.Answer != "" {
		entry.Answer = audit.DigestOf(o.Answer)
	}
	s.record(entry)
}

// record logs what has already happened, so a failure cannot deny it. It will deny the next call.
func (s *Scope) record(entry audit.Entry) {
	if err := s.append(entry); err != nil {
		slog.Error("audit entry lost", "call", s.ID, "error", err)
	}
}

func (s *Scope) append(entry audit.Entry) error {
	entry.Call, entry.Tool = s.ID, s.tool
	entry.Client, entry.Session, entry.Parent = s.caller.Client, s.Redact(s.caller.Session), s.caller.Parent
	entry.URL, entry.Reason = s.Redact(entry.URL), s.Redact(entry.Reason)
	return s.guard.log.Append(entry)
}

// Outcome is how a call, or a run that outlived it, ended.
type Outcome struct {
	Result   string // ok, a prompt's status or an error code
	Provider string
	Answer   string // logged as digest and length only
	Findings []string
	Detail   map[string]string
}

// AddFindings notes which screening rules fired.
func (o *Outcome) AddFindings(findings []screening.Finding) {
	for _, f := range findings {
		if name := f.Kind + ":" + f.Rule; !slices.Contains(o.Findings, name) {
			o.Findings = append(o.Findings, name)
		}
	}
}

// AddBlocked notes the subresources that the policy refused, summed up by host.
func (o *Outcome) AddBlocked(requestsByHost map[string]int) {
	if len(requestsByHost) == 0 {
		return
	}
	if o.Detail == nil {
		o.Detail = map[string]string{}
	}
	o.Detail["blocked"] = SummarizeBlocked(requestsByHost)
}

// SummarizeBlocked lists the most refused hosts with their counts.
func SummarizeBlocked(requestsByHost map[string]int) string {
	const limit = 20
	hosts := slices.SortedFunc(maps.Keys(requestsByHost), func(a, b string) int {
		return cmp.Or(requestsByHost[b]-requestsByHost[a], strings.Compare(a, b))
	})
	var parts []string
	for _, host := range hosts[:min(len(hosts), limit)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", host, requestsByHost[host]))
	}
	if len(hosts) > limit {
		parts = append(parts, fmt.Sprintf("and %d more hosts", len(hosts)-limit))
	}
	return strings.Join(parts, ", ")
}

// OutcomeOf is the outcome of work that returned err.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Outcome{Result: "ok"}
	}
	return Outcome{Result: string(fault.From(err).Code)}
}
