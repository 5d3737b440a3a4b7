package input

import (
	"context"
	"crypto/rand"
	"errors"
	"mime"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// chooserTimeout is how long a file chooser is given to open after a click.
	chooserTimeout = 2 * time.Second
	// menuDelay is how long a click is given to open a chooser, before a further control is looked for.
	menuDelay = 150 * time.Millisecond
	// chunkSize is under the 1 MB at which some gateways refuse a message.
	chunkSize = 512 << 10
)

// ErrNoChooser says that no file chooser opened.
var ErrNoChooser = errors.New("no file chooser opened")

// Upload is files that have been admitted for one element. Its zero value refuses to upload.
type Upload struct {
	admission guard.Admission
	to        dom.Element
	files     []guard.File
}

// AdmitUpload asks, as that operation, for files to go to a file input, or through a control that opens a chooser.
func (a *Actor) AdmitUpload(ctx context.Context, operation policy.Operation, to dom.Element, files []guard.File) (Upload, error) {
	var facts policy.Element
	if err := a.Run(ctx, to.Frame, "fieldFacts", &facts, to.Handle); err != nil {
		return Upload{}, err
	}
	act := a.onField(ctx, operation, to, facts)
	act.payload.Files = files
	admission, err := a.admit(ctx, act)
	return Upload{admission, to, files}, err
}

// Fill gives the files to a file input of the admitted element's frame. The page gets the bytes that
// were scanned, and never a path.
func (u Upload) Fill(ctx context.Context, input dom.Handle) error {
	if taken, err := u.give(ctx, "fillFileInput", input); err != nil || taken {
		return err
	}
	return fault.New(fault.NotActionable, "the file input has left the page, or did not take the files")
}

// give sends the files to the page, and calls a function of actions.js that reports whether an element took them.
func (u Upload) give(ctx context.Context, function string, to dom.Handle) (taken bool, err error) {
	if err := u.admission.Check(ctx, policy.UploadFile, policy.AttachFile); err != nil {
		return false, err
	}
	var listed []map[string]any
	for _, file := range u.files {
		key := rand.Text()
		for chunk := range slices.Chunk(file.Bytes(), chunkSize) {
			if err := u.to.Frame.Act(ctx, u.admission, "addFileChunk", nil, key, chunk); err != nil {
				return false, err
			}
		}
		kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(file.Name())), ";")
		listed = append(listed, map[string]any{"key": key, "name": file.Name(), "type": kind, "lastModified": file.Modified().UnixMilli()})
	}
	err = u.to.Frame.Act(ctx, u.admission, function, &taken, to, listed)
	return taken || err != nil, dispatched(err)
}

// Choose calls click until a file chooser opens, and answers that with the files. click reports
// whether it found anything more to press.
func (u Upload) Choose(ctx context.Context, click func() (bool, error)) error {
	opened, stop, err := u.to.Frame.InterceptChooser(ctx)
	if err != nil {
		return err
	}
	defer stop()
	var input dom.Handle
	hasOpened := func() (_ bool, err error) {
		input, err = opened()
		return input != 0, err
	}
	for lastClick := time.Now(); time.Since(lastClick) < chooserTimeout; {
		if clicked, err := click(); err != nil {
			return err
		} else if clicked {
			lastClick = time.Now()
		}
		if ok, err := wait.For(ctx, menuDelay, 5*time.Millisecond, hasOpened); err != nil {
			return err
		} else if ok {
			return u.Fill(ctx, input)
		}
	}
	return ErrNoChooser
}

// Upload gives files to a file input, to the chooser that a control opens, or to a drop zone.
func (d *Driver) Upload(ctx context.Context, f Field, files []guard.File) (Filled, error) {
	filled := Filled{Line: f.Line}
	if f.Kind == "file" && f.Disabled {
		return filled, f.refusal("the file input is disabled")
	} else if f.Kind == "file" && !f.Multiple && len(files) > 1 {
		return filled, f.refusal("the input takes one file, not %d", len(files))
	}
	upload, err := d.AdmitUpload(ctx, policy.UploadFile, f.Element, files)
	if err != nil {
		return filled, err
	}
	if f.Kind == "file" {
		return filled, upload.Fill(ctx, f.Handle)
	}
	clicked := false
	err = upload.Choose(ctx, func() (bool, error) {
		if clicked {
			return false, nil
		}
		clicked = true
		return true, d.ClickElement(ctx, policy.Click, f.Element)
	})
	if !errors.Is(err, ErrNoChooser) {
		return filled, err
	}
	if taken, err := upload.give(ctx, "dropFiles", f.Handle); err != nil || taken {
		filled.Note = "It opened no file chooser, so they were dropped on it. Look whether the page shows them."
		return filled, err
	}
	return filled, f.refusal("the element was clicked, but opened no file chooser, and takes no drop").Try(`name the input itself, such as input[type=file]; it may be hidden`)
}
