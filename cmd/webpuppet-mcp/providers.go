package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/providers"
)

type providersOptions struct{ json, live bool }

func providersCommand() *cobra.Command {
	var o providersOptions
	cmd := &cobra.Command{Use: "providers [PROVIDER]", Short: "List the providers, with what each can do", Args: argsFromUsage, RunE: withApp(o.run)}
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON, one provider on each line")
	cmd.Flags().BoolVar(&o.live, "live", false, "read the models and levels of your account on the provider's site, and send nothing")
	return cmd
}

func (o *providersOptions) run(cmd *cobra.Command, a *app.App, args []string) error {
	sites := a.Catalogue.All()
	if len(args) > 0 {
		site, err := a.Site(args[0])
		if sites = []providers.Manifest{site}; err != nil {
			return commandError(err)
		}
	}
	if o.live && len(args) == 0 {
		return errors.New("--live needs a PROVIDER")
	} else if o.live {
		return o.printAccount(cmd, a, sites[0].ID)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if !o.json {
		_, _ = fmt.Fprintln(table, "PROVIDER\tADDRESS\tTAKES")
	}
	for _, site := range sites {
		if o.json {
			_, _ = fmt.Fprintf(table, "%s\n", a.Call(cmd.Context(), "provider_capabilities", map[string]any{"provider": site.ID}).Data)
		} else {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", site.ID, terminal.Line(site.URL), takenBy(site))
		}
	}
	return table.Flush()
}

func takenBy(site providers.Manifest) string {
	if site.Kind == providers.Search {
		return "a query"
	}
	var takes []string
	if site.Driven().Files {
		takes = append(takes, "files")
	}
	if site.Driven().Models {
		takes = append(takes, "model")
	}
	return cmp.Or(strings.Join(append(takes, site.Settings.Usable()...), ", "), "text")
}

func (o *providersOptions) printAccount(cmd *cobra.Command, a *app.App, provider string) error {
	result, err := readSite(cmd, a, "provider_capabilities", map[string]any{"provider": provider, "live": true})
	if err != nil {
		return err
	} else if printAbout(cmd, result); o.json {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result.Account)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(result.Account.String()))
	return err
}

// readSite follows a run that sends nothing to its end.
func readSite(cmd *cobra.Command, a *app.App, tool string, args map[string]any) (result prompt.Result, err error) {
	c := newCaller(cmd, a)
	defer c.Close()
	reply := c.follow(cmd, &terminal.Progress{Out: cmd.ErrOrStderr()}, tool, args)
	reply.Settle(false)
	err = json.Unmarshal(reply.Data, &result)
	return result, cmp.Or(err, errorOf(result))
}
