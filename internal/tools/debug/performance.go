package debug

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

func (s Set) performanceTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_performance", Description: "Get the page's load times and rated Web Vitals: TTFB, FCP, LCP, CLS, and INP once there has been input.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
			m, err := analyze.Measure(ctx, view.Page)
			if err == nil && m.Address != view.Address {
				err = view.RequireAt(ctx, c.Scope, policy.ReadContent, m.Address)
			}
			if err != nil {
				return nil, err
			}
			return describeMetrics(c, m), nil
		})
	})
}

// vital is a metric with the upper bounds of its "good" and "needs improvement" ratings.
type vital struct {
	name, format string
	value        *float64
	good, fair   float64
	missing      string
}

func (v vital) rating() string {
	switch {
	case *v.value <= v.good:
		return "good"
	case *v.value <= v.fair:
		return "needs improvement"
	}
	return "poor"
}

func describeMetrics(c *call.Call, m analyze.Metrics) *call.Result {
	const millis = "%.0f ms"
	noInput := "no input yet"
	if m.Interactions > 0 {
		noInput = "no input has been timed yet"
	}
	lines := []string{"| Metric | Value | Rating |", "|---|--:|---|"}
	for _, v := range []vital{
		{"TTFB", millis, m.TTFB, 800, 1800, "no reply from a server"},
		{"FCP", millis, m.FCP, 1800, 3000, "nothing painted"},
		{"LCP", millis, m.LCP, 2500, 4000, "no text or image painted"},
		{"CLS", "%.3f", &m.CLS, 0.1, 0.25, ""},
		{"INP", millis, m.INP, 200, 500, noInput},
		{"DOMContentLoaded", millis, m.ContentLoaded, 0, 0, "not yet"},
		{"Load", millis, m.Loaded, 0, 0, "not yet"},
	} {
		value, rating := v.missing, ""
		if v.value != nil {
			if value = fmt.Sprintf(v.format, *v.value); v.good > 0 {
				rating = v.rating()
			}
		}
		lines = append(lines, fmt.Sprintf("| %s | %s | %s |", v.name, value, rating))
	}
	var loads []string
	for _, r := range m.Resources {
		loads = append(loads, fmt.Sprintf("%s %d (%s)", r.Type, r.Count, humanize.Bytes(uint64(r.Bytes))))
	}
	out := call.Say("%s", strings.Join(lines, "\n"))
	out.Say("Elements: %d. Interactions: %d. Requests, by what made them: %s.", m.Elements, m.Interactions, strings.Join(loads, ", "))
	if m.LargestElement != "" {
		out.QuotePieces(untrusted.Sprintf("LCP element: %s", maskedPiece(c, m.LargestElement, 200)))
	}
	return out
}
