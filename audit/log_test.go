package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

var sample = Entry{
	Kind: KindDecision, Call: "c1", Client: "editor 1.0", Session: "s1", Tool: "webpuppet_prompt",
	Operation: "SendPrompt", Risk: 3, Provider: "chat", URL: "https://chat.example/new", Decision: Allowed,
	Rule: "allowed", Reason: "Operation allowed by policy", Policy: "0123456789abcdef", Prompt: DigestOf("hello"),
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openSmall returns a log that rotates after every few entries.
func openSmall(t testing.TB, dir string) *Log {
	t.Helper()
	l, err := Open(dir)
	must(t, err)
	l.rotateAt = 2000
	return l
}

func fill(t testing.TB, l *Log, n int) {
	t.Helper()
	for range n {
		must(t, l.Append(sample))
	}
}

func entries(t *testing.T, dir string) (all []Entry) {
	t.Helper()
	for e, err := range Read(dir) {
		must(t, err)
		all = append(all, e)
	}
	return all
}

func wantIntact(t *testing.T, dir string, entries uint64, torn int) {
	t.Helper()
	if r, err := Verify(dir); err != nil || r.Entries != entries || len(r.Torn) != torn {
		t.Errorf("got %+v, %v; want %d entries and %d torn", r, err, entries, torn)
	}
}

// The line is the stored format, which other tools read: it must not change.
func TestFormat(t *testing.T) {
	dir := t.TempDir()
	e := sample
	e.Time, e.Parent, e.Event = time.Date(2026, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600)), "c0", "e"
	e.Outcome, e.Duration, e.Answer = "ok", time.Millisecond, &Digest{"ab", 2}
	e.Findings, e.Detail = []string{"f"}, map[string]string{"k": "a\nb"}
	must(t, openSmall(t, dir).Append(e))

	body := `{"v":1,"seq":1,"time":"2026-01-02T03:04:05Z","kind":"decision","event":"e","call":"c1","parent":"c0",` +
		`"client":"editor 1.0","session":"s1","tool":"webpuppet_prompt","operation":"SendPrompt","risk":3,` +
		`"provider":"chat","url":"https://chat.example/new","decision":"allowed","rule":"allowed",` +
		`"reason":"Operation allowed by policy","policy":"0123456789abcdef","outcome":"ok","duration_ns":1000000,` +
		`"prompt":{"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824","length":5},` +
		`"answer":{"sha256":"ab","length":2},"findings":["f"],"detail":{"k":"a\nb"},"prev":"` + strings.Repeat("0", 64) + `"`
	got, err := os.ReadFile(filepath.Join(dir, "000000000001.jsonl"))
	must(t, err)
	if diff := cmp.Diff(body+`,"hash":"`+DigestOf(body).SHA256+"\"}\n", string(got)); diff != "" {
		t.Error(diff)
	}
	e.Version, e.Seq, e.Prev, e.Hash = 1, 1, noHash, DigestOf(body).SHA256
	if diff := cmp.Diff([]Entry{e}, entries(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestURLsLoseTheirSecrets(t *testing.T) {
	for raw, want := range map[string]string{
		"https://u:SECRET@a.example:8/p?t=SECRET&q=SECRET#SECRET": "https://a.example:8/p?t=&q=",
		"https://SECRET@a.example/@name":                          "https://a.example/@name",
		"https://u:SE/CR?ET@a.example/":                           "https://a.example/",
		`https:\\u:SECRET@a.example`:                              `https:\\a.example`,
		"https://a.example/?SECRET&SECRET==":                      "https://a.example/",
		"https://a.example/@name#a?b=SECRET":                      "https://a.example/@name",
		"a.example/?t=SECRET":                                     "a.example/?t=",
		"u:SECRET@a.example":                                      "u:…",
		"data:text/plain,SECRET":                                  "data:…",
		"javascript:go('SECRET')":                                 "javascript:…",
		"a.example:443":                                           "a.example:443",
		"http://[::1]:80/":                                        "http://[::1]:80/",
		"file:///C:/notes.txt":                                    "file:///C:/notes.txt",
		"about:blank":                                             "about:blank",
	} {
		if got := redacted(Entry{URL: raw}).URL; got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestHugeEntryIsCut(t *testing.T) {
	dir := t.TempDir()
	huge := strings.Repeat("\x00", 3000)
	e := Entry{Reason: huge + "\xff", Findings: slices.Repeat([]string{huge}, 500), Detail: map[string]string{}}
	for i := range 500 {
		e.Detail[strconv.Itoa(i)+huge] = huge
	}
	must(t, openSmall(t, dir).Append(e))
	wantIntact(t, dir, 1, 0)
	if got := entries(t, dir)[0].Findings; got[len(got)-1] != "… 372 more" || e.Findings[0] != huge {
		t.Error("the findings were not cut in a copy")
	}
}

func TestWritersShareOneChain(t *testing.T) {
	dir := t.TempDir()
	logs := []*Log{openSmall(t, dir), openSmall(t, dir)}
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			for range 25 {
				if err := logs[i%2].Append(sample); err != nil {
					t.Error(err)
				}
				if r, err := Verify(dir); err != nil || len(r.Torn) > 0 {
					t.Errorf("while others write: %+v, %v", r, err)
				}
			}
		})
	}
	wg.Wait()
	wantIntact(t, dir, 100, 0)
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the folder's ACL applies")
	}
	dir := filepath.Join(t.TempDir(), "audit")
	fill(t, openSmall(t, dir), 10)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(paths, dir) {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestFailedWriteIsAnError(t *testing.T) {
	dir := t.TempDir()
	l := openSmall(t, dir)
	obstacle := filepath.Join(dir, fileName(1))
	fill(t, l, 1)
	must(t, os.Rename(obstacle, obstacle+".away"))
	must(t, os.Mkdir(obstacle, 0o700))
	if l.Append(sample) == nil {
		t.Error("a failed write was acknowledged")
	}
	must(t, os.Remove(obstacle))
	must(t, os.Rename(obstacle+".away", obstacle))
	fill(t, l, 1)
	wantIntact(t, dir, 2, 0)

	must(t, l.Close())
	if err := l.Append(sample); !errors.Is(err, os.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestMovingTheFolderStartsANewLog(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	wantIntact(t, dir, 0, 0)
	l := openSmall(t, dir)
	fill(t, l, 7)
	must(t, os.Rename(dir, dir+"-old"))
	fill(t, l, 2)
	wantIntact(t, dir+"-old", 7, 0)
	wantIntact(t, dir, 2, 0)
}

func TestFollowCrossesTornLinesFilesAndARestart(t *testing.T) {
	dir := t.TempDir()
	l := openSmall(t, dir)
	fill(t, l, 1)
	appendRaw(t, filepath.Join(dir, fileName(1)), `{"v":1,"se`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []uint64
	for e, err := range Follow(ctx, dir) {
		if got = append(got, e.Seq); err != nil {
			fill(t, l, 6)
		} else if e.Seq == 8 {
			must(t, os.RemoveAll(dir))
			fill(t, l, 1)
		} else if len(got) == 10 {
			cancel()
		}
	}
	if want := []uint64{1, 0, 2, 3, 4, 5, 6, 7, 8, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkAppend(b *testing.B) {
	l, err := Open(b.TempDir())
	must(b, err)
	for b.Loop() {
		must(b, l.Append(sample))
	}
}

func TestEntriesAreFlushedOnDemandAndWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, flushed := openSmall(t, t.TempDir()), make(chan string, 10)
		l.sync = func(path string) error { flushed <- filepath.Base(path); return nil }
		for _, flush := range []func() error{l.Flush, func() error { time.Sleep(time.Second); return nil }, l.Close} {
			must(t, errors.Join(l.Append(Entry{Kind: KindEvent}), l.Append(Entry{Kind: KindEvent}), flush()))
			if len(flushed) != 2 || <-flushed != fileName(1) || <-flushed != headName {
				t.Fatal("want one flush of the entries, and then one of the head")
			}
		}
	})
}

func TestAFlushAfterOneThatFailedIsNoSuccessByDefault(t *testing.T) {
	l, failure := openSmall(t, t.TempDir()), errors.New("no room")
	l.sync = func(string) error { return failure }
	must(t, l.Append(Entry{Kind: KindEvent}))
	for range 2 {
		if err := l.Flush(); !errors.Is(err, failure) {
			t.Fatalf("want the disk's error, got %v", err)
		}
	}
}
