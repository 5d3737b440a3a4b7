package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/tools/core"
)

// messageOptions are those that prompt and compare share.
type messageOptions struct {
	json    bool
	context string
	files   []string
}

func (o *messageOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print the whole result as JSON")
	cmd.Flags().StringVar(&o.context, "context", "", "`TEXT` to send before the message")
	cmd.Flags().StringArrayVar(&o.files, "file", nil, "send a `FILE`, a folder or a glob, or with ! leave one out (repeatable)")
}

func (o *messageOptions) allowFiles(s *app.Settings, _ []string) error {
	s.NamedFiles = o.files
	return nil
}

// arguments returns a call's, with the message from the command's arguments and its input.
func (o *messageOptions) arguments(cmd *cobra.Command, args []string, more map[string]any) (map[string]any, error) {
	message, err := messageOf(cmd, args)
	maps.Copy(more, map[string]any{"message": message, "context": o.context, "files": o.files, "wait_seconds": 0})
	return more, cmp.Or(err, checkEncoding(o.context), checkEncoding(message))
}

type promptOptions struct {
	messageOptions
	conversation, model, effort, mode, project, output string
	temporary, dryRun, continues                       bool
}

func promptCommand() *cobra.Command {
	var o promptOptions
	cmd := &cobra.Command{
		Use:   "prompt PROVIDER [MESSAGE]",
		Short: "Send one prompt, from MESSAGE or stdin, and print the answer",
		Args:  argsFromUsage,
		RunE:  withAppFor(o.allowFiles, o.run),
	}
	o.addFlags(cmd)
	f := cmd.Flags()
	f.StringVar(&o.conversation, "conversation-url", "", "continue the conversation at `URL`")
	f.BoolVar(&o.continues, "continue", false, "continue the last conversation with this provider")
	f.StringVar(&o.model, "model", "", "choose the model of this `NAME`")
	f.StringVar(&o.effort, "effort", "", "choose the thinking `LEVEL`, as the site names it")
	f.StringVar(&o.mode, "mode", "", "turn on a `MODE`: search, research or image")
	f.BoolVar(&o.temporary, "temporary", false, "use a chat that is kept neither by the site nor here")
	f.StringVar(&o.project, "project-url", "", "start the chat in the project at `URL`")
	f.BoolVar(&o.dryRun, "dry-run", false, "list the files, bytes, tokens and secrets, and send nothing")
	f.StringVar(&o.output, "output", "", "write the answer to `FILE`, and its pictures and files beside it")
	cmd.MarkFlagsMutuallyExclusive("continue", "conversation-url")
	return cmd
}

func (o *promptOptions) run(cmd *cobra.Command, a *app.App, args []string) (err error) {
	if o.continues {
		o.conversation, err = lastConversation(cmd, a, args[0])
	}
	if err = cmp.Or(err, checkOutput(o.output)); err != nil {
		return err
	}
	arguments, err := o.arguments(cmd, args, map[string]any{
		"provider": args[0], "conversation_url": o.conversation, "model": o.model, "effort": o.effort, "mode": o.mode,
		"temporary": o.temporary, "project_url": o.project, "dry_run": o.dryRun,
	})
	if err != nil {
		return err
	} else if o.dryRun {
		return o.printDryRun(cmd, a, arguments)
	}
	leaveIfTerminated(cmd)
	c := newCaller(cmd, a)
	defer c.Close()
	reply := c.follow(cmd, &terminal.Progress{Out: cmd.ErrOrStderr()}, "prompt", arguments)
	if hasLeft(cmd) {
		reply.Settle(true)
		return errLeft
	}
	var result prompt.Result
	if err := json.Unmarshal(reply.Data, &result); err != nil {
		return err
	}
	switch {
	case o.output != "":
		err = writeAnswer(cmd, result, reply.Data, o.output, o.json)
	case o.json:
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", reply.Data)
	default:
		err = printResult(cmd, result)
	}
	if reply.Settle(err != nil); err != nil {
		return fmt.Errorf("%w; the result is kept as run %s", err, result.RunID)
	}
	return errorOf(result)
}

func lastConversation(cmd *cobra.Command, a *app.App, provider string) (string, error) {
	site, err := a.Site(provider)
	if err != nil {
		return "", commandError(err)
	}
	last, err := a.Store.LastSentTo(cmd.Context(), site.ID)
	if errors.Is(err, store.ErrNoRun) {
		return "", fmt.Errorf("no prompt to %s is stored, so there is nothing to continue", site.ID)
	} else if err == nil && last.Conversation == "" {
		return "", fmt.Errorf("the last prompt to %s (run %s) left no address at which it could be continued", site.ID, last.ID)
	}
	return last.Conversation, err
}

// printDryRun needs no browser, and so no host.
func (o *promptOptions) printDryRun(cmd *cobra.Command, a *app.App, arguments map[string]any) (err error) {
	reply := a.Call(cmd.Context(), "prompt", arguments)
	var plan core.DryRun
	if failure := reply.Failure(); failure != nil {
		return commandError(failure)
	} else if o.json {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", reply.Data)
	} else if err = json.Unmarshal(reply.Data, &plan); err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(plan.List()+plan.Summary()))
	}
	return err
}
