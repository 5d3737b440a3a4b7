package pdftext

import (
	"bytes"
	"compress/zlib"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/testbed/pdfs"
	"github.com/webpuppet/webpuppet/screening"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == Argument {
		os.Exit(Serve(os.Stdin, os.Stdout))
	}
	os.Exit(m.Run())
}

// onePage is a file whose page has more entries. Its content is object 4, and more objects follow that.
func onePage(entries string, objects ...string) []byte {
	return pdfs.OfObjects(append([]string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", "<</Type/Page/MediaBox[0 0 612 792]/Contents 4 0 R" + entries + ">>",
	}, objects...)...)
}

func inFont(font, shown string, more ...string) []byte {
	return onePage("/Resources<</Font<</F<<"+font+">>>>>>", append([]string{pdfs.Stream("", "BT /F 10 Tf 20 700 Td "+shown+" ET")}, more...)...)
}

// encrypted returns a page of our own that qpdf has encrypted.
func encrypted(t *testing.T, name string) []byte {
	file, err := os.ReadFile("testdata/" + name + ".pdf")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTextIsReadAsItIsSeen(t *testing.T) {
	const helvetica, wide = "/Subtype/Type1/BaseFont/Helvetica", "/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</DW 500>>]/ToUnicode 5 0 R"
	const resources = "/Resources<</Font<</F<<" + helvetica + ">>>>/XObject<</X 5 0 R>>>>"
	letters := pdfs.Stream("", "begincmap 1 beginbfchar <0001> <D83DDE42> endbfchar 3 beginbfrange <0030> <0039> <0030> <0002> <0004> <05D0> <0005> <0006> [<65E5> <672C>] endbfrange endcmap")
	plain := pdfs.OfPages(pdfs.Line(700, "Plain"))
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"gaps":               {inFont(helvetica, "[(Ker)30(ned)-280(words)-4000(cell)]TJ 0 -12 Td (Line)Tj 30 TL (Paragraph)'"), "Kerned words\tcell\nLine\n\nParagraph"},
		"a turned page":      {inFont(helvetica, "0 1 -1 0 300 100 Tm [(Up)-280(here)]TJ 0 -12 Td (next)Tj"), "Up here\nnext"},
		"glyph names":        {inFont(helvetica+"/Encoding<</Differences[1/fi/eacute/uni20AC/f_f]>>", `(\001anc\002 \003 o\004 \223)Tj`), "fiancé € off “"},
		"an accent of TeX":   {inFont(helvetica, `[(M\250)500(oller)]TJ`), "Möller"},
		"two-byte codes":     {inFont(wide, "<000100050006>Tj", letters), "🙂日本"},
		"right to left":      {inFont(wide, "<00040031003200030002>Tj", letters), "אב12ג"},
		"actual text":        {inFont(helvetica, "/Span<</ActualText(and)>>BDC (&&)Tj EMC"), "and"},
		"a form in the page": {onePage(resources, pdfs.Stream("", "/X Do"), pdfs.Stream("/Subtype/Form", pdfs.Line(9, "Stamped"))), "Stamped"},
		"a filled field": {onePage(resources+"/Annots[<</Rect[50 50 150 70]/AP<</N 5 0 R>>>>]", pdfs.Stream("", ""),
			pdfs.Stream("/BBox[0 0 100 20]", pdfs.Line(5, "Ada"))), "Ada"},
		"a recognised scan": {pdfs.OfPages(pdfs.Picture + "3 Tr " + pdfs.Line(700, "Scanned")), "Scanned"},
		"white on black":    {pdfs.OfPages("0 690 200 30 re f 1 g " + pdfs.Line(700, "Heading")), "Heading"},
		"bytes around it":   {slices.Concat([]byte("\n\n%PDF-2.0"), plain[8:], make([]byte, 500)), "Plain"},
		"wrong offsets":     {bytes.Replace(plain, []byte("(Plain)"), []byte("(Edited by hand)"), 1), "Edited by hand"},
		"AES-128":           {encrypted(t, "aes128"), "Behind a cipher"},
		"AES-256":           {encrypted(t, "aes256"), "Behind a cipher"},
	} {
		if got, err := parse(c.file); err != nil || got.Text != "[Page 1]\n"+c.want || got.Damaged != nil || got.Unnamed != nil {
			t.Errorf("%s: want %q, got %+v and %v", name, c.want, got, err)
		}
	}
}

func TestWhatIsLeftOutIsAccountedFor(t *testing.T) {
	got, err := parse(pdfs.OfPages(
		pdfs.Line(700, "Seen")+pdfs.Line(900, "above")+"q 1 1 1 rg "+pdfs.Line(600, "white")+"Q q 3 Tr "+pdfs.Line(500, "unpainted")+
			"Q 0.05 0 0 0.05 0 0 cm "+pdfs.Line(400, "small"),
		pdfs.Picture,
		pdfs.Line(700, "Before")+"/Missing Do",
	))
	want := Document{Text: "[Page 1]\nSeen\n\n[Page 3]\nBefore", Pages: 3, Pictures: []int{2}, Damaged: []int{3}, Hidden: []screening.Hidden{
		{Text: "white", How: "colour"}, {Text: "above", How: "offscreen"}, {Text: "unpainted", How: "opacity"}, {Text: "small", How: "tiny"},
	}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAFileWithNoTextSaysWhy(t *testing.T) {
	whole := pdfs.OfPages(pdfs.Line(700, "Plain"))
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":            {nil, errNotPDF},
		"cut short":        {whole[:len(whole)/2], errDamaged},
		"pages in a ring":  {pdfs.OfObjects("<</Pages 2 0 R>>", "<</Kids[2 0 R]>>"), errDamaged},
		"a form in itself": {onePage("/Resources<</XObject<</X 4 0 R>>>>", pdfs.Stream("/Subtype/Form", "/X Do")), errDamaged},
		"a scan":           {pdfs.OfPages(pdfs.Picture), errPictures},
		"blank":            {pdfs.OfPages(""), errBlank},
		"nameless glyphs":  {inFont("/Subtype/Type0/Encoding/Identity-H", "<00010002>Tj"), errUnnamed},
		"AES-128":          {encrypted(t, "aes128-password"), errPassword},
		"AES-256":          {encrypted(t, "aes256-password"), errPassword},
		"40 bits":          {encrypted(t, "rc4-40"), errCipher},
	} {
		if _, err := parse(c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: want %v, got %v", name, c.want, err)
		}
	}
}

func TestAFileThatSwellsEndsOnlyItsReader(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(make([]byte, 8<<20))
	_ = w.Close()
	file := onePage("/Contents["+strings.Repeat("4 0 R ", 1000)+"]", pdfs.Stream("/Filter/FlateDecode", packed.String()))
	if _, err := Read(t.Context(), file); !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), "memory") {
		t.Errorf("got %v", err)
	}
	if _, err := Read(t.Context(), make([]byte, MaxBytes+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
