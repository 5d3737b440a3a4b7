package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
	json, raw    bool
	limit        int
	provider     string
	since, until moment
}

func runsCommand() *cobra.Command {
	var o runsOptions
	list := &cobra.Command{Use: "list", Short: "List the stored runs, newest first; --provider ID lists one provider's", Args: cobra.NoArgs, RunE: withAppFor(o.takeProvider, o.list)}
	search := &cobra.Command{Use: "search TEXT...", Short: "List the runs whose prompt or answer holds every word", Args: argsFromUsage, RunE: withAppFor(o.takeProvider, o.list)}
	show := &cobra.Command{Use: "show RUN_ID", Short: "Print the prompt and answer of a run, named by its id, the start of that, or \"last\"", Args: argsFromUsage, RunE: withApp(o.show)}
	for _, cmd := range []*cobra.Command{list, search} {
		cmd.Flags().IntVarP(&o.limit, "limit", "n", 50, "at most `N` runs; 0 for all")
		cmd.Flags().Var(&o.since, "since", "only those since a `DATE` such as 2027-01-31, or in the last 2h or 7d")
		cmd.Flags().Var(&o.until, "until", "only those up to the end of a `DATE`, or older than 2h or 7d")
	}
	show.Flags().BoolVar(&o.raw, "raw", false, "give the answer as it was before screening")
	export := &cobra.Command{Use: "export RUN_ID", Short: "Print a run's whole conversation as Markdown, or given an address, the one on the site", Args: argsFromUsage, RunE: withApp(o.export)}
	cmd := group("runs", "Read stored prompts and answers", list, show, search, export)
	cmd.PersistentFlags().BoolVar(&o.json, "json", false, "print JSON, one run on each line")
	return cmd
}

// takeProvider reads a --provider that has no address as a filter.
func (o *runsOptions) takeProvider(s *app.Settings, _ []string) error {
	if at := slices.IndexFunc(s.Providers, func(given string) bool { return !strings.Contains(given, "=") }); at >= 0 {
		o.provider = s.Providers[at]
		s.Providers = slices.Delete(s.Providers, at, at+1)
	}
	return nil
}

func (o *runsOptions) list(cmd *cobra.Command, a *app.App, args []string) error {
	words, shown := strings.Fields(strings.ToLower(strings.Join(args, " "))), 0
	site, _ := a.Site(o.provider) // one that is no longer set up may have runs
	provider := cmp.Or(site.ID, strings.ToLower(o.provider))
	for row, err := range a.Store.Newest(cmd.Context(), nil) {
		if err != nil {
			return err
		} else if row.Created.Before(o.since.from) {
			break
		}
		if provider != "" && row.Provider != provider || !o.until.to.IsZero() && !row.Created.Before(o.until.to) || !row.Has(words) {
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

func findRun(cmd *cobra.Command, a *app.App, name string) (store.Run, error) {
	row, err := a.Store.Find(cmd.Context(), name)
	if errors.Is(err, store.ErrNoRun) {
		err = fmt.Errorf("there is no run %q; see webpuppet-mcp runs list", name)
	}
	return row, err
}

func (o *runsOptions) show(cmd *cobra.Command, a *app.App, args []string) error {
	row, err := findRun(cmd, a, args[0])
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
		text += fmt.Sprintf("Error:        %v\n", commandError(result.Error))
	}
	if result.Confirmed() != "" {
		text += fmt.Sprintf("Settings:     %s\n", result.Confirmed())
	}
	for _, file := range result.FilesSent {
		text += fmt.Sprintf("File sent:    %s (%d bytes, sha256 %s)\n", terminal.Line(file.Path), file.Length, file.SHA256)
	}
	for _, finding := range result.Screening.Findings {
		text += fmt.Sprintf("Finding:      %s (rule %s, %s): %s\n", finding.Kind, finding.Rule, finding.Severity, finding.Action)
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
