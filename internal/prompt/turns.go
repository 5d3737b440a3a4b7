package prompt

import (
	"fmt"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// Turn is one message of a conversation. Only one from the store has more than its speaker and text.
type Turn struct {
	// Speaker is user or assistant.
	Speaker string    `json:"speaker"`
	Text    string    `json:"text"`
	RunID   string    `json:"run_id,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// Files has the paths of those that were sent.
	Files []string `json:"files,omitempty"`

	Status    work.Status        `json:"status,omitempty"`
	Model     string             `json:"model,omitempty"`
	Citations []adapter.Citation `json:"citations,omitempty"`
	Artifacts []Artifact         `json:"artifacts,omitempty"`
}

// TurnsOf returns each run's prompt and answer.
func TurnsOf(rows []store.Run) (turns []Turn, err error) {
	for _, row := range rows {
		r, err := ResultOf(row)
		if err != nil {
			return nil, err
		}
		asked := Turn{Speaker: "user", Text: row.Prompt, RunID: row.ID, Time: row.Created}
		for _, file := range r.FilesSent {
			asked.Files = append(asked.Files, file.Path)
		}
		if row.Prompt != "" {
			turns = append(turns, asked)
		}
		turns = append(turns, Turn{Speaker: "assistant", Text: r.Text, RunID: row.ID, Time: row.Updated, Status: r.Status, Model: r.Model, Citations: r.Citations, Artifacts: r.Artifacts})
	}
	return turns, nil
}

// Heading names the speaker, and says so if an answer may not be whole.
func (t Turn) Heading() string {
	heading := "## " + map[bool]string{true: "User", false: "Assistant"}[t.Speaker == "user"]
	if t.Status != "" && t.Status != work.Complete {
		heading += fmt.Sprintf(" (%s)", t.Status)
	}
	return heading
}

// Markdown is the text, with what came with it.
func (t Turn) Markdown() string {
	parts, list := []string{t.Text}, []string(nil)
	for _, file := range t.Files {
		list = append(list, "- File sent: "+file)
	}
	for _, a := range t.Artifacts {
		if a.Kind == "" && a.Text != "" {
			parts = append(parts, a.Markdown())
		} else {
			list = append(list, "- With the answer, a "+a.Line())
		}
	}
	for _, c := range t.Citations {
		list = append(list, strings.TrimSpace(fmt.Sprintf("- Source: %s %s", c.Title, c.URL)))
	}
	return strings.TrimSpace(strings.Join(append(parts, strings.Join(list, "\n")), "\n\n"))
}

// Opening is the start of a text, on one line.
func Opening(text string) string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(fmt.Sprintf("%.400s", text)), " "))
}
