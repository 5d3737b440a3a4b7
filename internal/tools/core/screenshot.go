package core

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

// maxInlineImage keeps an image under 1 MB once it is base64.
const maxInlineImage = 740_000

type screenshotArgs struct {
	URL       string `json:"url,omitempty" jsonschema:"opened first; default the session's page"`
	Target    string `json:"target,omitempty" jsonschema:"one element: a CSS selector, ref or locator"`
	FullPage  bool   `json:"full_page,omitempty"`
	Refs      bool   `json:"refs,omitempty" jsonschema:"label controls with their refs"`
	Format    string `json:"format,omitempty" jsonschema:"jpeg (default), png or pdf"`
	Paper     string `json:"paper,omitempty" jsonschema:"for pdf: a4, letter-landscape…"`
	Path      string `json:"path,omitempty" jsonschema:"saves it there instead of returning it"`
	Overwrite bool   `json:"overwrite,omitempty"`
	call.InSession

	paper dom.Paper
}

func (s Set) screenshotTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_screenshot", Description: "Take a picture of a page, or save it as PDF. Text in a picture is not screened.",
		Operation: policy.Screenshot, Browser: true, AtPage: true, OpenWorld: true, Example: `{"url": "https://claude.ai/new"}`,
	}, planScreenshot, s.screenshot)
}

func planScreenshot(_ context.Context, c *call.Call, args screenshotArgs) (_ screenshotArgs, subject call.Subject, err error) {
	formats := map[string]string{"png": "png", "jpeg": "jpeg", "jpg": "jpeg", "pdf": "pdf"}
	asked, named := formats[strings.ToLower(args.Format)], formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(args.Path), "."))]
	format := cmp.Or(asked, named, "jpeg")
	switch {
	case args.Format != "" && asked == "":
		err = fault.New(fault.InvalidArgument, "format must be jpeg, png or pdf, not %.40q", args.Format)
	case args.Path != "" && (named == "" || asked != "" && asked != named):
		err = fault.New(fault.InvalidArgument, "path must end in .png, .jpg or .pdf, and agree with format")
	case format == "pdf" && (args.Target != "" || args.Refs):
		err = fault.New(fault.InvalidArgument, "a PDF is of the whole page, so it takes neither target nor refs")
	case format != "pdf" && args.Paper != "":
		err = fault.New(fault.InvalidArgument, "paper is for the format pdf")
	case args.URL != "":
		args.URL, err = call.CanonicalURL(args.URL)
	}
	if err == nil {
		_, err = dom.ParseTarget(args.Target)
	}
	if err == nil {
		args.paper, err = paperNamed(args.Paper)
	}
	if args.Format = format; format == "pdf" && args.Path == "" {
		args.Path = c.ArtifactName("page", ".pdf")
	}
	return args, call.Subject{URL: args.URL}, err
}

func (s Set) screenshot(ctx context.Context, c *call.Call, args screenshotArgs) (*call.Result, error) {
	if (args.URL == "" || args.Refs) && args.SessionID == "" && c.Workspace.Stateless() {
		return nil, session.ErrNeedsSession
	}
	in, isNew, err := c.Workspace.SessionOrNew(c.SessionID)
	if err != nil {
		return nil, err
	}
	// A screenshot of an address needs its session only for this call, unless the page is handed to the human.
	if c.SessionID = in.ID; isNew {
		defer func() {
			if !in.HandedOver() {
				in.Close()
			}
		}()
	}
	shot := dom.ScreenshotOptions{FullPage: args.FullPage, PNG: args.Format == "png", MaxBytes: maxInlineImage}
	var file guard.Destination
	if args.Path != "" {
		shot.MaxBytes = 0
		if file, err = s.Folders.Writable(ctx, c.Scope, args.Path, args.Overwrite); err != nil {
			return nil, err
		}
	}
	out := &call.Result{}
	if args.URL != "" {
		to, err := c.AdmitOutgoing(ctx, policy.Request{Operation: policy.Navigate, URL: args.URL}, "")
		if err != nil {
			return nil, err
		}
		var usable bool
		if out, usable, err = s.Navigate(ctx, c, in, pagetool.Navigation{To: to}); !usable || err != nil {
			return out, err
		}
	}
	return s.WithPage(ctx, c, pagetool.Use{Operation: policy.Screenshot}, func(view pagetool.View) (*call.Result, error) {
		if args.Format == "pdf" {
			return savePDF(ctx, c, view, args.paper, file, out)
		}
		if args.Refs {
			if err := view.Require(ctx, c.Scope, policy.ReadContent); err != nil {
				return nil, err
			}
			shot.Refs = view.DOM()
		}
		picture, err := capture(ctx, c, view, args.Target, shot)
		if err != nil {
			return nil, err
		}
		describePicture(out, view, args, picture)
		if args.Path != "" {
			if err := file.Write(picture.Data); err != nil {
				return nil, fault.New(fault.InvalidArgument, "the picture could not be saved: %v", err)
			}
			out.Value = file.Path()
			return out.Say("Saved as %s", file.Path()), nil
		}
		if picture.Scaled {
			out.Say("It was scaled down to stay under 1 MB; with path it is saved at full size.")
		}
		out.Image = &call.Image{Data: picture.Data, MIMEType: "image/" + args.Format}
		return out, nil
	})
}

func describePicture(out *call.Result, view pagetool.View, args screenshotArgs, picture dom.Picture) {
	out.Say("Screenshot of %s, %d by %d pixels.", view.Document().URL, picture.Width, picture.Height)
	if args.URL == "" { // or else the navigation has said it
		pagetool.DescribeEmulation(out, view.Emulation())
	}
	if math.Abs(picture.Scale-1) > 0.01 {
		out.Say("One CSS pixel, the unit of x and y, is %.3g of its pixels.", picture.Scale)
	}
	if picture.Hidden > 0 {
		out.Say("It lacks %d pixels of a pane that scrolls inside the page.", picture.Hidden)
	}
	if args.Refs {
		out.Say("Controls labelled with their refs: %d.", picture.Refs)
	}
	if picture.RefsCut {
		out.Say("The page is too long for those near its end to be labelled.")
	}
}

func capture(ctx context.Context, c *call.Call, view pagetool.View, target string, shot dom.ScreenshotOptions) (picture dom.Picture, err error) {
	view.AwaitData(ctx, 2*time.Second)
	if l, _ := dom.ParseTarget(target); !l.IsZero() {
		d := view.DOM()
		element, err := d.Find(ctx, l)
		if err != nil {
			return picture, err
		}
		box, err := d.Box(ctx, element)
		if shot.Box = &box; err != nil {
			return picture, err
		}
	}
	if picture, err = view.Screenshot(ctx, view.Admission, shot); err == nil && view.Document().URL != view.Address {
		err = view.Require(ctx, c.Scope, policy.Screenshot)
	}
	return picture, err
}
