// Package task carries out tasks given in plain words. It reads a page's layout, has a model plan over it, and saves
// what worked as flows.
package task

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/untrusted"
)

const (
	maxComponents = 300
	maxSpec       = 256 << 10
	derived       = "derived"
)

var kinds = []string{"page", "label", "input", "action", "selector", "tooltip"}

// Layout is a page as a short list of components.
type Layout struct {
	Origin string `json:"origin"`
	URL    string `json:"url"`
	// Source is attributes, getSpec, mcpui.json, layout.md or derived.
	Source     string              `json:"source"`
	Derived    bool                `json:"derived"`
	Components []analyze.Component `json:"components"`
	// Unlisted counts the components that were left out as too far from the viewport.
	Unlisted int `json:"unlisted,omitempty"`
	Digest   int `json:"digest,omitempty"`
}

// ReadLayout takes a page's layout from the first source that has one.
func ReadLayout(ctx context.Context, d *dom.View, address string, strict bool) (Layout, error) {
	l := Layout{URL: address, Source: "attributes"}
	if u, err := url.Parse(address); err == nil {
		l.Origin = u.Scheme + "://" + u.Host
	}
	found, err := analyze.Layout(ctx, d, l.Source)
	for _, source := range []string{"getSpec", "mcpui.json", "layout.md"} {
		if err == nil && len(found.All) == 0 {
			l.Source = source
			found, err = readSpec(ctx, d, source, l.Origin)
		}
	}
	if l.Derived = err == nil && len(found.All) == 0; l.Derived && strict {
		return l, fault.New(fault.NoLayout, "the page declares no layout, and a derived one was refused").
			Try("give its controls data-testid with data-mcpui-kind and data-mcpui-label, or leave the strict option out")
	} else if l.Derived {
		l.Source = derived
		found, err = analyze.Layout(ctx, d, derived)
	}
	all := assignIDs(found.All)
	l.Components, l.Digest = nearest(all), found.Digest
	l.Unlisted = found.Unlisted + len(all) - len(l.Components)
	return l, err
}

// readSpec merges a spec's components with the elements that they name. An element's real state and bounds win.
func readSpec(ctx context.Context, d *dom.View, source, origin string) (found analyze.Components, err error) {
	var text string
	if source == "getSpec" {
		text, err = analyze.Spec(ctx, d, maxSpec)
	} else if strings.HasPrefix(origin, "http") {
		text, err = analyze.FetchSameOrigin(ctx, d, origin+"/"+source, maxSpec)
	}
	if len(text) > maxSpec {
		return found, fault.New(fault.TooLarge, "the page's %s has more than 256 KB, which is the limit", source)
	}
	declared := parseSpec(text)
	if err != nil || len(declared) == 0 {
		return found, err
	}
	var ids []string
	for _, entry := range declared {
		ids = append(ids, entry.ID)
	}
	found, err = analyze.Layout(ctx, d, "ids", ids...)
	elements := map[string][]analyze.Component{}
	for _, c := range found.All {
		elements[c.ID] = append(elements[c.ID], c)
	}
	found.All = nil
	for _, entry := range declared {
		real, exists := elements[entry.ID]
		// A component with no element may be drawn on a canvas. If it has no bounds either, it is not on this page.
		if !exists && entry.Kind != "page" && (entry.Bounds.Width <= 0 || entry.Bounds.Height <= 0) {
			entry.State = append(entry.State, "hidden")
		}
		if elements[entry.ID] = nil; !exists {
			found.All = append(found.All, entry)
		}
		for _, c := range real {
			c.Kind, c.Label, c.State = cmp.Or(entry.Kind, c.Kind), cmp.Or(entry.Label, c.Label), append(c.State, entry.State...)
			found.All = append(found.All, c)
		}
	}
	return found, err
}

var notInID = lazy.Regexp(`[^\pL\pN_.:-]+`)

func slug(text string, limit int) string {
	runes := []rune(strings.Trim(notInID().ReplaceAllString(text, "-"), "-.:"))
	return strings.TrimRight(string(runes[:min(len(runes), limit)]), "-")
}

// idFor returns a short text's slug, or a digest of a longer text, which the component's line shows anyway.
func idFor(text string) string {
	const longest = 12
	if id := slug(strings.ToLower(text), longest+2); len(id) <= longest {
		return id
	}
	return "t" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))%46656), 36)
}

// assignIDs gives each component a unique id, which depends on its position only if it has a duplicate.
func assignIDs(all []analyze.Component) []analyze.Component {
	count := map[string]int{}
	for i := range all {
		c := &all[i]
		if c.Kind = strings.ToLower(strings.TrimSpace(c.Kind)); !slices.Contains(kinds, c.Kind) {
			c.Kind = cmp.Or(otherKinds[c.Kind], "label")
		}
		if slices.Sort(c.State); slices.Contains(c.State, "hidden") {
			*c = analyze.Component{ID: c.ID, Kind: c.Kind, State: []string{"hidden"}}
		}
		c.State, c.ID = append([]string{}, slices.Compact(c.State)...), slug(c.ID, 60)
		if c.ID == "" {
			c.ID = cmp.Or(idFor(c.Label), c.Kind)
		}
		count[c.ID]++
	}
	duplicates, taken := map[[2]string]int{}, map[string]int{}
	for _, c := range all {
		duplicates[[2]string{c.ID, c.Label}]++
	}
	for i := range all {
		c := &all[i]
		if duplicates[[2]string{c.ID, c.Label}] == 1 && c.Label != "" {
			c.Row = ""
		}
		if suffix := idFor(cmp.Or(c.Row, c.Label)); count[c.ID] > 1 && suffix != "" && suffix != c.ID && c.Kind != "label" {
			c.ID += "~" + suffix
		}
		if taken[c.ID]++; taken[c.ID] > 1 {
			c.ID += fmt.Sprintf("#%d", taken[c.ID])
		}
	}
	return all
}

// nearest keeps, in their order, the components that are closest to the screen.
func nearest(all []analyze.Component) []analyze.Component {
	if len(all) <= maxComponents {
		return append([]analyze.Component{}, all...)
	}
	distance := func(i int) int {
		const middle = 400
		return max(all[i].Bounds.Y-middle, middle-all[i].Bounds.Y) + map[bool]int{true: 1 << 30}[has(all[i], "hidden")]
	}
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return distance(a) - distance(b) })
	var kept []analyze.Component
	for _, i := range slices.Sorted(slices.Values(order[:maxComponents])) {
		kept = append(kept, all[i])
	}
	return kept
}

func has(c analyze.Component, state string) bool { return slices.Contains(c.State, state) }

// Markdown has a line for each component, with bounds only for those that have no element.
func (l Layout) Markdown() untrusted.Text {
	var lines []untrusted.Text
	escape := strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace
	for _, c := range l.Components {
		line := untrusted.Sprintf("- %s %s", c.Kind, untrusted.Of(c.ID))
		for _, part := range [][2]string{{"", c.Label}, {" =", c.Value}, {" of", strings.Join(c.Options, " | ")}, {" in", c.Row}} {
			if part[1] != "" {
				line = line.Append(`%s "%s"`, part[0], untrusted.Of(escape(part[1])))
			}
		}
		if len(c.State) > 0 {
			line = line.Append(" [%s]", strings.Join(c.State, ", "))
		}
		if b := c.Bounds; c.Ref == "" && c.Kind != "label" && b != (analyze.Bounds{}) {
			line = line.Append(" %d,%d %dx%d", b.X, b.Y, b.Width, b.Height)
		}
		lines = append(lines, line)
	}
	if l.Unlisted > 0 {
		lines = append(lines, untrusted.Sprintf("- and %d more, further from the screen", l.Unlisted))
	}
	return untrusted.Lines(lines)
}
