package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/policy"
)

// Question says exactly what would happen if the human approved. It has no secret in it.
type Question struct {
	Operation policy.Operation `json:"operation"`
	Risk      int              `json:"risk"`
	// Facts are each one line. What an agent or a page wrote is quoted, so that it cannot pose as another.
	Facts []Fact `json:"facts"`
	// Text is the start of what would be sent, of which the facts have less.
	Text string `json:"text,omitempty"`
	// Place is the site or app for which the human may allow this until the client disconnects. It is empty if they may not.
	Place string `json:"place,omitempty"`
}

// Fact is one line of a Question.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Title is the question without its facts.
func (q Question) Title() string {
	return fmt.Sprintf("Allow %s (risk %d of 10)?", q.Operation, q.Risk)
}

func (q Question) String() string {
	lines := []string{q.Title(), ""}
	for _, f := range q.Facts {
		lines = append(lines, f.Name+": "+f.Value)
	}
	return strings.Join(lines, "\n")
}

// Answer is what the human said. Anything but Once and ForPlace declines.
type Answer string

// The answers.
const (
	Declined Answer = "decline"
	Once     Answer = "once"
	// ForPlace allows the same for this client at the question's Place, until the client disconnects.
	ForPlace Answer = "place"
)

// Approves reports whether the answer is a yes.
func (a Answer) Approves() bool { return a == Once || a == ForPlace }

// Asker puts a question to the human. An error says why there was no answer.
type Asker func(ctx context.Context, q Question) (Answer, error)

// Ask calls the Asker, or fails if it is nil.
func (ask Asker) Ask(ctx context.Context, q Question) (Answer, error) {
	if ask == nil {
		return Declined, errors.New("nobody can be asked here")
	}
	return ask(ctx, q)
}

func (s *Scope) question(q inquiry, d policy.Decision) Question {
	const maxListed = 50
	out := Question{Operation: d.Operation, Risk: d.Risk, Text: fmt.Sprintf("%.20000s", s.Redact(q.prompt))}
	add := func(wanted bool, name, format string, args ...any) {
		if wanted {
			out.Facts = append(out.Facts, Fact{name, fmt.Sprintf(format, args...)})
		}
	}
	add(s.caller.Client != "", "Client", "%.120q", s.caller.Client)
	if address, err := policy.CanonicalURL(q.URL); err == nil {
		address.User = nil // a user name could pose as the host
		add(true, "Site", "%.2000s", s.Redact(address.String()))
	}
	add(q.App != "", "App", "%.400q", s.Redact(q.App))
	add(q.Element != policy.Element{}, "Element", "%q", fmt.Sprintf("%.40s: %.120s", q.Element.Role, s.Redact(q.Element.Name)))
	add(q.Element.Context != "", "Beside it", "%.200q", s.Redact(q.Element.Context))
	add(q.key != "", "Key", "%q", q.key)
	add(q.prompt != "", fmt.Sprintf("Text (%d bytes)", len(q.prompt)), "%.200q", out.Text)
	add(q.path != "", "Path", "%q", s.Redact(q.path))
	for _, file := range q.files[:min(len(q.files), maxListed)] {
		add(true, "File", "%q (%s)", s.Redact(file.Path), humanize.Bytes(uint64(file.Length)))
	}
	add(len(q.files) > maxListed, "Further files", "%d", len(q.files)-maxListed)
	add(q.secretKinds != "", "Secret", "%s", q.secretKinds)
	add(q.secretName != "", "Secret", "the owner's %s", q.secretName)
	add(true, "Tool", "%s", s.tool)
	add(true, "Why", "%.800s", strings.Join(strings.Fields(s.Redact(d.Reason)), " "))
	isPair := d.Rule == policy.PrivateDataRule
	add(isPair, "A yes holds", "for what has been read so far and %s, until the client disconnects", destination(q.Request))
	if s.caller.Standing != nil && (!isPair || strings.Contains(d.Reason, "; ")) {
		out.Place = cmp.Or(originOf(q.URL), s.Redact(q.App))
	}
	return out
}

func originOf(address string) string {
	if u, err := policy.CanonicalURL(address); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return ""
}
