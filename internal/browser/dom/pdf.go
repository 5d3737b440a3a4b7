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

var errNotFetched = fault.New(fault.Unreadable, "the browser has kept no copy of the PDF, and the site does not send it twice, as after a form or with a one-time link").
	Try("webpuppet_screenshot shows it")

// FetchShown gets the PDF that the tab shows, as its page would: from the cache if it is there, and else with the page's
// cookies and through the network gate. It stops once it has more than limit bytes.
func (p *Page) FetchShown(ctx context.Context, admission guard.Admission, limit int) ([]byte, error) {
	if err := admission.Verify(policy.ReadContent, policy.Screenshot); err != nil {
		return nil, err
	} else if p.Document().Requested.Posted {
		return nil, errNotFetched
	}
	blob, err := p.object(ctx, "shownPDF", admission.Request().URL, limit)
	if errors.Is(err, ErrNavigated) && p.Document().URL == admission.Request().URL { // which is also what no object gives
		return nil, errNotFetched
	} else if err != nil {
		return nil, err
	}
	c := p.Client(ctx)
	defer func() { _ = proto.RuntimeReleaseObject{ObjectID: blob}.Call(c) }()
	resolved, err := proto.IOResolveBlob{ObjectID: blob}.Call(c)
	if err != nil {
		return nil, asNavigated(err)
	}
	return devtools.ReadStream(c, proto.IOStreamHandle("blob:"+resolved.UUID), limit)
}

// Paper is a sheet's size in inches. The zero value leaves that to the page, or else to the browser.
type Paper struct{ Width, Height float64 }

// Printed is a page as a PDF.
type Printed struct {
	File []byte
	// Unfolded says that a pane scrolls in place of the page, and was printed at its full height.
	Unfolded bool
	// Framed says that a frame is as large as such a pane. The browser prints only what is in view in it.
	Framed bool
}

// Print lays the page out as a PDF, with its print styles. No password shows in it.
func (p *Page) Print(ctx context.Context, admission guard.Admission, paper Paper) (printed Printed, err error) {
	if err := admission.Verify(policy.Screenshot); err != nil {
		return Printed{}, err
	}
	command := proto.PagePrintToPDF{PrintBackground: true, PreferCSSPageSize: paper == Paper{}}
	if !command.PreferCSSPageSize {
		command.PaperWidth, command.PaperHeight = &paper.Width, &paper.Height
	}
	if err := p.WhileMasked(ctx, func() (err error) {
		defer func() { _ = p.Observe(context.WithoutCancel(ctx), "restorePanes", nil) }()
		if err = p.Observe(ctx, "unfoldForPrint", &printed); err == nil {
			printed.File, err = p.print(ctx, command)
		}
		return err
	}); err != nil {
		return Printed{}, err
	}
	if len(printed.File) > maxPrinted {
		return Printed{}, fault.New(fault.TooLarge, "the PDF would have more than %d MB, which is the limit", maxPrinted>>20)
	}
	return printed, nil
}

func (p *Page) print(ctx context.Context, command proto.PagePrintToPDF) ([]byte, error) {
	c := p.BackgroundClient(ctx, p.host) // a long print is not a hung page
	command.TransferMode = proto.PagePrintToPDFTransferModeReturnAsStream
	printed, err := command.Call(c)
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) {
		return nil, fault.New(fault.NotActionable, "the browser would not print this page: %s", refused.Message)
	} else if err != nil {
		return nil, err
	}
	return devtools.ReadStream(c, printed.Stream, maxPrinted)
}
