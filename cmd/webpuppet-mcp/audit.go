package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

type auditOptions struct {
	json, follow, calls                              bool
	tool, decision, operation, session, call, client string
	since                                            moment
}

func auditCommand() *cobra.Command {
	var o auditOptions
	show := &cobra.Command{Use: "show", Short: "Print the log, oldest entry first", Args: cobra.NoArgs, RunE: withPaths(o.show)}
	f := show.Flags()
	f.BoolVar(&o.json, "json", false, "print JSON, one entry on each line")
	f.BoolVarP(&o.follow, "follow", "f", false, "then wait for new entries")
	f.StringVar(&o.tool, "tool", "", "only this `TOOL`, with or without webpuppet_")
	f.StringVar(&o.decision, "decision", "", "only decisions with this `VERDICT`: allowed, denied, ask or invalid")
	f.StringVar(&o.operation, "operation", "", "only this `OPERATION`")
	f.StringVar(&o.session, "session", "", "only the session with this `ID`")
	f.StringVar(&o.call, "call", "", "only the call with this `ID`, and the calls that it made")
	f.StringVar(&o.client, "client", "", "only the client of this `NAME`")
	f.Var(&o.since, "since", "only the last `DURATION`, such as 2h or 1d")
	f.BoolVar(&o.calls, "calls", false, "print a line for each call that has such an entry")
	verify := &cobra.Command{Use: "verify", Short: "Check that the log is as it was written", Args: cobra.NoArgs, RunE: withPaths(verifyAudit)}
	return group("audit", "Read and check the audit log", show, verify)
}

func (o *auditOptions) show(cmd *cobra.Command, paths app.Paths) error {
	switch audit.Verdict(strings.ToLower(o.decision)) {
	case "", audit.Allowed, audit.Denied, audit.Ask, audit.Invalid:
	default:
		return fmt.Errorf("--decision %q: want allowed, denied, ask or invalid", o.decision)
	}
	entries := audit.Read(paths.Audit())
	if o.follow {
		entries = audit.Follow(cmd.Context(), paths.Audit())
	}
	if o.calls {
		matches := func(c audit.Call) bool { return slices.ContainsFunc(c.Entries, o.matches) }
		return printLog(cmd, audit.Calls(entries), matches, terminal.CallLine, o.json)
	}
	return printLog(cmd, entries, o.matches, terminal.AuditLine, o.json)
}

func printLog[T any](cmd *cobra.Command, items iter.Seq2[T, error], matches func(T) bool, format func(T) string, asJSON bool) error {
	for item, err := range items {
		switch problem := new(audit.Problem); {
		case errors.As(err, &problem):
			cmd.PrintErrln(terminal.Line(problem.Error()))
			continue
		case cmd.Context().Err() != nil:
			return nil
		case err != nil:
			return err
		case !matches(item):
			continue
		}
		line := format(item)
		if asJSON {
			encoded, _ := json.Marshal(item) // it was just decoded
			line = terminal.JSON(encoded)
		}
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), line); err != nil {
			return err
		}
	}
	return nil
}

func (o *auditOptions) matches(e audit.Entry) bool {
	is := func(wanted string, values ...string) bool {
		for _, value := range values {
			if strings.EqualFold(wanted, value) {
				return true
			}
		}
		return wanted == ""
	}
	return is(o.tool, e.Tool, strings.TrimPrefix(e.Tool, "webpuppet_")) && is(o.decision, string(e.Decision)) &&
		is(strings.ReplaceAll(o.operation, "_", ""), e.Operation) && is(o.session, e.Session) && is(o.call, e.Call, e.Parent) &&
		is(o.client, e.Client, audit.ClientName(e.Client)) && !e.Time.Before(o.since.from)
}

func verifyAudit(cmd *cobra.Command, paths app.Paths) error {
	dir := paths.Audit()
	report, err := audit.Verify(dir)
	var text strings.Builder
	for _, torn := range report.Torn {
		fmt.Fprintln(&text, "Torn by a crash, with no acknowledged entry lost:", terminal.Line(torn.Error()))
	}
	switch {
	case err != nil:
	case report.Entries == 0:
		fmt.Fprintf(&text, "There is no log in %s.\n", dir)
	default:
		fmt.Fprintf(&text, "The log is intact: %d entries, ending in hash %s.\n", report.Entries, report.Hash)
	}
	_, printErr := fmt.Fprint(cmd.OutOrStdout(), text.String())
	return errors.Join(err, printErr)
}
