package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
)

// errUnconfirmed has an exit code of its own, as the text may well be the whole answer.
var errUnconfirmed = errors.New("unconfirmed: the text stopped changing, but the site gave no proof that it is the whole answer")

type promptOptions struct {
	json                         bool
	context, conversation, model string
	files                        []string
}

func promptCommand() *cobra.Command {
	var o promptOptions
	cmd := &cobra.Command{
		Use:   "prompt PROVIDER [MESSAGE]",
		Short: "Send one prompt, from MESSAGE or stdin, and print the answer",
		Args:  argsFromUsage,
		RunE:  withApp(o.run),
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print the whole result as JSON")
	cmd.Flags().StringVar(&o.context, "context", "", "`TEXT` to send before the message")
	cmd.Flags().StringVar(&o.conversation, "conversation-url", "", "continue the conversation at `URL`")
	cmd.Flags().StringVar(&o.model, "model", "", "choose the model of this `NAME`")
	cmd.Flags().StringArrayVar(&o.files, "file", nil, "attach a `FILE` from an allowed folder (repeatable)")
	return cmd
}

func (o *promptOptions) run(cmd *cobra.Command, a *app.App, args []string) error {
	message, err := messageOf(cmd, args)
	if err = cmp.Or(err, checkEncoding(o.context), checkEncoding(message)); err != nil {
		return err
	}
	for i, file := range o.files {
		if o.files[i], err = filepath.Abs(file); err != nil {
			return err
		}
	}
	leaveIfTerminated(cmd)
	c := newCaller(cmd, a)
	defer c.Close()
	progress := &terminal.Progress{Out: cmd.ErrOrStderr()}
	reply := c.follow(cmd, progress, "prompt", map[string]any{
		"provider": args[0], "message": message, "context": o.context, "conversation_url": o.conversation, "model": o.model, "files": o.files, "wait_seconds": 0,
	})
	if hasLeft(cmd) {
		reply.Settle(true)
		return errors.New("stopped waiting; the prompt may have been sent, and the same command gives its answer and sends nothing twice")
	}
	var result prompt.Result
	if err := json.Unmarshal(reply.Data, &result); err != nil {
		return err
	}
	if o.json {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", reply.Data)
	} else {
		err = printResult(cmd, result)
	}
	if reply.Settle(err != nil); err != nil {
		return fmt.Errorf("%w; the result is kept as run %s", err, result.RunID)
	}
	switch {
	case result.Error != nil:
		return fmt.Errorf("%s: %w%s", result.Error.Code, result.Error, pageTextSuffix(result.Error.PageText))
	case result.Intervention != nil:
		resets := cmp.Or(result.Intervention.Resets, "it does not say when")
		return fmt.Errorf("needs_human (%s): %s has reached a usage limit. Ask again when that has reset (%s).%s",
			result.Intervention.Reason, result.Provider, resets, pageTextSuffix(result.Intervention.PageText))
	case result.Status == work.Unconfirmed:
		return errUnconfirmed
	case result.Status != work.Complete:
		return fmt.Errorf("the run was %s", result.Status)
	}
	return nil
}

func pageTextSuffix(pageText string) string {
	if pageText == "" {
		return ""
	}
	return "\nThe page says: " + pageText
}

// printResult prints the answer alone on stdout, and its warnings, sources and notes on stderr.
func printResult(cmd *cobra.Command, r prompt.Result) error {
	say := func(format string, args ...any) { cmd.PrintErrln(terminal.Line(fmt.Sprintf(format, args...))) }
	if len(r.Screening.Findings) > 0 {
		say("Warning: screening removed something from this answer; `webpuppet-mcp runs show --raw %s` has the original.", r.RunID)
	}
	if r.Partial {
		say("This text is partial:")
	}
	text := r.Text
	for _, artifact := range r.Artifacts {
		if artifact.Text == "" || artifact.URL != "" {
			say("With the answer, a %s", artifact.Line())
		}
		if artifact.Text != "" {
			text += "\n\n" + artifact.Markdown()
		}
	}
	if text != "" {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(text)); err != nil {
			return err
		}
	}
	for _, citation := range r.Citations {
		say("Source: %s %s", citation.Title, citation.URL)
	}
	if len(r.Drift) > 0 {
		say("Drift: found by structure, not by the manifest: %s", strings.Join(r.Drift, ", "))
	}
	for _, note := range r.Notes {
		say("Note: %s", note)
	}
	if r.Conversation != "" {
		say("Conversation: %s", r.Conversation)
	}
	return nil
}
