package console

import (
	"errors"
	"net/http"
	"strings"

	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/screening"
)

type runRow struct {
	store.Run
	Start, Answer string
	Files         int
	Screened      bool
}

func (c *Console) runs(p page) {
	defer p.begin("Runs")()
	query, provider := p.param("q"), p.param("provider")
	known, _ := c.store.Providers(p.Context()) // the list says what is wrong with the store
	p.write("runs", map[string]any{"Query": query, "Provider": provider, "Providers": known})
	p.flush()
	end := listEnd{Filtered: query+provider != ""}
	defer func() { p.write("runs-end", end) }()

	var after *store.Run
	if id := p.param("after"); id != "" {
		row, err := c.store.Get(p.Context(), id)
		if after, end.Err = &row, err; err != nil {
			return
		}
	}
	words, last := strings.Fields(strings.ToLower(query)), ""
	for row, err := range c.store.Newest(p.Context(), after) {
		if end.Err = err; err != nil {
			return
		}
		if provider != "" && row.Provider != provider || !row.Has(words) {
			continue
		}
		if end.Shown == pageSize {
			end.Older = p.with("after", last)
			return
		}
		result, _ := prompt.ResultOf(row)
		row.Status = prompt.StatusOf(c.store, row)
		p.write("run-row", runRow{row, prompt.Opening(row.Prompt), prompt.Opening(result.Text), result.FileCount, len(result.Screening.Findings) > 0})
		if end.Shown, last = end.Shown+1, row.ID; end.Filtered {
			p.flush()
		}
	}
}

type runView struct {
	store.Run
	Answer prompt.Result
	// Original is the answer before screening, if that changed it.
	Original []originalLine
}

type originalLine struct {
	Text    string
	Removed bool
}

func (c *Console) run(p page) {
	row, err := c.store.Get(p.Context(), p.param("id"))
	view := runView{Run: row}
	if err == nil {
		view.Answer, err = prompt.ResultOf(row)
	}
	if errors.Is(err, store.ErrNoRun) {
		p.w.WriteHeader(http.StatusNotFound)
		err = errors.New("there is no such run; old ones are removed after --retention")
	}
	defer p.begin("Run")()
	if err != nil {
		p.write("run-missing", err)
		return
	}
	if view.Status = prompt.StatusOf(c.store, row); view.Answer.Screening.Has(screening.Removed) {
		view.Original = compareLines(row.Raw, view.Answer.Text)
	}
	p.write("run", view)
}

// compareLines marks the lines that screening removed or changed, and spells out the invisible characters in them.
func compareLines(original, screened string) (lines []originalLine) {
	kept := map[string]bool{"": true}
	for line := range strings.Lines(screened) {
		kept[strings.TrimSpace(line)] = true
	}
	for line := range strings.SplitSeq(strings.TrimSpace(original), "\n") {
		if kept[strings.TrimSpace(line)] {
			lines = append(lines, originalLine{Text: line})
		} else {
			lines = append(lines, originalLine{terminal.Line(line), true})
		}
	}
	return lines
}
