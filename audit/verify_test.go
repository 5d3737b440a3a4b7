package audit

import (
	"bufio"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func appendRaw(t testing.TB, path, text string) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = f.WriteString(text)
	must(t, errors.Join(err, f.Close()))
}

// rewrite replaces the lines of the file that starts at entry first.
func rewrite(t *testing.T, dir string, first uint64, change func(lines []string) []string) {
	t.Helper()
	path := filepath.Join(dir, fileName(first))
	data, err := os.ReadFile(path)
	must(t, err)
	lines := slices.Collect(strings.Lines(string(data)))
	must(t, os.WriteFile(path, []byte(strings.Join(change(lines), "")), 0o600))
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	forge := func(e Entry) string {
		e.Decision = Denied
		line, _, err := seal(e)
		must(t, err)
		return string(line)
	}
	// Twelve entries fill files that start at 1, 5 and 9.
	for _, c := range []struct {
		name   string
		file   uint64
		change func(l []string, all []Entry) []string
		seq    uint64
	}{
		{"edited", 5, func(l []string, _ []Entry) []string { l[1] = strings.Replace(l[1], "allowed", "denied", 1); return l }, 6},
		{"edited and rehashed", 5, func(l []string, all []Entry) []string { l[1] = forge(all[5]); return l }, 7},
		{"last rehashed", 9, func(l []string, all []Entry) []string { l[3] = forge(all[11]); return l }, 12},
		{"first removed", 1, func(l []string, _ []Entry) []string { return l[1:] }, 1},
		{"end of a file removed", 1, func(l []string, _ []Entry) []string { return l[:3] }, 4},
		{"file emptied", 5, func([]string, []Entry) []string { return nil }, 5},
		{"swapped", 5, func(l []string, _ []Entry) []string { l[1], l[2] = l[2], l[1]; return l }, 6},
		{"repeated", 5, func(l []string, _ []Entry) []string { return slices.Insert(l, 1, l[0]) }, 6},
		{"text added", 5, func(l []string, _ []Entry) []string { return slices.Insert(l, 1, "{\n") }, 6},
		{"made to look torn", 5, func(l []string, _ []Entry) []string { l[1] = l[1][:40] + "\n"; return l }, 6},
		{"tail cut", 9, func(l []string, _ []Entry) []string { return l[:2] }, 11},
		{"tail cut in mid-line", 9, func(l []string, _ []Entry) []string { l[3] = l[3][:40]; return l }, 12},
		{"last file emptied", 9, func([]string, []Entry) []string { return nil }, 9},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			l := openSmall(t, dir)
			fill(t, l, 12)
			wantIntact(t, dir, 12, 0)
			rewrite(t, dir, c.file, func(lines []string) []string { return c.change(lines, entries(t, dir)) })
			for _, when := range []string{"at once", "after more writes"} {
				var p *Problem
				// Once it has a successor, a rehashed last entry shows at the link to that.
				if _, err := Verify(dir); !errors.As(err, &p) || p.Seq != c.seq && (c.name != "last rehashed" || p.Seq != c.seq+1) {
					t.Errorf("%s: got %v, want entry %d", when, err, c.seq)
				}
				fill(t, l, 2)
			}
		})
	}
}

func TestDeletedFilesAreFound(t *testing.T) {
	for _, names := range [][]string{
		{fileName(1)}, {fileName(5)}, {fileName(9)}, {headName}, {fileName(9), headName}, {fileName(1), fileName(5), fileName(9)},
	} {
		dir := t.TempDir()
		l := openSmall(t, dir)
		fill(t, l, 12)
		for _, name := range names {
			must(t, os.Remove(filepath.Join(dir, name)))
		}
		for range 2 {
			if _, err := Verify(dir); !errors.As(err, new(*Problem)) {
				t.Errorf("without %v: %v", names, err)
			}
			fill(t, l, 1)
		}
	}
}

func TestAnyChangedByteIsFound(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	dir := t.TempDir()
	fill(t, openSmall(t, dir), 3)
	path := filepath.Join(dir, fileName(1))
	data, err := os.ReadFile(path)
	must(t, err)
	rapid.Check(t, func(r *rapid.T) {
		changed, at := slices.Clone(data), rapid.IntRange(0, len(data)-1).Draw(r, "at")
		changed[at] ^= rapid.ByteMin(1).Draw(r, "bits")
		must(t, os.WriteFile(path, changed, 0o600))
		var p *Problem
		if _, err := Verify(dir); !errors.As(err, &p) || int(p.Seq) != 1+strings.Count(string(data[:at]), "\n") {
			r.Fatalf("got %v", err)
		}
	})
}

func TestCrashAtAnyByteOfALine(t *testing.T) {
	for _, c := range []struct {
		name          string
		written       func(line string) string
		before, after uint64
		torn          int
	}{
		{"one byte", func(l string) string { return l[:1] }, 2, 4, 1},
		{"half", func(l string) string { return l[:len(l)/2] }, 2, 4, 1},
		{"torn again while recovering", func(l string) string { return l[:9] + "\n" + l[:20] }, 2, 4, 1},
		{"all but the newline", func(l string) string { return l[:len(l)-1] }, 3, 4, 0},
		{"all, but not the head", func(l string) string { return l }, 3, 4, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			l := openSmall(t, dir)
			fill(t, l, 2)
			next := sample
			next.Version, next.Seq, next.Prev = 1, 3, entries(t, dir)[1].Hash
			line, _, err := seal(next)
			must(t, err)
			appendRaw(t, filepath.Join(dir, fileName(1)), c.written(string(line)))
			wantIntact(t, dir, c.before, c.torn)
			fill(t, l, 1)
			wantIntact(t, dir, c.after, c.torn)
		})
	}
}

// The peak heap must not depend on the length of the log.
func BenchmarkVerifyMillion(b *testing.B) {
	dir := b.TempDir()
	log, err := os.Create(filepath.Join(dir, fileName(1)))
	must(b, err)
	out, at, e := bufio.NewWriter(log), emptyHead, sample
	for at.seq = 1; at.seq <= 1_000_000; at.seq++ {
		var line []byte
		e.Version, e.Seq, e.Prev = 1, at.seq, at.hash
		line, at.hash, err = seal(e)
		must(b, err)
		_, _ = out.Write(line) // Flush reports the error
	}
	at.seq--
	head, err := os.Create(filepath.Join(dir, headName))
	must(b, err)
	must(b, errors.Join(out.Flush(), log.Close(), at.write(head), head.Close()))

	for b.Loop() {
		_, err := Verify(dir)
		must(b, err)
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	b.ReportMetric(float64(m.HeapSys)/(1<<20), "peak-heap-MB")
}
