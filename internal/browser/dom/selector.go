package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Selector is how a flow selects elements. Every field that is set must match.
type Selector struct {
	Role  string       `json:"role,omitempty"`
	Text  *TextPattern `json:"text,omitempty"`
	Label *TextPattern `json:"label,omitempty"`
	ID    *TextPattern `json:"id,omitempty"`
	Value *TextPattern `json:"value,omitempty"`
	// Says is text that the element shows somewhere, outside any field.
	Says     string    `json:"says,omitempty"`
	CSS      string    `json:"css,omitempty"`
	Ref      int       `json:"ref,omitempty"`
	Enabled  *bool     `json:"enabled,omitempty"`
	Checked  *bool     `json:"checked,omitempty"`
	Focused  *bool     `json:"focused,omitempty"`
	Selected *bool     `json:"selected,omitempty"`
	ChildOf  *Selector `json:"childOf,omitempty"`
	Index    *int      `json:"index,omitempty"`

	ContainsChild *Selector `json:"containsChild,omitempty"`
}

// Roles are those that an element can have in a snapshot.
var Roles = strings.Fields(`alert alertdialog application article banner blockquote button cell checkbox columnheader combobox complementary contentinfo
	dialog feed figure form grid gridcell group heading img link list listbox listitem log main menu menubar menuitem menuitemcheckbox menuitemradio meter
	navigation option paragraph progressbar radio radiogroup region row rowgroup rowheader search searchbox separator slider spinbutton status switch tab
	table tablist tabpanel textbox toolbar tooltip tree treegrid treeitem`)

// TextPattern matches a whole text in any letter case, either literally or as the regular expression.
type TextPattern struct {
	Plain   string `json:"plain"`
	Pattern string `json:"pattern,omitempty"`
}

// Want is the state that Await waits for.
type Want string

// Visible is on the screen, and Present anywhere on the page. One is a single element to act on.
const (
	WantVisible    Want = "visible"
	WantNotVisible Want = "not_visible"
	WantPresent    Want = "present"
	WantAbsent     Want = "absent"
	WantOne        Want = "one"
)

// Match is what a selector matches.
type Match struct {
	Satisfied bool `json:"satisfied"`
	// Ref is that of the best match, on the screen or not.
	Ref string `json:"ref,omitempty"`
	// Similar lists texts that contain the wanted one.
	Similar []string `json:"similar,omitempty"`
	// Width and Height are the viewport's.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

type selection struct {
	Handle                   Handle
	Present, InView, Control bool
	Frame                    *Frame `json:"-"`
}

// Await polls until a selector's matches are as wanted, or the timeout passes.
func (v *View) Await(ctx context.Context, s Selector, want Want, timeout time.Duration) (seen Match, err error) {
	var last error
	_, err = wait.For(ctx, timeout, PollInterval, func() (bool, error) {
		if seen, last = v.match(ctx, s, want); errors.Is(last, ErrNavigated) {
			return false, nil
		}
		return seen.Satisfied, last
	})
	if err = cmp.Or(err, last); err == nil && !seen.Satisfied && seen.Ref == "" && s.Text != nil {
		err = IgnoreInterruption(v.Observe(ctx, v.Top, "textsContaining", &seen.Similar, s.Text.Plain))
	}
	return seen, err
}

func (v *View) match(ctx context.Context, s Selector, want Want) (seen Match, err error) {
	all, err := v.selectIn(ctx, v.Top, s, want == WantOne, nil, &seen)
	if err != nil {
		return seen, err
	}
	present := func(m selection) bool { return m.Present }
	// A control that shows only under the pointer can be acted on, if nothing else matches.
	if all = preferring(all, present); want != WantOne && !slices.ContainsFunc(all, present) {
		all = nil
	}
	if want == WantOne {
		all = preferring(all, func(m selection) bool { return m.Control })
	}
	if s.Index != nil {
		at := *s.Index
		if at < 0 {
			at += len(all)
		}
		all = all[min(max(at, 0), len(all)):min(max(at+1, 0), len(all))]
	}
	if all = preferring(all, func(m selection) bool { return m.InView }); len(all) == 0 {
		seen.Satisfied = want == WantNotVisible || want == WantAbsent
		return seen, nil
	}
	found := matches{Count: len(all)}
	for _, m := range all[:map[bool]int{true: min(len(all), 8), false: 1}[want == WantOne]] {
		var e Element
		if err := v.Run(ctx, m.Frame, "describeMatch", &e, m.Handle); err != nil {
			return seen, err
		}
		found.Matches = append(found.Matches, e)
	}
	if want == WantOne && len(all) > 1 {
		failure := fault.From(ambiguity(Locator{}, found)).Try("add role, childOf or index")
		failure.Text = fmt.Sprintf("%d elements match", len(all))
		return seen, failure
	}
	if ref := RefIn(found.Matches[0].Line); ref != "" {
		seen.Ref = fmt.Sprintf("e%d", RefNumber(strings.TrimSpace(ref)))
	}
	seen.Satisfied = map[Want]bool{WantVisible: all[0].InView, WantNotVisible: !all[0].InView, WantPresent: true, WantOne: seen.Ref != ""}[want]
	return seen, nil
}

func preferring(all []selection, better func(selection) bool) []selection {
	if !slices.ContainsFunc(all, better) {
		return all
	}
	return slices.DeleteFunc(all, func(m selection) bool { return !better(m) })
}

// selectIn searches a frame, of which the given part is on the screen, and the frames in it.
func (v *View) selectIn(ctx context.Context, f *Frame, s Selector, toAct bool, shown []float64, seen *Match) ([]selection, error) {
	var found struct {
		Matches       []selection
		Invalid       string
		Width, Height float64
		Frames        []struct {
			Handle Handle
			Shown  []float64
		}
	}
	if err := v.Observe(ctx, f, "selectAll", &found, s, toAct, shown); err != nil {
		return nil, err
	}
	if found.Invalid != "" {
		return nil, fault.New(fault.InvalidArgument, "%.200q is no CSS selector", found.Invalid)
	}
	if f == v.Top {
		seen.Width, seen.Height = found.Width, found.Height
	}
	for i := range found.Matches {
		found.Matches[i].Frame = f
	}
	for _, iframe := range found.Frames {
		inner, err := v.Enter(ctx, f, iframe.Handle)
		var more []selection
		if err == nil {
			more, err = v.selectIn(ctx, inner, s, toAct, iframe.Shown, seen)
		}
		if found.Matches = append(found.Matches, more...); err != nil && !Unreadable(err) {
			return nil, err
		}
	}
	return found.Matches, nil
}

// AwaitStable reports whether the page has stopped changing within the timeout.
func (v *View) AwaitStable(ctx context.Context, timeout time.Duration) (still bool, err error) {
	err = v.Observe(ctx, v.Top, "awaitStable", &still, timeout.Milliseconds())
	return still, err
}

// Query is how a flow would find an element again.
type Query struct {
	Selector Selector
	// InRow also requires the text of its row, if its own name does not include that.
	InRow *Selector
	// ByPlace says that only its position distinguishes it from others.
	ByPlace bool
	// Checked is the state of one that a click toggles.
	Checked *bool
	// Name is what the element is called, if that is short.
	Name string
	// Secret says that it takes a password, a card's number or a one-time code.
	Secret bool
	// Typed says that it is a field of plain text, and Length how many characters it had.
	Typed  bool
	Length int
}

// RecordQueries makes the view record a Query for each element that it finds, before any action on it. The view fills
// the returned map as it goes.
func (v *View) RecordQueries() map[string]Query {
	v.queries = map[string]Query{}
	return v.queries
}

func (v *View) recordQuery(ctx context.Context, l Locator, e Element) {
	var query Query
	if v.queries != nil && v.RunOn(ctx, e, "queryFor", &query) == nil {
		v.queries[l.source] = query
	}
}

// QueryFor looks a target up among the queries that a view has recorded.
func QueryFor(recorded map[string]Query, target string) (Query, bool) {
	query, ok := recorded[strings.TrimSpace(target)]
	return query, ok
}

// IsTargetArgument reports whether the tools take an argument of that name for a target.
func IsTargetArgument(name string) bool { return name == "target" || name == "from" || name == "to" }

// RefNumber returns the number in a ref, or 0 if the target is not one.
func RefNumber(target string) (number int) {
	if match := refForm().FindStringSubmatch(strings.TrimSpace(target)); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}
