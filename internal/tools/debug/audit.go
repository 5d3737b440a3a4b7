package debug

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// placesChars is the budget, in characters, for the listed elements of all rules together.
	placesChars     = 12_000
	placesPerRule   = 5
	placesOfOneRule = 100
	maxSelector     = 300
	// contentTimeout is how long a page is given to fetch what it will show.
	contentTimeout = 2 * time.Second
)

type auditArgs struct {
	Target string `json:"target,omitempty" jsonschema:"only this element"`
	Rule   string `json:"rule,omitempty" jsonschema:"only this rule, with more of its elements"`
	call.InSession
}

type auditPlan struct {
	auditArgs
	target dom.Locator
	rules  []auditRule
	listed int // elements for each rule
}

func (s Set) auditTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_audit_accessibility",
		Description: "Check the page and its frames for accessibility faults: names, contrast, structure, ARIA and keyboard use. " +
			"Each finding has its impact, WCAG criteria, elements as refs, and a fix.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{}`,
	}, planAudit, s.audit)
}

func ruleIDs(rules []auditRule) (ids []string) {
	for _, rule := range rules {
		ids = append(ids, rule.id)
	}
	return ids
}

func planAudit(_ context.Context, _ *call.Call, args auditArgs) (p auditPlan, _ call.Subject, err error) {
	p = auditPlan{auditArgs: args, rules: auditRules, listed: placesPerRule}
	if args.Rule != "" {
		ids := ruleIDs(auditRules)
		i := slices.Index(ids, args.Rule)
		if i < 0 {
			return p, call.Subject{}, fault.New(fault.InvalidArgument, "there is no rule %.60q", args.Rule).Try("give one of %s", strings.Join(ids, ", "))
		}
		p.rules, p.listed = auditRules[i:i+1], placesOfOneRule
	}
	p.target, err = dom.ParseTarget(args.Target)
	return p, call.Subject{}, err
}

func (s Set) audit(ctx context.Context, c *call.Call, p auditPlan) (*call.Result, error) {
	return s.WithPage(ctx, c, pagetool.Use{SessionID: p.SessionID, Operation: policy.ReadContent}, func(view pagetool.View) (*call.Result, error) {
		view.AwaitData(ctx, contentTimeout)
		findings, unread, err := analyze.Audit(ctx, view.DOM(), p.target, ruleIDs(p.rules), p.listed)
		if err != nil {
			return nil, err
		}
		out := reportAudit(view.Document().URL, p.rules, findings)
		sayUnreadFrames(out, unread)
		_ = pagetool.DescribeEvents(out, view.Page)
		return out, nil
	})
}

func reportAudit(address string, rules []auditRule, findings []analyze.Finding) *call.Result {
	var broken, faults int
	for _, finding := range findings {
		broken, faults = broken+min(finding.Count, 1), faults+finding.Count
	}
	out := call.Say("Accessibility audit of %s. Rules broken: %d of %d. Faults: %d.", address, broken, len(rules), faults)
	var unlisted bool
	for i, finding := range findings {
		if finding.Count == 0 {
			continue
		}
		rule, basis := rules[i], "good practice"
		if rule.wcag != "" {
			basis = "WCAG " + rule.wcag
		}
		lines := placeLines(finding.Places, placesChars/broken)
		if more := finding.Count - len(lines); more > 0 {
			lines, unlisted = append(lines, untrusted.Sprintf("- and %d more", more)), true
		}
		out.Say("**%s** ×%d (%s; %s). %s", rule.id, finding.Count, rule.impact, basis, rule.fix).QuotePieces(untrusted.Lines(lines))
	}
	if unlisted {
		out.Say("To list more of the elements, give rule or target.")
	}
	for i, finding := range findings {
		if finding.Undecided > 0 {
			out.Say("Elements that %s could not judge, as a picture, shadow or filter takes part: %d.", rules[i].id, finding.Undecided)
		}
	}
	return out.Say("Rules find only some faults: reading order, focus and the sense of names need a person.")
}

// placeLines lists as many places as fit, and at least one.
func placeLines(places []analyze.Place, chars int) (lines []dom.Line) {
	for _, place := range places {
		line := untrusted.Sprintf("- %s", place.Line)
		if len(place.Selector) <= maxSelector {
			line = line.Append(" at `%s`", escapeRefs(place.Selector))
		}
		if place.InFrame {
			line = line.Append(" in a frame")
		}
		if place.Note != "" {
			line = line.Append(": %s", escapeRefs(place.Note))
		}
		if chars -= dom.Length(line); chars < 0 && lines != nil {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

// escapeRefs keeps a page's text from passing for a ref.
func escapeRefs(text string) untrusted.Text {
	return untrusted.Of(strings.ReplaceAll(text, "[ref=", "[ref ="))
}

func sayUnreadFrames(out *call.Result, count int) {
	if count > 0 {
		out.Say("Frames left out, because they did not load or the policy would not open them: %d.", count)
	}
}
