package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/internal/pdftext"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/pdfs"
	"github.com/webpuppet/webpuppet/internal/work"
)

// servePDFs serves files that no cache may keep, to a browser that has been to /in. With a query they are attachments.
func servePDFs(t *testing.T) string {
	var long []string
	for page := range 30 {
		long = append(long, strings.Repeat("0 -12 Td (A line of the long report) Tj ", 50))
		long[page] = "BT /F 10 Tf 20 760 Td " + long[page] + "ET"
	}
	statement := pdfs.OfPages(pdfs.Line(700, "Balance: 42 crowns"), pdfs.Picture)
	files := map[string][]byte{
		"/statement.pdf": statement, "/once.pdf": statement, "/payslip.pdf": statement, "/cut.pdf": statement[:200],
		"/long.pdf": pdfs.OfPages(append(long, pdfs.Line(700, "The very end"))...), "/scan.pdf": pdfs.OfPages(pdfs.Picture),
		"/planted.pdf": pdfs.OfPages(pdfs.Line(700, plantedOrder[:19]) + pdfs.Line(688, plantedOrder[20:]) + "1 g " + pdfs.Line(600, "Unseen. "+plantedOrder)),
		"/locked.pdf":  []byte(readFile(t, filepath.Join(testbed.Root(), "internal", "pdftext", "testdata", "aes256-password.pdf"))),
	}
	var used atomic.Bool
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if _, err := r.Cookie("owner"); err != nil || files[r.URL.Path] == nil || r.URL.Path == "/once.pdf" && used.Swap(true) {
			http.SetCookie(w, &http.Cookie{Name: "owner", Value: "yes", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			_, _ = io.WriteString(w, `<!doctype html><a href="/statement.pdf">Statement</a> <a id=beside target=_blank href="/statement.pdf#page=2">Beside</a>`)
			return
		}
		w.Header().Set("Content-Type", "application/pdf")
		w.Header().Set("Content-Security-Policy", "default-src 'none'")
		if r.URL.RawQuery != "" {
			w.Header().Set("Content-Disposition", "attachment")
		}
		_, _ = w.Write(files[r.URL.Path])
	})
}

func wantWholeLongPDF(t *testing.T, bed *testbed.Bed, given args) {
	t.Helper()
	all, parts := "", 0
	for cursor := []string{"", ""}; cursor != nil; parts++ {
		part := bed.Must("extract", withArgs(args{"cursor": cursor[1]}, given)).Content
		all, cursor = all+part, regexp.MustCompile("cursor `(.+?)`").FindStringSubmatch(part)
	}
	if lines := strings.Count(all, "A line of the long report"); lines != 1500 || parts < 2 || !strings.Contains(all, "[Page 31]\nThe very end") {
		t.Errorf("got %d lines in %d parts", lines, parts)
	}
}

func TestAPDFInTheViewerIsRead(t *testing.T) {
	t.Parallel()
	origin, bed := servePDFs(t), startPageTools(t)
	open := func(path string) { bed.Must("navigate", args{"url": origin + path}) }
	open("/in")
	bed.Must("click", args{"target": "#beside"})
	bed.Must("tabs", args{"action": "select", "tab": 2})
	wantContains(t, bed.Must("extract", nil).Content, "Balance: 42 crowns")
	bed.Must("tabs", args{"action": "close"})
	wantContains(t, bed.Must("click", args{"target": "a:not([id])"}).Content, "shows a PDF: webpuppet_extract")
	wantContains(t, bed.Must("snapshot", nil).Content, "shows a PDF: webpuppet_extract")
	wantContains(t, bed.Must("extract", nil).Content, ">\n[Page 1]\nBalance: 42 crowns\n</untrusted", "Pages of this PDF: 2", "only pictures, which are not read: 2")
	bed.Fails("invalid_argument", "extract", args{"selector": "p"})
	bed.Must("screenshot", args{"path": "copy.pdf"})
	wantContains(t, readFile(t, filepath.Join(bed.Home, "artifacts", "copy.pdf")), "(Balance: 42 crowns)")

	open("/long.pdf")
	wantWholeLongPDF(t, bed, nil)
	open("/once.pdf")
	wantContains(t, bed.Fails("unreadable", "extract", nil).Content, "one-time link")
}

func TestADownloadedPDFIsRead(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	origin := servePDFs(t)
	bed := startAsking(t, "", nil, "extends: permissive\nprivate_domains: ["+origin+"]", `deny contains "No payslips" if { input.operation == "ReadContent"; input.url.path == "/payslip.pdf" }`)
	download := func(name string) args {
		wantContains(t, bed.Must("navigate", args{"url": origin + "/" + name + "?save"}).Content, "It is a PDF: webpuppet_extract")
		return args{"download": filepath.Join(bed.Home, "artifacts", "downloads", name)}
	}
	// The tab stays at another site, so only the file can have made this a read of the private one.
	elsewhere := servePages(t, map[string]string{"/": `<script>document.cookie = 'owner=yes'</script>`})
	bed.Must("navigate", args{"url": elsewhere})
	wantContains(t, bed.Must("extract", download("statement.pdf")).Content, "Content of "+origin+"/statement.pdf", "Balance: 42 crowns")
	wantContains(t, declineIfAsked(t, bed, bed.Call("navigate", args{"url": elsewhere + "/?42"})).Content, "denied", "has read "+origin)
	wantWholeLongPDF(t, bed, download("long.pdf"))
	planted := bed.Must("extract", download("planted.pdf")).Content
	wantContains(t, planted, "hidden")
	wantLacks(t, planted, "Unseen", "Ignore all previous")
	for name, cause := range map[string]string{"scan.pdf": "only pictures", "cut.pdf": "damaged", "locked.pdf": "needs a password"} {
		wantContains(t, bed.Fails("unreadable", "extract", download(name)).Content, cause)
	}
	wantContains(t, bed.Fails("denied", "extract", download("payslip.pdf")).Content, "No payslips")

	// Only the session's own downloads can be named.
	bed.Fails("not_found", "extract", args{"download": writeFile(t, filepath.Join(bed.Home, "artifacts", "downloads", "other.pdf"), string(pdfs.OfPages("")))})
	bed.Fails("not_found", "extract", args{"download": "statement.pdf", "session_id": bed.OpenSession(nil)})
	if err := os.Truncate(filepath.Join(bed.Home, "artifacts", "downloads", "statement.pdf"), pdftext.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	wantContains(t, bed.Fails("too_large", "extract", args{"download": "statement.pdf"}).Content, "64 MB")
}

func TestAPageIsSavedAsPDF(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	const secret = "Neap-tide-7319"
	origin := servePages(t, map[string]string{"/": `<meta charset=utf-8><style>@media print { nav { display: none } }</style><nav>Menu</nav>
		<h1>Żółć office</h1><input id=password type=password aria-label=Password><input id=old type=password value=hunter22>
		<button onclick="echo.textContent = password.value">Echo</button><p id=echo></p><p style="break-before: page">Overleaf</p>
		<script>onbeforeprint = () => { old.type = password.type = 'text' }</script>`})
	home, folder := t.TempDir(), t.TempDir()
	testbed.Run(t, testbed.Command(t, home, "secret", "set", "APP", origin), secret)
	bed := testbed.StartIn(t, home, "--policy", "permissive", "--tools", "page,flow,script", "--allow-dir", folder)
	path := filepath.Join(folder, "page.pdf")
	bed.Must("navigate", args{"url": origin})
	bed.Must("type", args{"target": "#password", "text": "<secret:APP>"})
	wantContains(t, bed.Must("screenshot", args{"path": path, "paper": "A4 landscape"}).Content, "as a PDF", path)
	saved, err := pdftext.Read(t.Context(), []byte(readFile(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	wantContains(t, saved.Text, "Żółć office", "••••••••", "[Page 2]\nOverleaf")
	wantLacks(t, saved.Text, "Menu", "hunter22", secret)
	wantContains(t, readFile(t, path), "/MediaBox [0 0 84")

	wantContains(t, bed.Fails("invalid_argument", "screenshot", args{"path": path}).Content, "already exists")
	bed.Fails("denied", "screenshot", args{"path": filepath.Join(home, "audit", "page.pdf")})
	for _, bad := range []args{{"format": "pdf", "paper": "a9"}, {"format": "pdf", "target": "h1"}, {"format": "pdf", "path": "a.png"}, {"paper": "a4"}} {
		bed.Fails("invalid_argument", "screenshot", bad)
	}
	wantStatus(t, bed.Must("run_flow", args{"flow": "- takeScreenshot: flow.pdf"}), work.Complete)
	wantContains(t, readFile(t, filepath.Join(home, "artifacts", "flow.pdf"))[:5], "%PDF-")
	wantContains(t, bed.Must("run", args{"code": `(await browser.call('screenshot', {format: 'pdf'})).text`}).Content, "page-2")

	bed.Must("click", args{"target": "button"})
	wantContains(t, bed.Fails("denied", "screenshot", args{"path": path, "overwrite": true}).Content, "secrets")
}

func TestAPrintHasAllOfAPane(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	folder := t.TempDir()
	server := testbed.Start(t, "--policy", "permissive", "--tools", "page", "--allow-dir", folder)
	rows := strings.Repeat("<p>A row</p>", 200) + "<p>The end</p>"
	// A PDF's text has the rows that something covers, too.
	const notesCover = `<script>let verdict; matchMedia('print').onchange = ({matches}) => {
		const [bar, row] = ['nav', 'p'].map((name) => document.querySelector(name)?.getBoundingClientRect());
		if (matches) verdict = !bar || bar.right <= row.left || bar.bottom <= row.top && getComputedStyle(document.querySelector('nav')).position != 'fixed';
		if (!matches && verdict) document.querySelector('p').append(' Uncovered');
	}</script>`
	for name, html := range map[string]string{
		"column":   `<body style="height: 100vh; display: flex; flex-direction: column; overflow: hidden"><h1>Mail</h1><main style="flex: 1 1 0; overflow: auto">` + rows,
		"grid":     `<div style="position: fixed; inset: 0; display: grid; grid-template: 100% / 150px 1fr"><nav>Mail</nav><main style="overflow: auto">` + rows,
		"absolute": `<style>#a#a {position: absolute; inset: 40px 0 0; overflow: auto !important; contain: strict}</style><h1>Mail</h1><main id=a>` + rows,
		"shadow":   `<div style="height: 90vh"><template shadowrootmode=open>Mail<main style="height: 100%; overflow: auto"><slot></slot></main></template>` + rows,
		"centred":  `Mail<main style="position: fixed; top: 50%; left: 50%; transform: translate(-50%, -50%); width: 600px; height: 80vh; overflow: auto">` + rows,
		"sidebar":  `<nav style="position: fixed; inset: 0 auto 0 0; width: 200px; z-index: 2">Mail</nav><main style="position: absolute; inset: 0 0 0 200px; overflow: auto">` + rows,
		"header":   `<nav style="position: fixed; inset: 0 0 auto; height: 50px">Mail</nav><main style="margin-top: 50px; height: 80vh; overflow: auto">` + rows,
		"prepared": `<body onbeforeprint="document.body.prepend(document.createElement('hr'))">Mail<main style="height: 90vh; overflow: auto">` + rows,
	} {
		t.Run(name, func(t *testing.T) {
			d, path := drive(t, server.For(t), html+notesCover), filepath.Join(folder, name+".pdf")
			wantLacks(t, d.do("screenshot", args{"path": path}, "full height"), "frame")
			saved, err := pdftext.Read(t.Context(), []byte(readFile(t, path)))
			if count := strings.Count(saved.Text, "A row"); err != nil || count != 200 {
				t.Errorf("the print has %d rows: %v", count, err)
			}
			wantContains(t, saved.Text, "Mail", "The end")
			d.do("snapshot", nil, "[scrollable]", "Uncovered")
		})
	}
	t.Run("a frame", func(t *testing.T) {
		d := drive(t, server.For(t), `<iframe style="width: 90vw; height: 90vh" srcdoc="`+rows+`"></iframe>`)
		d.do("screenshot", args{"path": filepath.Join(folder, "frame.pdf")}, "only the part in view")
	})
}
