package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/tools/core"
	"github.com/webpuppet/webpuppet/policy"
)

type checkOptions struct {
	policy.Request
	json, exitCode bool
}

func policyCommand() *cobra.Command {
	var o checkOptions
	check := &cobra.Command{Use: "check OPERATION [URL]", Short: "Explain a decision", Args: argsFromUsage, RunE: withApp(o.check)}
	f := check.Flags()
	f.StringVar(&o.Element.Name, "element", "", "the accessible `NAME` of the element that is touched")
	f.StringVar(&o.Element.Role, "role", "", "its `ROLE`")
	f.StringVar(&o.Tool, "tool", "", "the `TOOL` that asks, for custom rules")
	f.BoolVar(&o.json, "json", false, "print the decision as JSON")
	f.BoolVar(&o.exitCode, "exit-code", false, "exit 1 unless it is allowed")
	show := &cobra.Command{
		Use: "show", Short: "Print the policy in force, as a file that inherits nothing", Args: cobra.NoArgs,
		RunE: withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "# policy %q, digest %s\n%s", a.Policy().Name(), a.Policy().Digest(), a.Policy())
			return err
		}),
	}
	test := &cobra.Command{Use: "test [PATH...]", Short: "Run the Rego tests in PATH, else those of --rego, else the built-in ones", RunE: testPolicy}
	return group("policy", "Explain, print and test the policy", check, show, test)
}

func (o *checkOptions) check(cmd *cobra.Command, a *app.App, args []string) (err error) {
	if o.Operation, err = policy.ParseOperation(args[0]); err != nil {
		return err
	}
	if len(args) == 2 {
		if o.URL, err = call.CanonicalURL(args[1]); err != nil {
			return err
		}
		site, _ := a.Catalogue.ForURL(o.URL)
		o.Provider = site.ID
	}
	d := a.Policy().Decide(cmd.Context(), o.Request)
	text := fmt.Sprintf("%s\nOperation: %s (risk %d/10)\nPolicy:    %s\nRule:      %s\nReason:    %s\n", core.Verdict(d), d.Operation, d.Risk, a.Policy().Name(), d.Rule, d.Reason)
	if d.Remedy != "" {
		text += "To allow:  " + d.Remedy + "\n"
	}
	if o.json {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(core.DecisionData(d))
	} else {
		_, err = fmt.Fprint(cmd.OutOrStdout(), terminal.Text(text))
	}
	if o.exitCode && !d.Allowed {
		return errors.New("not allowed")
	}
	return err
}

func testPolicy(cmd *cobra.Command, paths []string) error {
	settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	results, err := policy.RunTests(cmd.Context(), settings.RegoTests(paths)...)
	if err != nil {
		return err
	}
	var report strings.Builder
	failed := 0
	for _, r := range results {
		if r.Err != nil {
			failed++
			fmt.Fprintf(&report, "FAIL  %s (%s:%d): %v\n", r.Name, r.File, r.Line, r.Err)
		} else {
			fmt.Fprintf(&report, "PASS  %s\n", r.Name)
		}
	}
	fmt.Fprintf(&report, "%d of %d tests passed.\n", len(results)-failed, len(results))
	if _, err := fmt.Fprint(cmd.OutOrStdout(), terminal.Text(report.String())); err != nil || failed == 0 {
		return err
	}
	return errors.New("the policy's tests failed")
}
