package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/screening"
)

type screenOptions struct{ html, jsonl, rules, exitCode bool }

type screener func(text string) (screening.Result, error)

func screenCommand() *cobra.Command {
	var o screenOptions
	cmd := &cobra.Command{Use: "screen", Short: "Screen stdin: the text goes to stdout, and the findings to stderr", Args: cobra.NoArgs, RunE: withApp(o.run)}
	cmd.Flags().BoolVar(&o.html, "html", false, "take HTML, which a browser lays out with no scripts and no network")
	cmd.Flags().BoolVar(&o.jsonl, "jsonl", false, `take {"id", "text"} and give {"id", "text", "passed", "findings"}, a line each`)
	cmd.Flags().BoolVar(&o.rules, "rules", false, "list the rules that are switched on")
	cmd.Flags().BoolVar(&o.exitCode, "exit-code", false, "exit 1 if anything is flagged")
	return cmd
}

func (o *screenOptions) run(cmd *cobra.Command, a *app.App, _ []string) error {
	if o.rules {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(a.Screen.Rules(), "\n"))
		return err
	}
	screen := func(text string) (screening.Result, error) { return a.Screen.Text(text), nil }
	if o.html {
		layout, err := a.OpenLayout(cmd.Context())
		if err != nil {
			return err
		}
		defer layout.Close()
		screen = func(html string) (screening.Result, error) { return layout.Screen(cmd.Context(), html) }
	}
	each := screenWhole
	if o.jsonl {
		each = screenLines
	}
	passed, err := each(cmd, screen)
	if err == nil && o.exitCode && !passed {
		return errors.New("the text was flagged")
	}
	return err
}

func screenWhole(cmd *cobra.Command, screen screener) (passed bool, err error) {
	text, err := io.ReadAll(io.LimitReader(textReader(cmd.InOrStdin()), maxInput+1))
	if err != nil {
		return false, err
	}
	if len(text) > maxInput {
		return false, errors.New("too_large: the input may have at most 16 MB")
	}
	result, err := screen(string(text))
	if err != nil {
		return false, err
	}
	for _, f := range result.Findings {
		place := fmt.Sprintf("bytes %d to %d", f.Start, f.End)
		if f.End == 0 {
			place = "not visible on the page"
		}
		cmd.PrintErrf("Warning: %s (rule %s, %s), %s: %s\n", f.Kind, f.Rule, f.Severity, place, f.Action)
	}
	if terminal.Is(cmd.OutOrStdout()) {
		result.Text = terminal.Text(strings.TrimRight(result.Text, "\r\n")) + "\n"
	}
	_, err = io.WriteString(cmd.OutOrStdout(), result.Text)
	return result.Passed, err
}

// screenLines answers each line as it arrives. A bad line is reported, and the rest are still screened.
func screenLines(cmd *cobra.Command, screen screener) (passed bool, err error) {
	lines, out := bufio.NewScanner(textReader(cmd.InOrStdin())), json.NewEncoder(cmd.OutOrStdout())
	lines.Buffer(nil, maxInput)
	out.SetEscapeHTML(false)
	passed = true
	number, bad := 1, 0
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		row, err := screenLine(lines.Bytes(), screen)
		if passed = passed && row.Passed; err != nil {
			bad++
			cmd.PrintErrf("line %d: %s\n", number, terminal.Line(err.Error()))
		} else if err := out.Encode(row); err != nil {
			return false, err
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return false, fmt.Errorf("too_large: line %d has more than 16 MB", number)
	case bad > 0:
		return false, fmt.Errorf("%d of the lines could not be screened", bad)
	}
	return passed, lines.Err()
}

type screenedRow struct {
	ID json.RawMessage `json:"id"`
	screening.Result
}

func screenLine(line []byte, screen screener) (row screenedRow, err error) {
	var given struct {
		ID   json.RawMessage
		Text *string
	}
	if err := json.Unmarshal(line, &given); err != nil || given.Text == nil {
		return row, errors.Join(errors.New(`want a JSON object with a string "text"`), err)
	}
	row.ID = given.ID
	row.Result, err = screen(*given.Text)
	return row, err
}
