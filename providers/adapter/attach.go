package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/browser/traffic"
	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	uploadTimeout = 5 * time.Minute
	chipTimeout   = 10 * time.Second
	uploadQuiet   = 250 * time.Millisecond
)

type uploads struct {
	Mentions  []int // of each file's name
	Pictures  int
	Removers  int // a chip may show nothing but an icon, and the control that removes it
	Uploading bool
	Errors    []string
}

// listedSince counts the files that show by name or as a picture. The conversation may already have named one.
func (u uploads) listedSince(before uploads) int {
	listed := max(0, u.Pictures-before.Pictures)
	for i, mentions := range u.Mentions {
		if mentions > before.Mentions[i] {
			listed++
		}
	}
	return max(listed, u.Removers-before.Removers)
}

// attach gives the job's files to the page and waits until they have been uploaded.
func (e *engine) attach(ctx context.Context) error {
	if len(e.Files) == 0 {
		return nil
	}
	upload, err := e.actor.AdmitUpload(ctx, policy.AttachFile, e.element(e.composer.Handle), e.Files)
	if err != nil {
		return promptError("the prompt box", err)
	}
	if e.Site.Settings.Source.Usable() {
		return e.addSources(ctx, upload)
	}
	e.report(Composing, "the files to upload")
	names := make([]string, len(e.Files))
	for i, file := range e.Files {
		names[i] = file.Name()
	}
	var before uploads
	if err := e.query(ctx, "observeUploads", &before, e.composer.Handle, names); err != nil {
		return err
	}
	record := traffic.Watch(e.Page.Tab)
	defer record.Stop()
	if err := e.offerFiles(ctx, upload); err != nil {
		return err
	}
	return e.awaitUploads(ctx, record, names, before)
}

func (e *engine) offerFiles(ctx context.Context, upload input.Upload) error {
	var field struct {
		found
		Multiple bool
	}
	if err := e.query(ctx, "findFileInput", &field, e.composer.Handle); err != nil {
		return err
	}
	var button dom.Handle
	if err := e.query(ctx, "namedFileButton", &button); err != nil {
		return err
	}
	// A site that has both may take files only through its chooser.
	if button != 0 || field.Handle == 0 || field.Selector == "" && len(e.Site.Selectors.FileInput) == 0 && len(e.Site.Selectors.FileButton) > 0 {
		err := e.chooseFiles(ctx, upload)
		if !errors.Is(err, input.ErrNoChooser) {
			return err
		}
		if field.Handle == 0 {
			return e.providerChanged("file_input", "no way to attach a file was found")
		}
		if err := e.pressKey(ctx, 0, "Escape"); err != nil { // a menu may be open
			return err
		}
	}
	e.recordDrift("file_input", e.Site.Selectors.FileInput, field.Selector)
	if !field.Multiple && len(e.Files) > 1 {
		return fault.New(fault.InvalidArgument, "%s takes one file at a time; nothing was sent", e.Site.Name)
	}
	return upload.Fill(ctx, field.Handle)
}

func (e *engine) chooseFiles(ctx context.Context, upload input.Upload) error {
	pressed := []dom.Handle{}
	return upload.Choose(ctx, func() (bool, error) {
		var button dom.Handle
		if err := e.query(ctx, "findFileButton", &button, e.composer.Handle, pressed); err != nil || button == 0 || len(pressed) == 3 {
			return false, err
		}
		pressed = append(pressed, button)
		return true, e.click(ctx, button, "the attach control")
	})
}

// awaitUploads also watches the traffic, because a file's chip shows before its upload has ended.
func (e *engine) awaitUploads(ctx context.Context, record *traffic.Recorder, names []string, before uploads) error {
	started, lastWork := time.Now(), time.Now()
	return wait.Until(ctx, pollInterval, func() (bool, error) {
		var now uploads
		if err := e.query(ctx, "observeUploads", &now, e.composer.Handle, names); err != nil {
			return true, err
		}
		writes := slices.DeleteFunc(record.Streams(), func(f traffic.Stream) bool { return f.Method != http.MethodPost && f.Method != http.MethodPut })
		if now.Uploading || slices.ContainsFunc(writes, ending.IsPending) {
			lastWork = time.Now()
		}
		refusal := slices.IndexFunc(now.Errors, func(text string) bool { return !slices.Contains(before.Errors, text) })
		failed := failedUpload(writes, names)
		listed := now.listedSince(before)
		switch idle := time.Since(lastWork); {
		case refusal >= 0:
			return true, fault.New(fault.ProviderError, "%s refused a file; nothing was sent", e.Site.Name).Quoting(now.Errors[refusal])
		case idle > uploadQuiet && failed != "":
			return true, fault.New(fault.ProviderError, "an upload to %s failed (%s); nothing was sent", e.Site.Name, failed)
		case idle > uploadQuiet && listed >= len(names):
			return true, nil
		case idle > chipTimeout:
			return true, fault.New(fault.ProviderError, "%s shows only %d of the %d files as attached; nothing was sent", e.Site.Name, listed, len(names))
		case time.Since(started) > uploadTimeout:
			return true, fault.New(fault.Timeout, "the upload did not end within %s; nothing was sent", uploadTimeout)
		}
		return false, nil
	})
}

// failedUpload says how a request that carried a file failed, unless the page has since retried it.
func failedUpload(writes []traffic.Stream, names []string) string {
	for i, f := range writes {
		// The browser does not show a body that is a file.
		hasFile := f.LargeBody || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(f.URL+f.Sent, name) })
		repeated := len(writes) > len(names) && slices.ContainsFunc(writes[i+1:], func(later traffic.Stream) bool { return later.URL == f.URL && !later.Failed() })
		// One that got no reply at all may be analytics, which the policy blocks.
		if f.Failed() && !repeated && (hasFile || len(writes) == 1) && (f.Status != 0 || f.LargeBody && strings.Contains(strings.ToLower(f.URL), "upload")) {
			return cmp.Or(f.NetworkError, fmt.Sprint("HTTP ", f.Status))
		}
	}
	return ""
}
