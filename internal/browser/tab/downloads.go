package tab

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxDownloadSize = 1 << 30
	// incomingFolder keeps a download until it is complete and admitted, as the browser cannot wait for a
	// decision.
	incomingFolder = ".incoming"
)

var errDownloadTooLarge = fault.New(fault.TooLarge, "the download has more than 1 GB, which is the limit")

// Download is a file that the browser is saving, has saved, or could not save.
type Download struct {
	// Name is the one that the site gave, and From its web address, if it has one.
	Name, From string
	// Source is From, or else the page that made the file.
	Source string
	Path   string
	Bytes  int64
	Ended  bool
	// Err says why a download that has ended was not saved.
	Err error
	// Elsewhere says that the browser chose the folder, perhaps on another machine.
	Elsewhere bool
	IsPDF     bool

	id string
}

// ErrDownloadFailed says that the site or the disk cut a download short.
var ErrDownloadFailed = errors.New("the download failed")

// downloadProgress has a field that rod's type lacks.
type downloadProgress struct {
	GUID, State, FilePath     string
	ReceivedBytes, TotalBytes float64
}

func (downloadProgress) ProtoEvent() string { return "Browser.downloadProgress" }

// transfer is the browser's side of a download.
type transfer struct {
	last  downloadProgress // is set when ended is closed
	ended chan struct{}
	stop  context.CancelCauseFunc
}

// interceptDownloads saves downloads in incomingFolder, or denies them all if the policy allows none.
func (b *Connection) interceptDownloads(c devtools.Link, in proto.BrowserBrowserContextID) error {
	behavior := proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny, BrowserContextID: in, EventsEnabled: true}
	if b.unowned().Grants(c.Ctx, policy.Download) {
		behavior.Behavior, behavior.DownloadPath = proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, filepath.Join(b.DownloadDir, incomingFolder)
	}
	return behavior.Call(c)
}

// observeDownloads turns on download events, but keeps the browser's own folder. A service may refuse the command.
func (b *Connection) observeDownloads(c devtools.Link, in proto.BrowserBrowserContextID) {
	behavior := proto.BrowserSetDownloadBehaviorBehaviorDefault
	// The owner's own downloads share the default context, and must go on.
	if (in != "" || b.App != nil) && !b.unowned().Grants(c.Ctx, policy.Download) {
		behavior = proto.BrowserSetDownloadBehaviorBehaviorDeny
	}
	_ = proto.BrowserSetDownloadBehavior{Behavior: behavior, BrowserContextID: in, EventsEnabled: true}.Call(c)
}

func (b *Connection) trackDownloads(event *cdp.Event) {
	devtools.On(event, b.beginDownload)
	devtools.On(event, func(e *downloadProgress) {
		tr := b.transfers[e.GUID]
		if tr == nil {
			return
		}
		if max(e.ReceivedBytes, e.TotalBytes) > maxDownloadSize {
			tr.stop(errDownloadTooLarge)
		}
		for _, t := range b.tabsWithFrame("") {
			t.updateDownload(e.GUID, func(d *Download) { d.Bytes = int64(e.ReceivedBytes) })
		}
		if e.State != "inProgress" {
			tr.last = *e
			close(tr.ended)
			delete(b.transfers, e.GUID)
		}
	})
}

func (b *Connection) beginDownload(e *proto.BrowserDownloadWillBegin) {
	d := Download{Name: e.SuggestedFilename, From: downloadSource(e.URL), Path: filepath.Base(e.SuggestedFilename), id: e.GUID}
	scope, request := b.unowned(), policy.Request{Operation: policy.Download, URL: d.From}
	var (
		tab *Tab
		in  proto.BrowserBrowserContextID
	)
	if tabs := b.tabsWithFrame(e.FrameID); len(tabs) > 0 {
		tab = tabs[0]
		tab.mu.Lock()
		d.Elsewhere, in = !tab.proxied || b.App != nil, tab.context
		scope, request.Provider, request.URL = tab.scope, tab.provider, cmp.Or(request.URL, tab.document.URL)
		if d.Source = request.URL; !d.Elsewhere {
			d.Path = filepath.Join(b.DownloadDir, d.Path)
		}
		tab.events.Downloads, tab.downloadBegan = appendRecent(tab.events.Downloads, d), time.Now()
		delete(tab.awaited, awaitedPage)
		tab.changed.Notify()
		tab.mu.Unlock()
	} else if b.remote != nil {
		return // the owner's own download
	} else {
		d.Path = filepath.Join(b.DownloadDir, d.Path)
	}
	ctx, stop := context.WithCancelCause(b.life)
	tr := &transfer{ended: make(chan struct{}), stop: stop}
	b.transfers[e.GUID] = tr
	go func() {
		defer stop(nil)
		path, err := b.finishDownload(ctx, d, tr, in, scope.Require(ctx, request))
		if err == nil && !d.Elsewhere {
			scope.LogSaved(path)
			d.Path, d.IsPDF = path, beginsAsPDF(path)
			if tab != nil {
				tab.noteSaved(d)
			}
		}
		if tab != nil {
			tab.updateDownload(d.id, func(told *Download) {
				told.Path, told.IsPDF, told.Err, told.Ended = cmp.Or(path, told.Path), d.IsPDF, err, true
			})
		}
	}()
}

// downloadSource returns the web address that a download comes from, or "" for inline data.
func downloadSource(address string) string {
	if inner, ok := strings.CutPrefix(address, "blob:"); ok {
		return weburl.Origin(inner)
	}
	if weburl.Origin(address) == "" {
		return ""
	}
	return address
}

// finishDownload returns the file's path. A download that is refused or incomplete is removed.
func (b *Connection) finishDownload(ctx context.Context, d Download, tr *transfer, in proto.BrowserBrowserContextID, refusal error) (string, error) {
	if refusal == nil {
		select {
		case <-tr.ended:
		case <-ctx.Done():
		}
	}
	incoming := filepath.Join(b.DownloadDir, incomingFolder, filepath.Base(d.id))
	if refusal = cmp.Or(context.Cause(ctx), refusal); refusal != nil {
		if (proto.BrowserCancelDownload{GUID: d.id, BrowserContextID: in}).Call(b.link(b.life)) == nil {
			select {
			case <-tr.ended:
			case <-b.life.Done():
			}
		}
		_ = os.Remove(incoming)
		return "", refusal
	}
	switch {
	case tr.last.State != "completed":
		return "", ErrDownloadFailed
	case d.Elsewhere:
		return tr.last.FilePath, nil
	}
	return moveToFreeName(incoming, d.Path)
}

// moveToFreeName numbers the name as a browser does, so that no download replaces another.
func moveToFreeName(from, to string) (string, error) {
	extension := filepath.Ext(to)
	for n, path := 1, to; ; n++ {
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			return path, errors.Join(claim.Close(), os.Rename(from, path))
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", errors.Join(err, os.Remove(from))
		}
		path = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(to, extension), n, extension)
	}
}

func (t *Tab) updateDownload(id string, change func(*Download)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.events.Downloads {
		if d := &t.events.Downloads[i]; d.id == id {
			change(d)
		}
	}
}

// LoadedPicture returns the bytes of a picture that the tab's page has loaded, with no new request.
func (t *Tab) LoadedPicture(ctx context.Context, address string) ([]byte, error) {
	got, err := proto.PageGetResourceContent{FrameID: t.FrameID(), URL: address}.Call(t.Client(ctx))
	if err != nil {
		return nil, err
	} else if !got.Base64Encoded {
		return []byte(got.Content), nil
	}
	return base64.StdEncoding.DecodeString(got.Content)
}
