package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
)

type runsOptions struct {
	json, raw bool
	limit     int
}

func runsCommand() *cobra.Command {
	var o runsOptions
	list := &cobra.Command{Use: "list", Short: "List the stored runs, newest first", Args: cobra.NoArgs, RunE: withApp(o.list)}
	search := &cobra.Command{Use: "search TEXT...", Short: "List the runs whose prompt or answer holds every word", Args: argsFromUsage, RunE: withApp(o.list)}
	show := &cobra.Command{Use: "show RUN_ID", Short: "Print a run's prompt and answer", Args: argsFromUsage, RunE: withApp(o.show)}
	for _, cmd := range []*cobra.Command{list, search} {
		cmd.Flags().IntVarP(&o.limit, "limit", "n", 50, "at most `N` runs; 0 for all")
	}
	show.Flags().BoolVar(&o.raw, "raw", false, "give the answer as it was before screening")
	cmd := group("runs", "Read stored prompts and answers", list, show, search)
	cmd.PersistentFlags().BoolVar(&o.json, "json", false, "print JSON, one run on each line")
	return cmd
}

func (o *runsOptions) list(cmd *cobra.Command, a *app.App, args []string) error {
	words, shown := strings.Fields(strings.ToLower(strings.Join(args, " "))), 0
	for row, err := range a.Store.Newest(cmd.Context(), nil) {
		if err != nil {
			return err
		}
		if !row.Has(words) {
			continue
		}
		row.Status = prompt.StatusOf(a.Store, row)
		if shown++; o.limit > 0 && shown > o.limit {
			cmd.PrintErrln("There are more; --limit 0 lists them all.")
			break
		}
		if o.json {
			err = o.printJSON(cmd, row)
		} else {
			start := strings.Join(strings.Fields(fmt.Sprintf("%.200s", row.Prompt)), " ")
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s  %s  %-10s  %-11s  %s\n",
				row.ID, row.Created.Format(time.DateTime), row.Provider, row.Status, terminal.Line(fmt.Sprintf("%.60s", start)))
		}
		if err != nil {
			return err
		}
	}
	if shown == 0 {
		cmd.PrintErrln("No runs.")
	}
	return nil
}

func (o *runsOptions) show(cmd *cobra.Command, a *app.App, args []string) error {
	row, err := a.Store.Get(cmd.Context(), args[0])
	if errors.Is(err, store.ErrNoRun) {
		return fmt.Errorf("there is no run %q; see webpuppet-mcp runs list", args[0])
	}
	if err != nil {
		return err
	}
	if row.Status = prompt.StatusOf(a.Store, row); o.json {
		return o.printJSON(cmd, row)
	}
	result, err := o.resultOf(row)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Run:          %s\nTime:         %s\nProvider:     %s\nStatus:       %s\nConversation: %s\n",
		row.ID, row.Created.Format(time.DateTime), row.Provider, row.Status, row.Conversation)
	if result.Error != nil {
		text += fmt.Sprintf("Error:        %s: %v%s\n", result.Error.Code, result.Error, pageTextSuffix(result.Error.PageText))
	}
	for _, file := range result.FilesSent {
		text += fmt.Sprintf("File sent:    %s (%d bytes, sha256 %s)\n", terminal.Line(file.Path), file.Length, file.SHA256)
	}
	for _, finding := range result.Screening.Findings {
		text += fmt.Sprintf("Finding:      %s (rule %s, %s)\n", finding.Kind, finding.Rule, finding.Severity)
	}
	heading := map[bool]string{false: "Answer", true: "Partial answer"}[result.Partial]
	if result.Status == work.Unconfirmed {
		heading = "Answer, whose end is unconfirmed"
	}
	text += fmt.Sprintf("\n## Prompt\n\n%s\n\n## %s\n\n%s\n", row.Prompt, heading, result.Text)
	for _, artifact := range result.Artifacts {
		text += fmt.Sprintf("\n## %s%s\n\n%s\n", strings.ToUpper(artifact.Line()[:1]), artifact.Line()[1:], artifact.Text)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(text))
	return err
}

func (o *runsOptions) resultOf(row store.Run) (prompt.Result, error) {
	result, err := prompt.ResultOf(row)
	if o.raw {
		result.Text = row.Raw
	}
	return result, err
}

func (o *runsOptions) printJSON(cmd *cobra.Command, row store.Run) error {
	result, err := o.resultOf(row)
	if err != nil {
		return err
	}
	return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
		prompt.Result
		Created time.Time `json:"created"`
		Prompt  string    `json:"prompt"`
	}{result, row.Created, row.Prompt})
}
