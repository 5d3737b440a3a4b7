package dom

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Condition is something to wait for. Every field that is set must be satisfied at once.
type Condition struct {
	Text, TextGone, URL string
	Target              Locator
	// Hidden waits for the target to disappear instead.
	Hidden bool
}

func (v *View) checkPattern(ctx context.Context, p *pattern) error {
	var problem string
	if !p.Regex {
		return nil
	}
	if err := v.Top.Observe(ctx, "patternError", &problem, p); err != nil || problem == "" {
		return err
	}
	return fault.New(fault.InvalidArgument, "%s", problem)
}

// WaitFor waits for the condition, and returns the lines that contain its text.
func (v *View) WaitFor(ctx context.Context, c Condition, timeout time.Duration) (lines []Line, err error) {
	var missing string
	satisfied, err := wait.For(ctx, timeout, PollInterval, func() (_ bool, err error) {
		if lines, missing, err = v.check(ctx, c); errors.Is(err, ErrNavigated) {
			return false, nil
		}
		return missing == "", err
	})
	if err == nil && !satisfied {
		err = fault.New(fault.Timeout, "after %s, %s", timeout, missing).Try("see how the page is with webpuppet_snapshot")
	}
	return lines, err
}

func (v *View) check(ctx context.Context, c Condition) (lines []Line, missing string, err error) {
	const budget = 600
	if c.URL != "" {
		var matched bool
		if err := v.checkPattern(ctx, patternOf(c.URL)); err != nil {
			return nil, "", err
		}
		if err := v.Run(ctx, v.Top, "addressMatches", &matched, patternOf(c.URL)); err != nil || !matched {
			return nil, fmt.Sprintf("the address does not hold %.100q", c.URL), err
		}
	}
	if c.TextGone != "" {
		if tree, err := v.Read(ctx, ReadOptions{Find: c.TextGone, Budget: budget}); err != nil || tree.Count > 0 {
			return nil, fmt.Sprintf("%.100q is still shown", c.TextGone), err
		}
	}
	if !c.Target.IsZero() {
		var found matches
		if err := v.search(ctx, v.Top, c.Target, &found); err != nil || (found.Present == 0) != c.Hidden {
			return nil, fmt.Sprintf("%.100q is %s", c.Target, map[bool]string{true: "still visible", false: "not visible"}[c.Hidden]), err
		}
		if found.Count == 1 && !c.Hidden {
			lines = append(lines, untrusted.Sprintf("- %s", found.Matches[0].Line))
		}
	}
	if strings.TrimSpace(c.Text) != "" {
		tree, err := v.Read(ctx, ReadOptions{Find: c.Text, Budget: budget})
		if err != nil || tree.Count == 0 {
			return nil, fmt.Sprintf("%.100q is not shown", c.Text), err
		}
		for left := budget; len(tree.Lines) > 0 && left > 0; tree.Lines = tree.Lines[1:] {
			lines, left = append(lines, tree.Lines[0]), left-Length(tree.Lines[0])
		}
	}
	return lines, "", nil
}
