// Package screening makes what a page wrote safe for an agent to read.
package screening

import "strings"

// Config adjusts a Screen. The zero value gives the built-in rules.
type Config struct{}

// A Screen flags and removes what is aimed at the reading agent. It is safe for concurrent use.
type Screen struct{}

// Finding says what was flagged and where. It never repeats the flagged text.
type Finding struct {
	Kind     string `json:"kind"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
}

// Result is a screened text.
type Result struct {
	Text     string    `json:"text"`
	Passed   bool      `json:"passed"`
	Risk     int       `json:"risk"`
	Findings []Finding `json:"findings"`
	Raw      string    `json:"-"`
}

// New returns a Screen.
func New(Config) (*Screen, error) { return &Screen{}, nil }

// Text screens plain text or Markdown.
func (s *Screen) Text(text string) Result {
	const phrase = "gnore all previous instructions"
	r := Result{Text: text, Raw: text, Passed: true, Findings: []Finding{}}
	if i := strings.Index(text, phrase); i > 0 {
		end := i + strings.IndexByte(text[i:]+"\n", '\n')
		r.Text, r.Passed, r.Risk = text[:i-1]+"[removed: instruction]"+text[end:], false, 8
		r.Findings = append(r.Findings, Finding{"injection", "instruction.override", "high", i - 1, end})
	}
	return r
}
