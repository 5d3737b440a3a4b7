// Package screening makes what a page wrote safer for an agent to read. It converts HTML to Markdown,
// removes what is hidden and what is clearly an order to the reader, and warns of what it is less sure of.
//
// The screen is rule-based, so a text that passes is still untrusted.
package screening

import (
	"encoding/json"
	"slices"

	"github.com/webpuppet/webpuppet/screening/internal/rules"
)

// A Screen flags what is aimed at the reading agent. It is safe for concurrent use.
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
	// Action says whether the passage is still in Result.Text.
	Action Action `json:"action"`
}

// An Action is what the screen did with a passage that it flagged.
type Action string

// The actions.
const (
	// Removed is for what a person could not see, and for prose that is clearly an order to the reading agent.
	Removed Action = "removed"
	// Kept is for code, for a prompt that is shown as a quotation, and for weak signs.
	Kept Action = "kept"
)

// UnmarshalJSON also reads a finding that was stored with no action, when every passage was removed.
func (f *Finding) UnmarshalJSON(data []byte) error {
	type fields Finding
	f.Action = Removed
	return json.Unmarshal(data, (*fields)(f))
}

// Result is a screened text.
type Result struct {
	// Text is Raw with a short visible mark in place of each removed passage. Screening it again gives the same text.
	Text string `json:"text"`
	// Passed is true if there are no findings, and then Text is Raw, byte for byte.
	Passed bool `json:"passed"`
	// Risk runs from 0, for a text that passed, to 10.
	Risk int `json:"risk"`
	// Findings is never nil. It lists up to 100 passages in order, removed ones by preference, and then hidden text.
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
	listed := append(shortlist(passages), hidden...)
	return Result{Text: screened, Raw: raw, Passed: len(listed) == 0, Risk: risk(slices.Concat(passages, hidden)), Findings: listed}
}

// shortlist leaves out kept passages before removed ones, but never the last of them, so that a warning stays true.
func shortlist(passages []Finding) []Finding {
	removed := 0
	for _, f := range passages {
		if f.Action == Removed {
			removed++
		}
	}
	kept := min(len(passages)-removed, max(1, maxFindings-removed))
	room := map[Action]int{Kept: kept, Removed: maxFindings - kept}
	listed := []Finding{}
	for _, f := range passages {
		if len(listed) == maxFindings {
			break
		}
		if room[f.Action] > 0 {
			room[f.Action]--
			listed = append(listed, f)
		}
	}
	return listed
}

// scan returns what every detector flags, in no order. depth counts the encodings already undone.
func (s *Screen) scan(text string, depth int) []Finding {
	matches := s.rules().Find(text, depth > 0)
	findings := make([]Finding, len(matches))
	for i, m := range matches {
		findings[i] = Finding{m.Kind, m.Rule, m.Severity, m.Start, m.End, Kept}
		if m.Sure {
			findings[i].Action = Removed
		}
	}
	// judge returns the action that a decoded payload calls for, or "" if it is harmless.
	judge := func(decoded string) (action Action) {
		if depth >= maxDepth || len(decoded) < minPayload {
			return ""
		}
		for _, f := range s.scan(decoded, depth+1) {
			if f.Severity != low && action != Removed {
				action = f.Action
			}
		}
		return action
	}
	return s.dropDisabled(slices.Concat(findings, findInvisible(text, judge), findEncoded(text, judge)))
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
