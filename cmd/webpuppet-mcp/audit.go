package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

type auditOptions struct {
	json, follow                             bool
	tool, decision, operation, session, call string
	since                                    time.Duration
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
	f.DurationVar(&o.since, "since", 0, "only the last `DURATION`, such as 2h")
	verify := &cobra.Command{Use: "verify", Short: "Check that the log is as it was written", Args: cobra.NoArgs, RunE: withPaths(verifyAudit)}
	return group("audit", "Read and check the audit log", show, verify)
}

func (o *auditOptions) show(cmd *cobra.Command, paths app.Paths) error {
	dir := paths.Audit()
	switch audit.Verdict(strings.ToLower(o.decision)) {
	case "", audit.Allowed, audit.Denied, audit.Ask, audit.Invalid:
	default:
		return fmt.Errorf("--decision %q: want allowed, denied, ask or invalid", o.decision)
	}
	entries := audit.Read(dir)
	if o.follow {
		entries = audit.Follow(cmd.Context(), dir)
	}
	from := time.Now().Add(-o.since)
	for entry, err := range entries {
		switch problem := new(audit.Problem); {
		case errors.As(err, &problem):
			cmd.PrintErrln(terminal.Line(problem.Error()))
			continue
		case cmd.Context().Err() != nil:
			return nil
		case err != nil:
			return err
		case !o.matches(entry) || o.since > 0 && entry.Time.Before(from):
			continue
		}
		line := terminal.AuditLine(entry)
		if o.json {
			encoded, _ := json.Marshal(entry) // it was just decoded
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
		is(strings.ReplaceAll(o.operation, "_", ""), e.Operation) && is(o.session, e.Session) && is(o.call, e.Call, e.Parent)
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
