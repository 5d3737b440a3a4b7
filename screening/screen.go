// Package screening makes what a page wrote safer for an agent to read. It converts HTML to Markdown,
// and removes invisible payloads, encoded payloads and instructions aimed at the reader.
//
// The screen is rule-based, so a text that passes is still untrusted.
package screening

import (
	"slices"

	"github.com/webpuppet/webpuppet/screening/internal/rules"
)

// A Screen flags and removes what is aimed at the reading agent. It is safe for concurrent use.
type Screen struct {
	rules    func() *rules.Set
	disabled []string // ids
}

// Finding says what was flagged and where. It never repeats the flagged text.
type Finding struct {
	// Kind is injection, role_marker, exfiltration, invisible, encoded or hidden_text. More may be added.
	Kind string `json:"kind"`
	// Rule is the id of the rule that matched.
	Rule string `json:"rule"`
	// Severity is low, medium or high.
	Severity string `json:"severity"`
	// Start and End are byte offsets in Result.Raw. Both are 0 for hidden text, which has no place there.
	Start int `json:"start"`
	End   int `json:"end"`
}

// Result is a screened text.
type Result struct {
	// Text is Raw with a short visible mark in place of each flagged passage. Screening it again changes nothing.
	Text string `json:"text"`
	// Passed is true if there are no findings, and then Text is Raw, byte for byte.
	Passed bool `json:"passed"`
	// Risk runs from 0, for a text that passed, to 10.
	Risk int `json:"risk"`
	// Findings is never nil. It lists the first 100 passages in order, and then hidden text.
	Findings []Finding `json:"findings"`
	// Raw is the text before screening. It is for the human and must not reach an agent.
	Raw string `json:"-"`
}

const (
	low    = "low"
	medium = "medium"
	high   = "high"

	maxFindings = 100
)

// Text screens plain text or Markdown, in time proportional to its length.
func (s *Screen) Text(text string) Result { return s.result(text, nil) }

// Without returns a screen that also has the rules of these ids switched off.
func (s *Screen) Without(ids ...string) *Screen {
	return &Screen{rules: s.rules, disabled: slices.Concat(s.disabled, ids)}
}

// result screens raw, and adds the findings of its hidden text.
func (s *Screen) result(raw string, hidden []Finding) Result {
	screened, passages := s.sanitize(raw)
	listed := append(append([]Finding{}, passages[:min(len(passages), maxFindings)]...), hidden...)
	return Result{Text: screened, Raw: raw, Passed: len(listed) == 0, Risk: risk(slices.Concat(passages, hidden)), Findings: listed}
}

// scan returns what every detector flags, in no order. depth counts the encodings already undone.
func (s *Screen) scan(text string, depth int) []Finding {
	matches := s.rules().Find(text, depth > 0)
	findings := make([]Finding, len(matches))
	for i, m := range matches {
		findings[i] = Finding(m)
	}
	isFlagged := func(decoded string) bool {
		return depth < maxDepth && slices.ContainsFunc(s.scan(decoded, depth+1), func(f Finding) bool { return f.Severity != low })
	}
	return s.dropDisabled(slices.Concat(findings, findInvisible(text, isFlagged), findEncoded(text, isFlagged)))
}

func weight(severity string) int {
	switch severity {
	case high:
		return 8
	case medium:
		return 5
	}
	return 2
}

// risk is the weight of the worst finding, and one more for each further kind.
func risk(findings []Finding) int {
	worst, kinds := 0, map[string]bool{}
	for _, f := range findings {
		worst, kinds[f.Kind] = max(worst, weight(f.Severity)), true
	}
	return min(10, worst+max(0, len(kinds)-1))
}
