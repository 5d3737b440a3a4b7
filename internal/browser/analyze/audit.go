// Package analyze derives reports from what a page shows: an accessibility audit, its controls, its layout and its vitals.
package analyze

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// maxAudited keeps an audit well under the time after which a page counts as hung.
const maxAudited = 50_000

// Finding is what one accessibility rule found.
type Finding struct {
	Count int
	// Undecided counts the elements that the rule could not judge.
	Undecided int
	Places    []Place
}

// Place is an element that breaks a rule. Its Selector and Note contain text from the page.
type Place struct {
	Handle         dom.Handle
	Line           dom.Line
	Selector, Note string
	InFrame        bool
}

// Audit runs accessibility rules over a target, or the page, and the frames in it. It returns a
// finding for each rule, which lists no more than most places, and counts the frames it could not read.
func Audit(ctx context.Context, v *dom.View, target dom.Locator, rules []string, limit int) (findings []Finding, unread int, err error) {
	findings = make([]Finding, len(rules))
	unread, err = v.WalkFrames(ctx, target, func(on dom.Element) ([]dom.Handle, error) {
		var found struct {
			Findings []Finding
			Frames   []dom.Handle
			TooLarge bool
		}
		if err := v.RunOn(ctx, on, "auditWithin", &found, rules, limit, maxAudited); err != nil {
			return nil, err
		}
		if found.TooLarge {
			return nil, fault.New(fault.TooLarge, "a document shows more than %d elements, which is the limit of an audit", maxAudited).Try("give a target for each part")
		}
		if err := describePlaces(ctx, v, on.Frame, found.Findings); err != nil {
			return nil, err
		}
		for i, more := range found.Findings {
			sum := &findings[i]
			sum.Count, sum.Undecided = sum.Count+more.Count, sum.Undecided+more.Undecided
			sum.Places = append(sum.Places, more.Places[:min(len(more.Places), limit-len(sum.Places))]...)
		}
		return found.Frames, nil
	})
	return findings, unread, err
}

// describePlaces gives each place its line, with a ref.
func describePlaces(ctx context.Context, v *dom.View, f *dom.Frame, findings []Finding) error {
	var (
		places  []*Place
		handles = []dom.Handle{}
		lines   []dom.Line
	)
	for _, finding := range findings {
		for i, place := range finding.Places {
			places, handles = append(places, &finding.Places[i]), append(handles, place.Handle)
		}
	}
	err := v.Run(ctx, f, "describeHandles", &lines, handles)
	for i, line := range lines {
		places[i].Line, places[i].InFrame = line, f.Parent != nil
	}
	return err
}
