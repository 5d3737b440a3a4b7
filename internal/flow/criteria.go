package flow

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
)

// assertPage checks the whole page, including what is outside the viewport.
func (s scope) assertPage(f fields) (string, action) {
	var (
		all         []expectation
		description []string
		url         template
	)
	for _, key := range []string{"has", "lacks", "element", "url"} {
		n := f.at(key)
		switch {
		case n == nil:
			continue
		case key == "url":
			url = s.template(n, key)
		case key == "element":
			all = append(all, expectation{s.selector(n, key), dom.WantPresent})
			description = append(description, all[len(all)-1].display)
			continue
		default:
			sel := &selector{css: template{{text: "body"}}, containsText: s.template(n, key)}
			if all = append(all, expectation{sel, map[string]dom.Want{"has": dom.WantPresent, "lacks": dom.WantAbsent}[key]}); strings.TrimSpace(n.Value) == "" {
				s.errorf(n, "%s is blank", key)
			}
		}
		description = append(description, key+" "+quotedBriefly(n.Value))
	}
	if len(description) == 0 {
		s.errorf(f.node, "assertPage needs has, lacks, element or url")
	}
	timeout := s.timeout(f)
	return strings.Join(description, ", "), func(ctx context.Context, r *runner) error {
		for _, e := range all {
			if _, err := r.expect(ctx, e.selector, e.want, timeout, fault.AssertionFailed); err != nil {
				return err
			}
		}
		if url == nil {
			return nil
		}
		part := "/" + strings.ReplaceAll(regexp.QuoteMeta(url.expand(r.outputs, asIs)), "/", `\/`) + "/i"
		_, err := r.Do(ctx, "address_holds", steps.Args{"url": part, "timeout_seconds": timeout.Seconds()})
		if fault.Is(err, fault.Timeout) {
			return fault.New(fault.AssertionFailed, "the address does not hold that")
		}
		return err
	}
}

// Criterion is a condition that is true when a task is done.
type Criterion struct {
	Text     string `json:"text,omitempty"`
	TextGone string `json:"text_gone,omitempty"`
	URL      string `json:"url,omitempty"`
	// Control is the label of the control to which Checked or Value applies.
	Control string  `json:"control,omitempty"`
	Checked *bool   `json:"checked,omitempty"`
	Value   *string `json:"value,omitempty"`
	// ID locates the control when its label exists only in a layout spec, not in the page.
	ID string `json:"-"`
}

// IsInvalid reports whether the criterion is empty, or has Checked or Value without a Control.
func (c Criterion) IsInvalid() bool {
	return strings.TrimSpace(c.Text+c.TextGone+c.URL+c.Control) == "" || c.Control == "" && (c.Checked != nil || c.Value != nil && *c.Value != "")
}

// Expect adds a step that checks a criterion.
func (d *Draft) Expect(c Criterion) {
	var check pairs
	for pair := range slices.Chunk([]string{"has", c.Text, "lacks", c.TextGone, "url", c.URL}, 2) {
		if strings.TrimSpace(pair[1]) != "" {
			check = append(check, pair[0], d.text(pair[1]))
		}
	}
	if c.Control != "" {
		element := pairs{"text", d.text(c.Control)}
		if c.ID != "" {
			element = pairs{"id", d.text(c.ID)}
		} else if c.Value != nil && c.Checked == nil {
			element[0] = "label"
		}
		if c.Value != nil && c.Checked == nil {
			element = append(element, "value", cmp.Or(d.text(strings.TrimSpace(*c.Value)), "^$"))
		}
		if c.Checked != nil {
			element = append(element, "checked", *c.Checked)
		}
		check = append(check, "element", element)
	}
	d.add("assertPage", check)
}

// Criteria returns a flow of only the assertions that end this one.
func (f *Flow) Criteria() *Flow {
	from := len(f.steps)
	for from > 0 && strings.HasPrefix(f.steps[from-1].Command, "assert") {
		from--
	}
	return &Flow{steps: f.steps[from:]}
}

// Len counts the top-level steps.
func (f *Flow) Len() int { return len(f.steps) }
