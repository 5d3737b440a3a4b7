package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/screening"
)

var (
	// errUnconfirmed has an exit code of its own, as the text may well be the whole answer.
	errUnconfirmed = errors.New("unconfirmed: the text stopped changing, but the site gave no proof that it is the whole answer")
	errLeft        = errors.New("stopped waiting; the prompt may have been sent, and the same command gives its answer and sends nothing twice")
)

// errorOf is nil only for a run that is complete.
func errorOf(r prompt.Result) error {
	switch {
	case r.Error != nil:
		return commandError(r.Error)
	case r.Intervention != nil:
		resets := cmp.Or(r.Intervention.Resets, "it does not say when")
		return fmt.Errorf("needs_human (%s): %s has reached a usage limit. Ask again when that has reset (%s).%s",
			r.Intervention.Reason, r.Provider, resets, pageTextSuffix(r.Intervention.PageText))
	case r.Status == work.Unconfirmed:
		return errUnconfirmed
	case r.Status != work.Complete:
		return fmt.Errorf("the run was %s", r.Status)
	}
	return nil
}

// commandError words a tool's error for someone at a terminal.
func commandError(err error) error {
	failure := fault.From(err)
	return fmt.Errorf("%s: %s%s", failure.Code, terminal.ForCommand(failure.Error()), pageTextSuffix(failure.PageText))
}

func pageTextSuffix(pageText string) string {
	if pageText == "" {
		return ""
	}
	return "\nThe page says: " + pageText
}

// answerText has the documents that stand beside the answer after it.
func answerText(r prompt.Result) string {
	text := r.Text
	for _, a := range r.Artifacts {
		if a.Text != "" {
			text += "\n\n" + a.Markdown()
		}
	}
	return text
}

// printResult prints the answer alone on stdout, and all about it on stderr.
func printResult(cmd *cobra.Command, r prompt.Result) (err error) {
	if r.Partial {
		cmd.PrintErrln("This text is partial:")
	}
	if text := answerText(r); text != "" {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(text))
	}
	printAbout(cmd, r)
	return err
}

func printAbout(cmd *cobra.Command, r prompt.Result) {
	say := func(wanted bool, format string, args ...any) {
		if wanted {
			cmd.PrintErrln(terminal.Line(fmt.Sprintf(format, args...)))
		}
	}
	say(r.Screening.Has(screening.Removed), "Warning: screening removed something from this answer; `webpuppet-mcp runs show --raw %s` has the original.", r.RunID)
	say(r.Screening.Has(screening.Kept), "Warning: screening flagged something in this answer and kept it; `webpuppet-mcp runs show %s` lists the findings.", r.RunID)
	for _, a := range r.Artifacts {
		say(a.Text == "" || a.URL != "", "With the answer, a %s", a.Line())
	}
	for _, citation := range r.Citations {
		say(true, "Source: %s %s", citation.Title, citation.URL)
	}
	say(r.Model != "", "Model: %s", r.Model)
	say(r.Confirmed() != "", "The page confirmed: %s", r.Confirmed())
	say(r.FileCount > 0, "Files sent: %d", r.FileCount)
	say(len(r.Drift) > 0, "Drift: found by structure, not by the manifest: %s", strings.Join(r.Drift, ", "))
	for _, note := range r.Notes {
		say(true, "Note: %s", note)
	}
	say(r.Conversation != "", "Conversation: %s", r.Conversation)
}

// checkOutput fails before a prompt is spent on an answer that could not be written.
func checkOutput(path string) error {
	if path == "" {
		return nil
	}
	_, absent := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("--output: %w; nothing was sent", err)
	} else if err = file.Close(); absent != nil {
		err = os.Remove(path)
	}
	return err
}

// writeAnswer replaces the file only with an answer, and no file beside it at all.
func writeAnswer(cmd *cobra.Command, r prompt.Result, whole json.RawMessage, path string, asJSON bool) error {
	if r.Text == "" && len(r.Artifacts) == 0 {
		return nil
	}
	folder := filepath.Dir(path)
	for i, a := range r.Artifacts {
		if a.Path == "" {
			continue
		}
		name := artifact.Numbered(filepath.Base(a.Path), func(name string) bool {
			_, err := os.Lstat(filepath.Join(folder, name))
			return err == nil || name == filepath.Base(path)
		})
		data, err := os.ReadFile(a.Path)
		if r.Artifacts[i].Path = filepath.Join(folder, name); err == nil {
			err = os.WriteFile(r.Artifacts[i].Path, data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	text := prompt.Turn{Text: r.Text, Citations: r.Citations, Artifacts: r.Artifacts}.Markdown()
	if asJSON {
		text = string(whole)
	}
	if err := os.WriteFile(path, []byte(text+"\n"), 0o600); err != nil {
		return err
	}
	printAbout(cmd, r)
	cmd.PrintErrf("%s written to %s\n", map[bool]string{true: "Part of the answer is", false: "The answer is"}[r.Partial], path)
	return nil
}
