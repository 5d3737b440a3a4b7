package adapter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// rowTimeout is how long a notebook is given to list a file, which it does only after its dialog has gone.
const rowTimeout = 90 * time.Second

// addSources makes the job's files sources of the notebook, once, and waits until all are ready.
func (e *engine) addSources(ctx context.Context, upload input.Upload) error {
	setting, notebook := e.Site.Settings.Source, e.Page.Document().URL
	e.report(Composing, "the sources to be ready")
	last := setting.Press[len(setting.Press)-1]
	found, err := e.find(ctx, setting.Proof, last)
	before, chooser := found[0], found[1] // a new notebook has its dialog open
	if err == nil && len(chooser) == 0 {
		chooser, err = e.reach(ctx, "source", setting.Press)
	}
	if err != nil {
		return err
	}
	err = upload.Choose(ctx, func() (bool, error) {
		if len(chooser) == 0 {
			return false, nil
		}
		defer func() { chooser = nil }()
		return true, e.click(ctx, chooser[0].Handle, "the control that adds a source")
	})
	if errors.Is(err, input.ErrNoChooser) {
		return e.missingError("source")
	} else if err != nil {
		return err
	}
	files := e.Files
	e.Files = nil // starting over must not add them again
	var stable stability
	started := time.Now()
	err = wait.Until(ctx, pollInterval, func() (bool, error) {
		found, err := e.find(ctx, setting.Proof)
		ready, busy := 0, false
		for _, file := range files {
			others := func(c control) bool { return !strings.Contains(c.Text+c.State, file.Name()) }
			rows := slices.DeleteFunc(slices.Clone(found[0]), others)
			if len(rows) <= len(slices.DeleteFunc(slices.Clone(before), others)) {
				continue
			} else if at := slices.IndexFunc(rows, func(c control) bool { return c.Failed && !hasHandle(before, c.Handle) }); at >= 0 {
				return true, fault.New(fault.ProviderError, "%s could not read a source; the prompt was not sent", e.Site.Name).Quoting(cmp.Or(e.reasonFor(ctx, rows[at].Handle), rows[at].Text))
			}
			working := slices.ContainsFunc(rows, func(c control) bool { return c.Busy })
			if busy = busy || working; !working {
				ready++
			}
		}
		switch quiet := stable.observe(strings.Repeat(".", ready)); {
		case err != nil || ready == len(files) && quiet > uploadQuiet:
			return true, err
		case time.Since(started) > map[bool]time.Duration{true: uploadTimeout, false: rowTimeout}[busy]:
			return true, fault.New(fault.Timeout, "only %d of the %d sources became ready; the prompt was not sent", ready, len(files))
		}
		return false, nil
	})
	if was, _, _ := strings.Cut(notebook, "?"); err == nil && !strings.HasPrefix(e.Page.Document().URL, was) {
		return fault.New(fault.ProviderError, "%s put the sources in another notebook; the prompt was not sent", e.Site.Name).Quoting("The tab is at " + e.Page.Document().URL)
	}
	e.note("The files are now sources of the notebook, and stay there.")
	return cmp.Or(err, e.findComposer(ctx))
}
