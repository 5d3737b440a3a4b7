package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxSaved     = 20
	maxSavedSize = 100 << 20
	// A download is given beginTimeout to begin after its button is pressed, and downloadTimeout in all.
	beginTimeout, downloadTimeout = 20 * time.Second, 2 * time.Minute
)

var errTooLarge = errors.New("it has more than 100 MB")

// saveArtifacts saves the answer's pictures and files, each once. What cannot be saved stays listed, with the reason.
func (e *engine) saveArtifacts(ctx context.Context, x *exchange) {
	if e.Save == nil || len(e.answer.Artifacts) == 0 {
		return
	}
	// The answer stays as it was read, whatever pressing for its files does to the page.
	all := slices.Clone(e.answer.Artifacts)
	var more []dom.Handle
	if len(e.Site.Selectors.MorePictures) > 0 {
		_ = e.query(ctx, "findMorePictures", &more)
	}
	for i := range all {
		e.saveOnce(ctx, &all[i])
	}
	for _, button := range more[:min(len(more), maxSaved)] {
		if e.clickAs(ctx, policy.ReadResponse, button) != nil || e.frame.Rendered(ctx) != nil {
			continue
		}
		shown, _ := e.readReply(ctx, x)
		for _, a := range shown.Artifacts {
			if a.Kind == "picture" && !slices.ContainsFunc(all, func(old Artifact) bool { return old.URL == a.URL }) {
				e.saveOnce(ctx, &a)
				all = append(all, a)
			}
		}
	}
	e.answer.Artifacts = all
}

func (e *engine) saveOnce(ctx context.Context, a *Artifact) {
	if a.Kind != "picture" && a.Kind != "file" || a.URL == "" && a.Text != "" {
		return
	}
	key := fmt.Sprint(a.Kind, a.Title, a.URL, a.Handle)
	if _, done := e.saved[key]; !done {
		e.Owner.Report(Progress{Phase: Answering, WaitingFor: "the answer's " + a.Kind + " to be saved"})
		file, err := e.save(ctx, *a)
		if err != nil {
			file.Problem = fault.From(err).Text
		}
		e.saved[key] = file
	}
	a.File = e.saved[key]
}

func (e *engine) save(ctx context.Context, a Artifact) (file artifact.File, err error) {
	if len(e.saved) >= maxSaved {
		return file, fmt.Errorf("only the first %d are saved", maxSaved)
	} else if a.URL == "" && !a.Downloads {
		return file, errors.New("the page gives no address for it, and no button that says it downloads")
	}
	var button dom.Handle
	if a.Kind == "picture" && len(e.Site.Selectors.PictureDownload) > 0 {
		_ = e.query(ctx, "findPictureDownload", &button, a.Handle)
	}
	var data []byte
	name := a.Title
	if button == 0 && a.URL != "" {
		data, err = e.fetch(ctx, a)
	}
	if a.Downloads && data == nil && !fault.Is(err, fault.Denied) {
		button = a.Handle
	}
	if button != 0 {
		data, name, err = e.download(ctx, button)
	}
	if err != nil {
		return file, err
	}
	return e.Save(ctx, name, a.Kind == "picture", data)
}

// admitDownload refuses any address but the site's own, whatever the policy allows.
func (e *engine) admitDownload(ctx context.Context, address string) error {
	if strings.HasPrefix(address, "data:") {
		address = e.Page.Document().URL
	} else if inner, isBlob := strings.CutPrefix(address, "blob:"); isBlob {
		address = cmp.Or(weburl.Origin(inner), e.Page.Document().URL)
	}
	if !e.isOwnHost(address) && weburl.Origin(address) != weburl.Origin(e.frame.Address) {
		return fault.New(fault.Denied, "it is not on one of the site's own hosts")
	}
	return e.Scope.Require(ctx, policy.Request{Operation: policy.Download, URL: address, Provider: e.Site.ID})
}

func (e *engine) fetch(ctx context.Context, a Artifact) (data []byte, err error) {
	address := "" // the element has all of a long one
	if path, inSandbox := strings.CutPrefix(a.URL, "sandbox:"); inSandbox {
		if path, err = url.PathUnescape(path); err != nil || slices.Contains(strings.Split(path, "/"), "..") {
			return nil, fault.New(fault.Denied, "its path leaves the site's sandbox")
		} else if e.Site.SandboxURL == "" {
			return nil, errors.New("the manifest has no sandbox_url")
		}
		page, _ := url.Parse(e.Page.Document().URL)
		address = page.Scheme + "://" + page.Host + strings.ReplaceAll(e.Site.SandboxURL, "{path}", url.QueryEscape(path))
	}
	if err := e.admitDownload(ctx, cmp.Or(address, a.URL)); err != nil {
		return nil, err
	}
	if a.Kind == "picture" && strings.HasPrefix(a.URL, "http") { // a page may show what it may not fetch
		if data, _ = e.Page.LoadedPicture(ctx, a.URL); len(data) > 0 {
			return data, nil
		}
	}
	var got struct {
		Size        int
		From, Error string
	}
	switch err := e.run(ctx, "fetchFile", &got, a.Handle, address, maxSavedSize); {
	case err != nil:
		return nil, err
	case got.Error != "":
		return nil, errors.New(got.Error)
	case got.Size > maxSavedSize:
		return nil, errTooLarge
	case got.From != "":
		if err := e.admitDownload(ctx, got.From); err != nil {
			return nil, err
		}
	}
	const chunkSize = 512 << 10 // some gateways refuse a message of 1 MB
	for data = make([]byte, 0, got.Size); len(data) < got.Size; {
		var chunk []byte
		if err := e.run(ctx, "readFetched", &chunk, len(data), chunkSize); err != nil || len(chunk) == 0 {
			return nil, cmp.Or(err, errors.New("the page changed while it was read"))
		}
		data = append(data, chunk...)
	}
	return data, nil
}

// download presses a button, and takes the file that the browser then saves under the guard.
func (e *engine) download(ctx context.Context, button dom.Handle) (data []byte, name string, err error) {
	e.Page.TakeEvents()
	if err := e.clickAs(ctx, policy.Download, button); err != nil && !wasDispatched(err) {
		return nil, "", err
	}
	var d *tab.Download
	pressed := time.Now()
	wait.Briefly(ctx, downloadTimeout, pollInterval, func() bool {
		if all := e.Page.TakeEvents().Downloads; len(all) > 0 {
			d = &all[len(all)-1]
		}
		return d != nil && d.Ended || d == nil && time.Since(pressed) > beginTimeout
	})
	switch {
	case d == nil:
		return nil, "", errors.New("its button began no download")
	case !d.Ended || d.Err != nil:
		return nil, "", cmp.Or(d.Err, errors.New("its download did not end in time"))
	case d.Elsewhere:
		return nil, "", errors.New("the browser has saved it in its own folder")
	}
	defer func() { _ = os.Remove(d.Path) }()
	if d.Bytes > maxSavedSize {
		return nil, "", errTooLarge
	} else if d.From != "" && !e.isOwnHost(d.From) {
		return nil, "", errors.New("it is not on one of the site's own hosts")
	}
	data, err = os.ReadFile(d.Path)
	return data, d.Name, err
}
