package core

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/drive"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/files"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/internal/workspace"
	"github.com/webpuppet/webpuppet/policy"
)

// maxInlineImage keeps an image under 1 MB once it is base64.
const maxInlineImage = 740_000

type screenshotArgs struct {
	URL       string `json:"url,omitempty" jsonschema:"opened first; default the session's page"`
	Target    string `json:"target,omitempty" jsonschema:"one element: a CSS selector, ref or locator"`
	FullPage  bool   `json:"full_page,omitempty"`
	Format    string `json:"format,omitempty" jsonschema:"jpeg (default) or png"`
	Path      string `json:"path,omitempty" jsonschema:"saves it there instead of returning it"`
	Overwrite bool   `json:"overwrite,omitempty"`
	call.InSession
}

func (s Set) screenshotTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_screenshot", Description: "Take a picture of a page. Text in a picture is not screened.",
		Operation: policy.Screenshot, Browser: true, AdmitsAgain: true, OpenWorld: true, Example: `{"url": "https://claude.ai/new"}`,
	}, planScreenshot, s.screenshot)
}

func planScreenshot(_ context.Context, _ *call.Call, args screenshotArgs) (_ screenshotArgs, subject call.Subject, err error) {
	formats := map[string]string{"png": "png", "jpeg": "jpeg", "jpg": "jpeg"}
	asked, named := formats[strings.ToLower(args.Format)], formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(args.Path), "."))]
	switch {
	case args.Format != "" && asked == "":
		err = fault.New(fault.InvalidArgument, "format must be jpeg or png, not %.40q", args.Format)
	case args.Path != "" && (named == "" || asked != "" && asked != named):
		err = fault.New(fault.InvalidArgument, "path must end in .png or .jpg, and agree with format")
	case args.URL != "":
		args.URL, err = visit.Canonical(args.URL)
	}
	if err == nil {
		_, err = drive.ParseTarget(args.Target)
	}
	if args.Format = "jpeg"; asked == "png" || named == "png" {
		args.Format = "png"
	}
	return args, call.Subject{URL: args.URL}, err
}

func (s Set) screenshot(ctx context.Context, c *call.Call, args screenshotArgs) (*call.Result, error) {
	session, err := c.Workspace.Session(args.SessionID)
	// A picture of an address needs its page only for this call, unless a wall keeps it.
	if errors.Is(err, workspace.ErrNeedsSession) && args.URL != "" {
		if session, err = c.Workspace.Open(browser.TabOptions{Isolated: true}); err == nil {
			args.SessionID = session.ID
			defer func() {
				if !session.HandedOver() {
					session.Close()
				}
			}()
		}
	}
	if err != nil {
		return nil, err
	}
	shot := page.Shot{FullPage: args.FullPage, PNG: args.Format == "png", MaxBytes: maxInlineImage}
	var file files.Destination
	if args.Path != "" {
		shot.MaxBytes = 0
		if file, err = s.Folders.Writable(ctx, c.Scope, args.Path, args.Overwrite); err != nil {
			return nil, err
		}
	}
	out := &call.Result{}
	if args.URL != "" {
		if err := c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: args.URL}); err != nil {
			return nil, err
		}
		var usable bool
		if out, usable, err = s.Go(ctx, c, session, visit.Move{URL: args.URL}); !usable || err != nil {
			return out, err
		}
	}
	return s.With(ctx, c, visit.Use{SessionID: args.SessionID, Operation: policy.Screenshot}, func(view visit.View) (*call.Result, error) {
		picture, err := capture(ctx, c, view, args.Target, shot)
		if err != nil {
			return nil, err
		}
		out.Say("Screenshot of %s, %d by %d pixels.", view.Document().URL, picture.Width, picture.Height)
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

func capture(ctx context.Context, c *call.Call, view visit.View, target string, shot page.Shot) (picture page.Picture, err error) {
	view.AwaitData(ctx, 2*time.Second)
	if l, _ := drive.ParseTarget(target); !l.IsZero() {
		d := drive.New(view.Page, c.Scope, view.Refs())
		element, err := d.Find(ctx, l)
		if err != nil {
			return picture, err
		}
		box, err := d.Box(ctx, element)
		if shot.Box = &box; err != nil {
			return picture, err
		}
	}
	if picture, err = view.Screenshot(ctx, shot); err == nil && view.Document().URL != view.Address {
		err = view.Admit(ctx, c.Scope, policy.Screenshot)
	}
	return picture, err
}
