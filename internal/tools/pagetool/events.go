package pagetool

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// awaitDownload gives a download that has just begun a moment to end.
func awaitDownload(ctx context.Context, p *dom.Page) {
	wait.Briefly(ctx, 2*time.Second, 10*time.Millisecond, p.HasDownloaded)
}

// DescribeEvents adds what has happened in a tab beside its document: dialogs, downloads and
// blocked requests. It returns the refusal of a window that the tab tried to open, or of a download.
func DescribeEvents(out *call.Result, p *dom.Page) error {
	events := p.TakeEvents()
	for _, d := range events.Dialogs {
		if d.Kind == "beforeunload" {
			out.Say("The page asked whether to leave it, which was accepted.")
		} else {
			out.Say("The page showed a dialog (%s), which was dismissed:", d.Kind).Quote(d.Message)
		}
	}
	if d := p.OpenDialog(); d != nil {
		out.Say("A dialog (%s) is open, and the page is stopped until webpuppet_dialog answers it:", d.Kind).Quote(d.Message)
	}
	refused := events.RefusedPopup
	for _, d := range events.Downloads {
		switch {
		case errors.Is(d.Err, tab.ErrDownloadFailed):
			out.Say("A download failed:")
		case d.Err != nil:
			refused = cmp.Or(refused, d.Err)
			out.Say("A download was refused (%s):", fault.From(d.Err).Code)
		case d.Elsewhere && d.Ended:
			out.Say("Downloaded %d bytes, which that browser keeps among its own downloads, as:", d.Bytes)
		case d.Ended:
			out.Say("Downloaded %d bytes to:", d.Bytes)
		default:
			out.Say("A download is under way, with %d bytes so far, to:", d.Bytes)
		}
		if out.Quote(d.Path); d.IsPDF {
			out.Say("It is a PDF: webpuppet_extract with that path as download gives its text.")
		}
	}
	if events.FileChooser {
		out.Say("That opens a file chooser: webpuppet_upload on the same element gives it files.")
	}
	if events.Windows > 0 {
		out.Say("New windows of the app: %d. webpuppet_tabs lists and selects them.", events.Windows)
	}
	blocked := p.Refusals.Take()
	DescribeBlocked(out, blocked)
	out.Outcome.AddBlocked(blocked)
	return refused
}

// PointToPDF says how to read a tab that shows a PDF, and reports whether it does.
func PointToPDF(out *call.Result, p *dom.Page) bool {
	isPDF := p.Document().IsPDF
	if isPDF {
		out.Say("The tab shows a PDF: webpuppet_extract gives its text.")
	}
	return isPDF
}

// DescribeEmulation says what a tab pretends, and reports whether there is anything.
func DescribeEmulation(out *call.Result, e tab.Emulation) bool {
	var parts []string
	for _, part := range [][2]string{{"device", e.Device.Name}, {"color_scheme", e.ColorScheme}, {"network", e.Network.Name}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	if parts != nil {
		out.Say("Emulated: %s.", strings.Join(parts, ", "))
	}
	return parts != nil
}

// DescribeBlocked sums up the requests that the policy refused.
func DescribeBlocked(out *call.Result, requestsByHost map[string]int) {
	if len(requestsByHost) > 0 {
		out.Say("Requests blocked by the policy: %s.", guard.SummarizeBlocked(requestsByHost))
	}
}

// DescribeCoverage says which kinds of traffic from a tab one mechanism of the network gate covers.
func DescribeCoverage(out *call.Result, c tab.Coverage) {
	if len(c.Uncovered) == 0 {
		out.Say("**Gate `%s`** covers every route.", c.Mechanism)
		return
	}
	out.Say("**Gate `%s`** (%s)\n- Covers: %s.\n- Does not cover: %s.", c.Mechanism, c.For, strings.Join(c.Covered, "; "), strings.Join(c.Uncovered, "; "))
}
