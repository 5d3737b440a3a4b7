package dom

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// SetFiles gives files, which the caller has had admitted, to a file input.
func (p *Page) SetFiles(ctx context.Context, input Handle, paths []string) error {
	node, err := p.nodeOf(ctx, input)
	if errors.Is(err, ErrNavigated) {
		return fault.New(fault.NotActionable, "the file input has left the page")
	} else if err != nil {
		return err
	}
	return p.fill(ctx, node.BackendNodeID, paths)
}

// chooserTimeout is how long a file chooser is given to open after a click.
const chooserTimeout = 2 * time.Second

// ErrNoChooser says that no file chooser opened.
var ErrNoChooser = errors.New("no file chooser opened")

// ChooseFiles calls step until a file chooser opens, and answers that with the files.
// step reports whether it found anything more to click.
func (p *Page) ChooseFiles(ctx context.Context, paths []string, step func() (bool, error)) error {
	opened, stop, err := p.CatchFileChooser(ctx, p.host)
	if err != nil {
		return err
	}
	defer stop()
	for timeout := time.Now().Add(chooserTimeout); time.Now().Before(timeout); {
		clicked, err := step()
		if err != nil {
			return err
		}
		if clicked {
			timeout = time.Now().Add(chooserTimeout)
		}
		select {
		case input := <-opened:
			return p.fill(ctx, input, paths)
		case <-time.After(150 * time.Millisecond):
		}
	}
	return ErrNoChooser
}

// fill gives paths to a browser of our own. Any other gets the contents: it may be on another
// machine, where the same path is another file or none.
func (p *Page) fill(ctx context.Context, input proto.DOMBackendNodeID, paths []string) error {
	if !p.IsGuest() {
		return proto.DOMSetFileInputFiles{Files: paths, BackendNodeID: input}.Call(p.client(ctx))
	}
	var files []map[string]any
	for _, path := range paths {
		file, err := p.sendFile(ctx, path)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	in, err := p.library(ctx)
	if err != nil {
		return err
	}
	node, err := proto.DOMResolveNode{BackendNodeID: input, ExecutionContextID: in.world}.Call(p.client(ctx))
	if err != nil {
		return asNavigated(err)
	}
	_, err = p.evaluate(ctx, "Runtime.callFunctionOn", map[string]any{
		"objectId": in.library, "functionDeclaration": `function (input, files) { this.fillFileInput(input, files); }`,
		"arguments": []map[string]any{{"objectId": node.Object.ObjectID}, {"value": files}},
	})
	return err
}

func (p *Page) sendFile(ctx context.Context, path string) (map[string]any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	key, piece := rand.Text(), make([]byte, 512<<10) // some gateways take no message over 1 MB
	for err == nil {
		var size int
		if size, err = file.Read(piece); size > 0 {
			err = p.Run(ctx, "takeFilePiece", nil, key, piece[:size])
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
	return map[string]any{"key": key, "name": info.Name(), "type": kind, "lastModified": info.ModTime().UnixMilli()}, nil
}
