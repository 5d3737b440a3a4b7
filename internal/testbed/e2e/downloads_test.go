package e2e

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func serveDownloads(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = io.WriteString(w, `<!doctype html><a id=blob download=made.txt>Blob</a> <a id=data download=spelt.txt href="data:,spelt">Data</a>`+
				script(`blob.href = URL.createObjectURL(new Blob(['made']))`))
		case "/eager":
			_, _ = io.WriteString(w, `<!doctype html><a id=a download=eager.txt href="data:,eager">Data</a>`+script(`a.click()`))
		case "/huge.iso":
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("Content-Length", "2000000000")
			_, _ = w.Write(make([]byte, 1<<16))
			<-r.Context().Done()
		default:
			w.Header().Set("Content-Type", "text/csv")
			w.Header().Set("Content-Disposition", "attachment")
			_, _ = io.WriteString(w, "a,b"+r.URL.RawQuery)
		}
	})
}

// wantDownloads waits for the browser to remove what it had begun.
func wantDownloads(t *testing.T, bed *testbed.Bed, want map[string]string) {
	t.Helper()
	testbed.Until(t, "the downloads to be these alone", func() bool {
		got, folder := map[string]string{}, filepath.Join(bed.Home, "artifacts", "downloads")
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				data, _ := os.ReadFile(path)
				got[path[len(folder)+1:]] = string(data)
			}
			return nil
		})
		return cmp.Equal(want, got)
	})
}

func TestReadonlySavesNoDownload(t *testing.T) {
	t.Parallel()
	origin := serveDownloads(t)
	bed := testbed.Start(t, "--policy", "readonly", "--allow-domain", origin)
	for _, session := range []string{"default", bed.OpenSession(args{"isolated": true})} {
		wantContains(t, bed.Fails("denied", "navigate", args{"url": origin + "/report.csv", "session_id": session}).Content, "Download", "allow_operations")
	}
	bed.Call("navigate", args{"url": origin + "/eager"})
	testbed.Until(t, "the page's own download to be denied", func() bool {
		denied := 0
		for _, e := range bed.Audit() {
			if e.Operation == "Download" && e.Rule == "operation.unlisted" {
				denied++
			}
		}
		return denied == 3
	})
	if _, err := os.Stat(filepath.Join(bed.Home, "artifacts", "downloads")); err == nil {
		t.Error("the folder for downloads was made")
	}
}

func TestEachDownloadIsJudged(t *testing.T) {
	t.Parallel()
	testbed.DetectRaces(t)
	origin, h := serveDownloads(t), &human{}
	bed := startAsking(t, "", h.client(), "extends: permissive", `
		deny contains "No programs" if { input.operation == "Download"; endswith(input.url.path, ".exe") }
		ask contains "A payslip" if { input.operation == "Download"; input.url.path == "/pay.csv" }`, "--tools", "core,page")
	at := func(path string) args { return args{"url": origin + path} }

	wantContains(t, bed.Fails("denied", "navigate", at("/setup.exe")).Content, "No programs")
	wantContains(t, bed.Fails("too_large", "navigate", at("/huge.iso")).Content, "1 GB")
	h.will("decline")
	bed.Fails("denied", "navigate", at("/pay.csv?declined"))
	wantContains(t, h.wantAsked(t, 1), "Download", "A payslip")
	wantDownloads(t, bed, map[string]string{})

	h.will("accept")
	wantContains(t, bed.Must("navigate", at("/pay.csv?first")).Content, "Downloaded 8 bytes", "pay.csv")
	wantContains(t, bed.Must("navigate", at("/pay.csv?second")).Content, "pay (1).csv")
	bed.Must("navigate", at("/"))
	bed.Must("click", args{"target": "#blob"})
	bed.Must("click", args{"target": "#data"})
	wantDownloads(t, bed, map[string]string{"pay.csv": "a,bfirst", "pay (1).csv": "a,bsecond", "made.txt": "made", "spelt.txt": "spelt"})
}
