package core

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/pdftext"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// readShownPDF reads the PDF in the browser's viewer.
func (s Set) readShownPDF(ctx context.Context, view pagetool.View, from session.Excerpt) (*session.Reading, error) {
	if from.Selector != "" {
		return nil, fault.New(fault.InvalidArgument, "the tab shows a PDF, which has no elements to select").Try("leave out selector")
	}
	file, err := view.FetchShown(ctx, view.Admission, pdftext.MaxBytes)
	if err != nil {
		return nil, err
	}
	document, err := pdftext.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	return s.screenPDF(document, from)
}

// extractDownload reads a PDF that one of the session's tabs has saved, as content of the address that it came from.
func (s Set) extractDownload(ctx context.Context, c *call.Call, args extractArgs) (*call.Result, error) {
	if args.Selector != "" {
		return nil, fault.New(fault.InvalidArgument, "give either selector or download")
	}
	in, err := c.Session()
	if err != nil {
		return nil, err
	}
	from, found := findDownload(in, args.Download)
	if !found {
		return nil, fault.New(fault.NotFound, "no open tab of this session has downloaded %.200q", args.Download).Try("give the path that the download's result gave")
	}
	if err := c.Require(ctx, policy.Request{Operation: policy.ReadContent, URL: from.Address, Provider: from.Page.Provider()}); err != nil {
		return nil, err
	}
	read := in.Paging.Load()
	if args.Cursor == "" || read == nil || read.From != from {
		document, err := readPDFAt(ctx, from.File)
		if err != nil {
			return nil, err
		}
		if read, err = s.screenPDF(document, from); err != nil {
			return nil, err
		}
		read.Text = c.HideNamed(read.Text)
	}
	return givePart(c, in, read, args.Cursor)
}

func findDownload(in *session.Session, path string) (_ session.Excerpt, found bool) {
	for _, t := range in.Tabs() {
		if saved, ok := t.Saved(path); ok {
			return session.Excerpt{Page: t.Page, Address: saved.Source, File: saved.Path}, true
		}
	}
	return session.Excerpt{}, false
}

func readPDFAt(ctx context.Context, path string) (pdftext.Document, error) {
	opened, err := os.Open(path)
	if err != nil {
		return pdftext.Document{}, fault.New(fault.NotFound, "the downloaded file is no longer there")
	}
	defer opened.Close()
	file, err := io.ReadAll(io.LimitReader(opened, pdftext.MaxBytes+1))
	if err != nil {
		return pdftext.Document{}, fault.New(fault.Storage, "the downloaded file could not be read: %v", errors.Unwrap(err))
	}
	return pdftext.Read(ctx, file)
}

func (s Set) screenPDF(document pdftext.Document, from session.Excerpt) (*session.Reading, error) {
	read := &session.Reading{From: from, Result: s.Screen.Text(document.Text), URL: from.Address}
	read.Notes = []string{fmt.Sprintf("Pages of this PDF: %d.", document.Pages)}
	note := func(what string, pages []int) {
		const most = 20
		if listed := strings.ReplaceAll(strings.Trim(fmt.Sprint(pages[:min(len(pages), most)]), "[]"), " ", ", "); len(pages) > most {
			read.Notes = append(read.Notes, fmt.Sprintf("Pages %s: %s and %d more.", what, listed, len(pages)-most))
		} else if listed != "" {
			read.Notes = append(read.Notes, fmt.Sprintf("Pages %s: %s.", what, listed))
		}
	}
	note("that have only pictures, which are not read", document.Pictures)
	note("that are damaged, and so lack text", document.Damaged)
	note("with letters that their font does not name, given as \uFFFD", document.Unnamed)
	hidden, err := s.Screen.Page(screening.Page{Hidden: document.Hidden})
	read.Findings = append(read.Findings, hidden.Findings...)
	return read, err
}
