package core

import (
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/pdftext"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

func paperNamed(name string) (dom.Paper, error) {
	size, landscape := strings.CutSuffix(strings.Join(strings.Fields(strings.ToLower(name)), "-"), "-landscape")
	paper, known := map[string]dom.Paper{
		"a3": {Width: 11.69, Height: 16.54}, "a4": {Width: 8.27, Height: 11.69}, "a5": {Width: 5.83, Height: 8.27},
		"letter": {Width: 8.5, Height: 11}, "legal": {Width: 8.5, Height: 14},
	}[size]
	if !known && name != "" {
		return paper, fault.New(fault.InvalidArgument, "paper must be a3, a4, a5, letter or legal, which may end in -landscape, not %.40q", name)
	} else if landscape {
		paper.Width, paper.Height = paper.Height, paper.Width
	}
	return paper, nil
}

// savePDF needs ReadContent as well as Screenshot, because the file holds the page's text.
func savePDF(ctx context.Context, c *call.Call, view pagetool.View, paper dom.Paper, to guard.Destination, out *call.Result) (*call.Result, error) {
	if err := view.Require(ctx, c.Scope, policy.ReadContent); err != nil {
		return nil, err
	}
	view.AwaitData(ctx, 2*time.Second)
	before := view.Document()
	printed, err := pdfOf(ctx, view, paper)
	if err != nil {
		return nil, err
	} else if now := view.Document(); now.URL != view.Address || now.Generation != before.Generation {
		return nil, dom.ErrNavigated
	}
	if len(c.SecretsFor(view.Address)) > 0 {
		if err := checkForSecrets(ctx, c, printed.File); err != nil {
			return nil, err
		}
	}
	if err := to.Write(printed.File); err != nil {
		return nil, fault.New(fault.InvalidArgument, "the PDF could not be saved: %v", err)
	}
	out.Value = to.Path()
	out.Say("Saved %s as a PDF (%s): %s", view.Address, humanize.Bytes(uint64(len(printed.File))), to.Path())
	if printed.Unfolded {
		out.Say("The page scrolls in a pane, which was printed at its full height. Rows that the site draws only when they are in view are missing; a full_page picture has them.")
	}
	if printed.Framed {
		out.Say("Much of the page is a frame, of which only the part in view was printed. To print all of it, open the frame's own address.")
	}
	return out, nil
}

// pdfOf gives a PDF that the tab shows as it is, and prints any other page.
func pdfOf(ctx context.Context, view pagetool.View, paper dom.Paper) (dom.Printed, error) {
	if !view.Document().IsPDF {
		return view.Print(ctx, view.Admission, paper)
	} else if paper != (dom.Paper{}) {
		return dom.Printed{}, fault.New(fault.InvalidArgument, "the tab shows a PDF, which is saved as it is").Try("leave out paper")
	}
	if err := view.Require(ctx, view.Admission.Scope(), policy.Download); err != nil {
		return dom.Printed{}, err
	}
	file, err := view.FetchShown(ctx, view.Admission, pdftext.MaxBytes)
	if len(file) > pdftext.MaxBytes {
		return dom.Printed{}, pdftext.ErrTooLarge
	}
	return dom.Printed{File: file}, err
}

// checkForSecrets refuses the PDF of a page that repeats a secret which was typed into it.
func checkForSecrets(ctx context.Context, c *call.Call, file []byte) error {
	document, err := pdftext.Read(ctx, file)
	if err != nil && !pdftext.HasNoText(err) {
		return err
	}
	text := document.Text
	for _, hidden := range document.Hidden {
		text += "\n" + hidden.Text
	}
	// A secret may be broken across two lines, and an address in a link is not among the text.
	for _, form := range []string{text, strings.ReplaceAll(text, "\n", ""), strings.ReplaceAll(text, "\n", " "), string(file)} {
		if c.HideNamed(form) != form {
			return fault.New(fault.Denied, "the page shows one of the owner's secrets, so no PDF was saved")
		}
	}
	return nil
}
