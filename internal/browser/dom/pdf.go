package dom

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const maxPrinted = 256 << 20

// ErrNotFetched says that the site would not give a file a second time.
var ErrNotFetched = fault.New(fault.Network, "the site would not send the PDF again, and the browser's viewer gave no copy")

// FetchShown gets the file that the tab shows, as its page would: from the cache if it is there, and else with the page's
// cookies and through the network gate. It stops once it has more than limit bytes.
func (p *Page) FetchShown(ctx context.Context, admission guard.Admission, limit int) ([]byte, error) {
	if err := admission.Verify(policy.ReadContent); err != nil {
		return nil, err
	} else if p.Document().Requested.Posted {
		return nil, ErrNotFetched
	}
	const invoke = `function (name, args) { return this[name](...JSON.parse(args)); }`
	blob, err := p.call(ctx, invoke, "ownFile", []any{admission.Request().URL, limit})
	if err != nil {
		return nil, err
	} else if blob.ObjectID == "" {
		return nil, ErrNotFetched
	}
	c := p.Client(ctx)
	defer func() { _ = proto.RuntimeReleaseObject{ObjectID: blob.ObjectID}.Call(c) }()
	resolved, err := proto.IOResolveBlob{ObjectID: blob.ObjectID}.Call(c)
	if err != nil {
		return nil, asNavigated(err)
	}
	return devtools.ReadStream(c, proto.IOStreamHandle("blob:"+resolved.UUID), limit)
}

// CopyShown has the browser's viewer write out the PDF that it has open. It stops once it has more than limit bytes.
func (p *Page) CopyShown(ctx context.Context, admission guard.Admission, limit int) ([]byte, error) {
	if err := admission.Verify(policy.ReadContent); err != nil {
		return nil, err
	}
	return p.print(ctx, proto.PagePrintToPDF{}, limit)
}

// Paper is a sheet's size in inches. The zero value leaves that to the page, or else to the browser.
type Paper struct{ Width, Height float64 }

// Print lays the page out as a PDF, with its print styles. No password shows in it.
func (p *Page) Print(ctx context.Context, admission guard.Admission, paper Paper) (file []byte, err error) {
	if err := admission.Verify(policy.Screenshot); err != nil {
		return nil, err
	}
	command := proto.PagePrintToPDF{PrintBackground: true, PreferCSSPageSize: paper == Paper{}}
	if !command.PreferCSSPageSize {
		command.PaperWidth, command.PaperHeight = &paper.Width, &paper.Height
	}
	if err := p.WhileMasked(ctx, func() (err error) {
		file, err = p.print(ctx, command, maxPrinted)
		return err
	}); err != nil {
		return nil, err
	}
	if len(file) > maxPrinted {
		return nil, fault.New(fault.TooLarge, "the PDF would have more than %d MB, which is the limit", maxPrinted>>20)
	}
	return file, nil
}

func (p *Page) print(ctx context.Context, command proto.PagePrintToPDF, limit int) ([]byte, error) {
	c := p.BackgroundClient(ctx, p.host) // a long print is not a hung page
	command.TransferMode = proto.PagePrintToPDFTransferModeReturnAsStream
	printed, err := command.Call(c)
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) {
		return nil, fault.New(fault.NotActionable, "the browser would not print this page: %s", refused.Message)
	} else if err != nil {
		return nil, err
	}
	return devtools.ReadStream(c, printed.Stream, limit)
}
