package core

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type extractArgs struct {
	Selector string `json:"selector,omitempty" jsonschema:"CSS; default the whole page"`
	Download string `json:"download,omitempty" jsonschema:"a downloaded PDF's path"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"from the last part of a long page"`
	call.InSession
}

func (s Set) extractTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_extract", Description: "Read the visible text of the session's page or PDF as screened Markdown.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{"selector": "main"}`,
	}, s.extract)
}

func (s Set) extract(ctx context.Context, c *call.Call, args extractArgs) (*call.Result, error) {
	if args.Download != "" {
		return s.extractDownload(ctx, c, args)
	}
	section, cursor := args.section(c)
	// Later parts come from the text read for the first: the page may have changed, and reading it for each would
	// be quadratic.
	var read *session.Reading
	cached := func(view pagetool.View) bool {
		kept := view.Session.Paging.Load()
		if args.Cursor == "" || kept == nil {
			return false
		} else if kept.From == excerptOf(view, section) {
			read = kept
		}
		following := kept.From
		following.Start = kept.Next
		return read != nil || following == excerptOf(view, section)
	}
	use := pagetool.Use{Operation: policy.ReadContent, Cached: cached}
	return s.WithPage(ctx, c, use, func(view pagetool.View) (_ *call.Result, err error) {
		if read == nil {
			if read, err = s.read(ctx, view, excerptOf(view, section)); err == nil {
				read.Text = c.HideNamed(read.Text) // before it is cut into parts, which could cut a secret in two
			}
		}
		if err == nil && read.URL != view.Address {
			err = view.RequireAt(ctx, c.Scope, policy.ReadContent, read.URL)
		}
		if err != nil {
			return nil, err
		}
		out, err := givePart(c, view.Session, read, cursor)
		if err == nil {
			_ = pagetool.DescribeEvents(out, view.Page)
		}
		return out, err
	})
}

// givePart returns the part of a reading at a cursor, and keeps the reading while it has more.
func givePart(c *call.Call, in *session.Session, read *session.Reading, cursor string) (*call.Result, error) {
	text, next, err := call.Page(read.Text, cursor, c.Budget())
	if err != nil {
		return nil, err
	}
	if next == "" && read.Next != 0 {
		next = fmt.Sprint(sectionPrefix, read.Next)
	} else if next != "" && read.From.Start != 0 {
		next = fmt.Sprint(sectionPrefix, read.From.Start, "_", next)
	}
	c.NoteLinks(read.URL, text)
	out := call.Say("Content of %s:", read.URL).Flag(read.Findings).Excerpt(text).Quote(text)
	if out.Value = text; text == "" && next == "" {
		out.Say("It has no visible text.")
	}
	if in.Paging.Store(nil); next != "" {
		in.Paging.Store(read)
		out.Say("The page goes on: the same call with cursor `%s` gives the next part.", next)
	}
	if read.Frames > 0 {
		out.Say("The content of its %d frames is not included.", read.Frames)
	}
	if len(read.Notes) > 0 {
		out.Say("%s", strings.Join(read.Notes, " "))
	}
	return out, nil
}

// sectionPrefix begins the cursor of any section but the first. Its start follows, and then any cursor within it.
const sectionPrefix = "s"

// section returns the section that is asked for, and the cursor within it.
func (a extractArgs) section(c *call.Call) (_ dom.Section, cursor string) {
	section := dom.Section{Selector: a.Selector, ToEnd: c.Client.Whole}
	rest, found := strings.CutPrefix(a.Cursor, sectionPrefix)
	before, within, _ := strings.Cut(rest, "_")
	if start, err := strconv.ParseInt(before, 10, 64); found && err == nil {
		section.Start = dom.Handle(start)
		return section, within
	}
	return section, a.Cursor
}

func excerptOf(view pagetool.View, section dom.Section) session.Excerpt {
	return session.Excerpt{Page: view.Page, Generation: view.Document().Generation, Address: view.Address, Section: section}
}

func (s Set) read(ctx context.Context, view pagetool.View, from session.Excerpt) (*session.Reading, error) {
	if view.Document().IsPDF {
		return s.readShownPDF(ctx, view, from)
	}
	read, err := view.Extract(ctx, view.Admission, from.Section)
	if err != nil {
		return nil, err
	}
	screened, err := s.Screen.Page(read.Content)
	return &session.Reading{From: from, Result: screened, URL: read.Content.URL, Frames: read.Frames, Next: read.Next}, err
}
