package e2e

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// noise is a PNG that does not compress.
func noise(side int) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{byte(side)}).Read(picture.Pix)
	var out bytes.Buffer
	_ = png.Encode(&out, picture)
	return out.Bytes()
}

// wantSaved wants just these files, in order, in the run's own folder.
func wantSaved(t testing.TB, reply testbed.Reply, contents ...string) {
	t.Helper()
	var got []string
	for _, a := range slices.DeleteFunc(slices.Clone(reply.Artifacts), func(a prompt.Artifact) bool { return a.Path == "" }) {
		if got = append(got, readFile(t, a.Path)); a.Size != len(got[len(got)-1]) || a.Type == "" || !strings.HasSuffix(filepath.Dir(a.Path), filepath.Join("artifacts", reply.RunID)) {
			t.Errorf("got %+v", a)
		}
	}
	if !slices.Equal(got, contents) {
		t.Errorf("saved %.40q, want %.40q:\n%s", got, contents, reply.Content)
	}
}

func TestAnAnswersPicturesAndFilesAreSaved(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	web, bed := startSites(t)
	small, other, large := noise(100), noise(101), noise(700)
	files := map[string][]byte{"small.png": small, "other.png": other, "large.png": large, "tides.csv": []byte("a,b\r\n1,\xe9\r\n"), "error.pdf": []byte("<!doctype html><title>Oops</title>")}
	ask := func(provider string, script sites.Script) testbed.Reply {
		script.Controls, script.Files = sites.Working, files
		web.Script(provider, script)
		return bed.Must("prompt", args{"provider": provider, "message": "Draw", "mode": "image"})
	}
	reply := ask("chatgpt", sites.Script{Answer: "Here.", Pictures: []string{"small.png", "other.png"}})
	if wantSaved(t, reply, string(small), string(other)); len(reply.Images) != 1 || !bytes.Equal(reply.Images[0].Data, small) || filepath.Base(reply.Artifacts[1].Path) != "Generated-image-2.png" {
		t.Errorf("%d pictures inline, and:\n%s", len(reply.Images), reply.Content)
	}
	wantSaved(t, ask("gemini", sites.Script{Answer: "Here.", Pictures: []string{"small.png"}}), string(small))
	reply = ask("gemini", sites.Script{Answer: "Here.", Pictures: []string{"small.png", "large.png"}})
	if wantSaved(t, reply, string(large)); len(reply.Images) != 1 || len(reply.Images[0].Data) > 1<<20 {
		t.Errorf("want one picture inline, of 1 MB at most")
	}

	links := sites.Script{Answer: "Get [tides.csv](sandbox:/mnt/data/tides.csv), [error.pdf](sandbox:/mnt/data/error.pdf) and [up.csv](sandbox:/mnt/..%2ftides.csv)."}
	reply = ask("chatgpt", links)
	wantSaved(t, reply, string(files["tides.csv"]))
	wantContains(t, reply.Content, "not saved: it is text/html", "leaves the site's sandbox", "has no picture")

	answer := filepath.Join(t.TempDir(), "answer.md")
	writeFile(t, filepath.Join(filepath.Dir(answer), "tides.csv"), "mine")
	commandsIn(t, bed.Home)(0, siteFlags(web, "prompt", "chatgpt", "Tables", "--output", answer)...)
	wantContains(t, readFile(t, answer), "Get ", "tides-2.csv")
	if got := readFile(t, filepath.Join(filepath.Dir(answer), "tides.csv")) + readFile(t, filepath.Join(filepath.Dir(answer), "tides-2.csv")); got != "mine"+string(files["tides.csv"]) {
		t.Errorf("got %q", got)
	}

	bed.Stop()
	bed = testbed.Start(t, siteFlags(web, "--policy", writeFile(t, filepath.Join(t.TempDir(), "p.yaml"), "deny_operations: [Download]"))...)
	reply = ask("chatgpt", links)
	wantSaved(t, reply)
	wantContains(t, reply.Content, "not saved: Download")
}
