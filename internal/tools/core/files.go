package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

const (
	// maxInline is the length of a message past which its bundle is attached, on a site that takes files.
	maxInline = 60_000
	// maxFilesListed bounds the files that an agent's result names.
	maxFilesListed = 20
)

// takesNoFiles is false for a site with no selectors, which is tried by structure.
func takesNoFiles(site providers.Manifest) bool {
	return len(site.Selectors.Composer) > 0 && site.Capabilities.Files && !site.Driven().Files
}

// selecting returns what reads the files when they are first needed.
func (s Set) selecting(ctx context.Context, c *call.Call, patterns []string, bundleAll bool) func() (guard.Selection, error) {
	return sync.OnceValues(func() (guard.Selection, error) {
		if len(patterns) == 0 {
			return guard.Selection{}, nil
		}
		return s.Folders.Select(ctx, c.Scope, patterns, bundleAll)
	})
}

// addFiles puts a selection in a request, and says how its bundle goes.
func addFiles(req *prompt.Request, chosen guard.Selection) (delivery string, err error) {
	if req.Files, req.Notes = chosen.Attached, skippedNote(chosen.Skipped); len(req.Files) > 0 && takesNoFiles(req.Site) {
		return "", fault.New(fault.InvalidArgument, "files cannot be attached to a prompt on %s", req.Site.Name).Try("see webpuppet_provider_capabilities")
	} else if len(chosen.Bundled) == 0 {
		return "attached", nil
	}
	bundle := chosen.Bundle()
	length := len(req.Prompt) + len(bundle.Bytes())
	switch {
	case req.Site.Settings.Source.Usable(), length > maxInline && req.Site.Driven().Files, length > maxMessage && !takesNoFiles(req.Site):
		req.Files = append([]guard.File{bundle}, req.Files...)
		return "one attachment", nil
	case length > maxMessage:
		return "", fault.New(fault.TooLarge, "%s takes no files, and with them the message would have %d bytes; the limit is 2 MB", req.Site.Name, length)
	}
	req.Prompt, req.Inline = req.Prompt+"\n\n"+strings.TrimSuffix(string(bundle.Bytes()), "\n"), chosen.Bundled
	return "inline", nil
}

// skippedNote is empty if nothing was skipped.
func skippedNote(skipped []guard.Skipped) []string {
	if len(skipped) == 0 {
		return nil
	}
	var names []string
	for _, s := range skipped[:min(len(skipped), maxFilesListed)] {
		names = append(names, fmt.Sprintf("%q (%s)", s.Path, s.Why))
	}
	if more := len(skipped) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more, which a dry run lists", more))
	}
	return []string{"Not sent: " + strings.Join(names, ", ") + "."}
}

// DryRun is what a prompt would send.
type DryRun struct {
	Status   string `json:"status"`
	Provider string `json:"provider"`
	// Delivery is attached, inline or one attachment, or empty with no files.
	Delivery string          `json:"delivery,omitempty"`
	Bytes    int             `json:"bytes"`
	Tokens   int             `json:"estimated_tokens"`
	Findings []Finding       `json:"findings"`
	Skipped  []guard.Skipped `json:"skipped"`
	Files    []PlannedFile   `json:"files"`
}

// PlannedFile is one file of a DryRun. One that is no text has no tokens.
type PlannedFile struct {
	Path   string `json:"path"`
	Bytes  int    `json:"bytes"`
	Tokens int    `json:"estimated_tokens"`
}

// Finding is a kind of secret, in a file or with no Path in the message.
type Finding struct {
	Kind string `json:"kind"`
	Path string `json:"path,omitempty"`
}

// estimateTokens takes four ASCII characters, or one of any other kind, for a token.
func estimateTokens(data []byte) int {
	if !utf8.Valid(data) {
		return 0
	}
	ascii := 0
	for _, b := range data {
		ascii += int(^b >> 7)
	}
	return (ascii+3)/4 + utf8.RuneCount(data) - ascii
}

func (s Set) dryRun(ctx context.Context, c *call.Call, p promptPlan) (_ *call.Result, err error) {
	plan := DryRun{Status: "dry_run", Provider: p.Site.ID, Findings: []Finding{}, Skipped: []guard.Skipped{}, Files: []PlannedFile{}}
	note := func(found secrets.Findings, path string) {
		for _, kind := range found.Kinds() {
			plan.Findings = append(plan.Findings, Finding{kind, path})
		}
	}
	note(secrets.InText(p.Prompt), "")
	var chosen guard.Selection
	if len(p.paths) > 0 {
		// A list of files is more than a policy that lets none leave should show.
		attach := policy.Request{Operation: policy.AttachFile, URL: startAddress(p.Site), Provider: p.Site.ID}
		if d := c.Evaluate(ctx, attach); !d.Allowed && !d.Ask {
			return nil, c.Require(ctx, attach)
		}
		if chosen, err = s.Folders.Select(ctx, c.Scope, p.paths, takesNoFiles(p.Site)); err == nil {
			plan.Delivery, err = addFiles(&p.Request, chosen)
		}
		if err != nil {
			return nil, err
		}
	}
	plan.Skipped, plan.Bytes, plan.Tokens = append(plan.Skipped, chosen.Skipped...), len(p.Prompt), estimateTokens([]byte(p.Prompt))
	for _, file := range p.Files {
		plan.Bytes, plan.Tokens = plan.Bytes+len(file.Bytes()), plan.Tokens+estimateTokens(file.Bytes())
	}
	for _, file := range chosen.Files() {
		found, _ := file.Secrets() // Select has scanned it
		note(found, file.Label())
		plan.Files = append(plan.Files, PlannedFile{file.Label(), len(file.Bytes()), estimateTokens(file.Bytes())})
	}
	out := call.Say("%s", plan.Summary())
	if c.Client.Whole { // a command writes its own list
		return out.With(plan), nil
	}
	return out.Quote(plan.List()).AlsoInData().With(plan), nil
}

// Summary has no name of a file in it.
func (d DryRun) Summary() string {
	files := map[string]string{"": "", "attached": ", attached", "inline": ", in the message", "one attachment": ", bundled as one attachment"}[d.Delivery]
	return fmt.Sprintf("Dry run: nothing was sent. %s would get the message and %d files%s: %s, about %s tokens. Secrets found: %d. Skipped: %d.",
		d.Provider, len(d.Files), files, humanize.Bytes(uint64(d.Bytes)), humanize.Comma(int64(d.Tokens)), len(d.Findings), len(d.Skipped))
}

// List has a line for each finding, for each thing that is skipped, and for each file with its bytes and tokens.
func (d DryRun) List() string {
	var list strings.Builder
	for _, f := range d.Findings {
		fmt.Fprintf(&list, "secret   %s in %s\n", f.Kind, cmp.Or(f.Path, "the message"))
	}
	for _, s := range d.Skipped {
		fmt.Fprintf(&list, "skipped  %s (%s)\n", s.Path, s.Why)
	}
	if len(d.Files) > 0 {
		fmt.Fprintf(&list, "%8s %8s  %s\n", "bytes", "tokens", "file")
	}
	for _, f := range d.Files {
		fmt.Fprintf(&list, "%8d %8d  %s\n", f.Bytes, f.Tokens, f.Path)
	}
	return list.String()
}
