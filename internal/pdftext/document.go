package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/ledongthuc/pdf"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	header   = "%PDF-1.7\n"
	maxDepth = 32 // of the tree of pages, and of forms in forms
	lookHint = "where the tab shows it, webpuppet_screenshot gives a picture"
)

var (
	errDamaged  = fault.New(fault.Unreadable, "the PDF is damaged or cut short, or is built in a way that cannot be read")
	errNotPDF   = fault.New(fault.Unreadable, "the file is not a PDF")
	errPassword = fault.New(fault.Unreadable, "the PDF is encrypted, and needs a password")
	errCipher   = fault.New(fault.Unreadable, "the PDF is encrypted in a way that cannot be read, as with a certificate or a 40-bit key").Try(lookHint)
	errPictures = fault.New(fault.Unreadable, "the PDF has only pictures, as a scan does, and no text").Try(lookHint)
	errUnnamed  = fault.New(fault.Unreadable, "the PDF's fonts do not say which letters they draw").Try(lookHint)
	errBlank    = fault.New(fault.Unreadable, "the PDF has no visible text").Try(lookHint)
)

// HasNoText reports whether an error of Read says only that the whole file was read, and has no visible text.
func HasNoText(err error) bool {
	return err != nil && (fault.From(err).Text == errPictures.Text || fault.From(err).Text == errBlank.Text)
}

// survives reports whether read returned. The library panics at whatever is malformed.
func survives(read func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	read()
	return true
}

func parse(file []byte) (Document, error) {
	file, err := trimmed(file)
	if err != nil {
		return Document{}, err
	}
	d, err := readPages(file)
	if errors.Is(err, errCipher) {
		if file, err = withoutAES256(file); err == nil {
			d, err = readPages(file)
		}
	}
	if errors.Is(err, errDamaged) || d.Damaged != nil {
		if again, failed := readPages(repaired(file)); failed == nil && len(again.Text) > len(d.Text) {
			return again, nil
		}
	}
	return d, err
}

func readPages(file []byte) (d Document, err error) {
	reader, err := open(file)
	if err != nil {
		return d, err
	}
	var pages []pdf.Value
	if !survives(func() { pages = leaves(reader.Trailer().Key("Root").Key("Pages"), 0) }) || len(pages) == 0 {
		return d, errDamaged
	}
	var (
		text           strings.Builder
		named, unnamed int
	)
	known := fonts{}
	for i, page := range pages {
		p := painter{fonts: known}
		whole := survives(func() { p.page(page) }) && !p.incomplete
		visible := p.visible.String()
		switch {
		case !whole:
			d.Damaged = append(d.Damaged, i+1)
		case visible == "" && len(p.pictures) > 0:
			d.Pictures = append(d.Pictures, i+1)
		}
		if p.unnamed*20 > p.named {
			d.Unnamed = append(d.Unnamed, i+1)
		}
		if visible != "" {
			fmt.Fprintf(&text, "[Page %d]\n%s\n\n", i+1, visible)
		}
		d.Hidden, named, unnamed = append(d.Hidden, p.hiddenText()...), named+p.named, unnamed+p.unnamed
		if text.Len() > maxText {
			return Document{}, fault.New(fault.TooLarge, "the PDF has more than %d MB of text, which is the limit", maxText>>20)
		}
	}
	switch d.Text, d.Pages = strings.TrimSpace(text.String()), len(pages); {
	case unnamed > 4*named:
		return Document{}, errUnnamed
	case d.Text != "":
		return d, nil
	case d.Damaged != nil:
		return Document{}, errDamaged
	case d.Pictures != nil:
		return Document{}, errPictures
	}
	return Document{}, errBlank
}

// trimmed accepts what viewers do and the library does not: any version, and other bytes around the file.
func trimmed(file []byte) ([]byte, error) {
	const end = "%%EOF"
	start, last := bytes.Index(file[:min(len(file), 1024)], []byte("%PDF-")), bytes.LastIndex(file, []byte(end))
	if start < 0 {
		return nil, errNotPDF
	} else if last < start+len(header) {
		return nil, errDamaged
	}
	file = file[start : last+len(end)]
	copy(file, header)
	return file, nil
}

func open(file []byte) (*pdf.Reader, error) {
	reader, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	switch {
	case err == nil && hasShortKey(reader):
		return nil, errCipher
	case err == nil:
		return reader, nil
	case errors.Is(err, pdf.ErrInvalidPassword):
		return nil, errPassword
	case strings.Contains(err.Error(), "encryption"):
		return nil, errCipher
	}
	return nil, errDamaged
}

// hasShortKey reports whether a file is encrypted with 40 bits, for which the library derives the wrong keys.
func hasShortKey(reader *pdf.Reader) (short bool) {
	survives(func() { // under AES the library cannot read this dictionary twice
		encryption := reader.Trailer().Key("Encrypt")
		short = !encryption.IsNull() && encryption.Key("Length").Int64() <= 40
	})
	return short
}

// leaves lists the pages in one walk, where the library would walk once for each.
func leaves(node pdf.Value, depth int) (pages []pdf.Value) {
	kids := node.Key("Kids")
	if node.Kind() != pdf.Dict || depth > maxDepth {
		panic(errDamaged)
	} else if kids.IsNull() {
		return []pdf.Value{node}
	}
	for i := range kids.Len() {
		pages = append(pages, leaves(kids.Index(i), depth+1)...)
	}
	return pages
}

// inherited returns an entry of a page, or else of the nearest node above that has it.
func inherited(node pdf.Value, key string) pdf.Value {
	for range maxDepth {
		if value := node.Key(key); !value.IsNull() || node.IsNull() {
			return value
		}
		node = node.Key("Parent")
	}
	return pdf.Value{}
}

func items(array pdf.Value) []pdf.Value {
	all := make([]pdf.Value, array.Len())
	for i := range all {
		all[i] = array.Index(i)
	}
	return all
}
