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

func planAudit(_ context.Context, _ *call.Call, p auditArgs) (_ auditArgs, _ call.Subject, err error) {
	p.rules, p.listed = auditRules, placesPerRule
	if p.Rule != "" {
		ids := ruleIDs(auditRules)
		i := slices.Index(ids, p.Rule)
		if i < 0 {
			return p, call.Subject{}, fault.New(fault.InvalidArgument, "there is no rule %.60q", p.Rule).Try("give one of %s", strings.Join(ids, ", "))
		}
		p.rules, p.listed = auditRules[i:i+1], placesOfOneRule
	}
	p.target, err = dom.ParseTarget(p.Target)
	return p, call.Subject{}, err
}

func (s Set) audit(ctx context.Context, c *call.Call, p auditArgs) (*call.Result, error) {
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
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

// auditRule describes a rule of the page scripts. Its id is the one that other checkers use for that fault.
type auditRule struct {
	id, impact string
	// wcag lists the success criteria of WCAG 2.2. It is empty for what is only good practice.
	wcag string
	fix  string
}

// auditRules is in order of impact.
var auditRules = []auditRule{
	{"button-name", "critical", "4.1.2 (A)", "Give the button text, or an aria-label if it shows only an icon."},
	{"input-button-name", "critical", "4.1.2 (A)", "Give the input a value that says what it does."},
	{"label", "critical", "4.1.2 (A)", "Tie a <label> to the field, or give it an aria-label."},
	{"select-name", "critical", "4.1.2 (A)", "Tie a <label> to the select, or give it an aria-label."},
	{"image-alt", "critical", "1.1.1 (A)", `Describe the image in alt, or write alt="" if it is decoration.`},
	{"input-image-alt", "critical", "1.1.1 (A), 4.1.2 (A)", "Say in alt what the image button does."},
	{"aria-roles", "critical", "4.1.2 (A)", "Use a role that ARIA defines and that is not abstract."},
	{"aria-valid-attr", "critical", "4.1.2 (A)", "Correct the attribute's spelling, or remove it."},
	{"aria-valid-attr-value", "critical", "4.1.2 (A)", "Use a value that the attribute takes; an id must be that of an element."},
	{"aria-allowed-attr", "critical", "4.1.2 (A)", "Remove the attribute, or give the element a role that supports it."},
	{"aria-required-attr", "critical", "4.1.2 (A)", "Add the state that the role needs, and keep it up to date."},
	{"aria-required-parent", "critical", "1.3.1 (A)", "Put the element in the container that its role belongs to."},
	{"aria-required-children", "critical", "1.3.1 (A)", "Let the container hold the items of its role, and nothing else."},
	{"duplicate-id-aria", "critical", "4.1.2 (A)", "Make the id unique: a label or ARIA attribute reaches only the first element that has it."},

	{"link-name", "serious", "2.4.4 (A), 4.1.2 (A)", "Give the link text, or its image an alt, that says where it leads."},
	{"summary-name", "serious", "4.1.2 (A)", "Say in the summary what it opens."},
	{"role-img-alt", "serious", "1.1.1 (A)", "Describe the picture in an aria-label."},
	{"svg-img-alt", "serious", "1.1.1 (A)", "Describe the drawing in a <title> child or an aria-label."},
	{"frame-title", "serious", "4.1.2 (A)", "Say in the frame's title attribute what it holds."},
	{"aria-command-name", "serious", "4.1.2 (A)", "Give the control text or an aria-label."},
	{"aria-input-field-name", "serious", "4.1.2 (A)", "Name the field with aria-labelledby or aria-label."},
	{"aria-toggle-field-name", "serious", "4.1.2 (A)", "Give the control text or an aria-label."},
	{"aria-dialog-name", "serious", "", "Point the dialog's aria-labelledby at its heading."},
	{"color-contrast", "serious", "1.4.3 (AA)", "Move the text's colour and its background's further apart."},
	{"document-title", "serious", "2.4.2 (A)", "Add a <title> that tells this page from others."},
	{"html-has-lang", "serious", "3.1.1 (A)", `Name the page's language, as in <html lang="en">.`},
	{"html-lang-valid", "serious", "3.1.1 (A)", "Use a BCP 47 language tag, such as en or pt-BR."},
	{"valid-lang", "serious", "3.1.2 (AA)", "Use a BCP 47 language tag, such as en or pt-BR."},
	{"list", "serious", "1.3.1 (A)", "Wrap everything in the list in <li> elements."},
	{"listitem", "serious", "1.3.1 (A)", "Put the item directly in a <ul> or <ol> that keeps its role."},
	{"definition-list", "serious", "1.3.1 (A)", "Keep only <dt> and <dd>, or <div> groups of them, in the list."},
	{"dlitem", "serious", "1.3.1 (A)", "Put the term and its definition in a <dl>."},
	{"aria-hidden-focus", "serious", "4.1.2 (A)", "Use inert in place of aria-hidden, so that the keyboard skips it too."},
	{"nested-interactive", "serious", "4.1.2 (A)", "Move the inner control out: a screen reader presents the outer one as a whole."},
	{"scrollable-region-focusable", "serious", "2.1.1 (A)", `Add tabindex="0", so that it can be scrolled by keyboard in every browser.`},
	{"tabindex", "serious", "", "Use tabindex 0 or -1, and set the order in the markup."},

	{"meta-viewport", "moderate", "1.4.4 (AA)", "Remove user-scalable=no and any maximum-scale under 2 from the viewport tag."},
	{"page-has-heading-one", "moderate", "", "Begin the main content with an <h1>."},
	{"heading-order", "moderate", "", "Go down one heading level at a time, and set sizes in CSS."},
	{"landmark-one-main", "moderate", "", "Wrap the main content in <main>."},
	{"landmark-no-duplicate-main", "moderate", "", "Show only one <main> at a time."},
	{"landmark-unique", "moderate", "", "Give landmarks of one kind different aria-labels."},
	{"region", "moderate", "", "Move this content into a landmark, such as <header>, <nav>, <main> or <footer>."},

	{"empty-heading", "minor", "", "Give the heading text, or remove it."},
	{"duplicate-id", "minor", "", "Make the id unique."},
}
