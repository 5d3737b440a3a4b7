package e2e

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func (g growth) holdCommand(home, words string, p pace, says string) {
	g.b.Helper()
	spent, end := costOfCommand(g.b, testbed.Command(g.b, home, strings.Fields(words)...))
	wantContains(g.b, end, says)
	g.want(words, p, spent)
}

// holdStart starts a server, and measures it up to its first call, which writes to the log.
func (g growth) holdStart(home string, flags ...string) *testbed.Bed {
	started := time.Now()
	bed := testbed.StartIn(g.b, home, flags...)
	bed.Must("list_providers", nil)
	wall := time.Since(started)
	cpu, _ := cpuOf(bed.Process.Pid)
	g.want("start and one call", flat, cost{wall: wall, cpu: cpu, peak: megabytesOf(bed.Process.Pid, "VmHWM")})
	return bed
}

func BenchmarkGrowthOfStoredRuns(b *testing.B) {
	web := sites.Start(b)
	web.Script("claude", sites.Script{Answer: "Got it."})
	grow(b, 10_000, func(g growth, count int) {
		home := b.TempDir()
		defer func() { _ = os.RemoveAll(home) }()
		storeRuns(b, home, count)
		g.holdCommand(home, "runs list", flat, "There are more")
		g.holdCommand(home, "runs show r_1", flat, "Question 1 ")
		g.holdCommand(home, "runs list -n 0", streamed, "r_1 ")
		g.holdCommand(home, "runs search oldest", streamed, "r_1 ")
		bed := g.holdStart(home, siteFlags(web)...)
		defer bed.Stop()
		bed.Must("navigate", args{"url": "about:blank"})
		g.want("a new prompt", flat, costOf(b, bed.Process, func() {
			wantAnswer(b, bed.Must("prompt", args{"provider": "claude", "message": question}), "Got it.")
		}))
		g.holdCommand(home, "prompt claude Again --retention 1h "+strings.Join(siteFlags(web), " "), streamed, "Got it.")
	})
}

// storeRuns writes runs with answers of 1 KB, from the day before. One in ten was never collected.
func storeRuns(b *testing.B, home string, count int) {
	wantExit(b, testbed.Run(b, testbed.Command(b, home, "runs", "list"), ""), 0)
	db, err := sql.Open("sqlite", app.Paths{Data: home}.Database())
	if err != nil {
		b.Fatal(err)
	}
	_, err = db.Exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
		INSERT INTO runs (id, key, owner, provider, status, submitting, collected, created, updated, prompt, result, raw)
		SELECT 'r_' || i, hex(randomblob(32)), 'gone', 'claude', 'complete', 1, i % 10 > 0, ?2 + i, ?2 + i,
			'Question ' || i || iif(i = 1, ' is the oldest', ' is about tides'), json_object('text', ?3), ?3 FROM n`,
		count, time.Now().Add(-24*time.Hour).UnixMilli(), answerOf(1000))
	if err := errors.Join(err, db.Close()); err != nil {
		b.Fatal(err)
	}
	// The next opening turns the journal back on, which flushes the whole file.
	wantExit(b, testbed.Run(b, testbed.Command(b, home, "runs", "list"), ""), 0)
}

func BenchmarkGrowthOfTheAuditLog(b *testing.B) {
	grow(b, 100_000, func(g growth, count int) {
		home := b.TempDir()
		defer func() { _ = os.RemoveAll(home) }()
		writeLog(b, filepath.Join(home, "audit"), count)
		g.holdCommand(home, "audit show", streamed, fmt.Sprint("\n", count, " "))
		g.holdCommand(home, "audit show --call c_7", streamed, "   7 ")
		g.holdStart(home).Stop()
		g.holdCommand(home, "audit verify", streamed, fmt.Sprintf("intact: %d entries", count+2))
	})
}

// writeLog writes the files directly, as appending takes a lock and two writes for each entry.
func writeLog(b *testing.B, dir string, count int) {
	const perFile = 70_000 // about 32 MB
	entry := audit.Entry{
		Version: 1, Time: time.Now().UTC(), Kind: audit.KindDecision, Client: "editor 1.0", Session: "s_1", Tool: "webpuppet_navigate",
		Operation: "Navigate", Risk: 1, URL: "https://example.com/tides", Decision: audit.Allowed, Rule: "allowed",
		Reason: "Operation allowed by policy", Policy: "0123456789abcdef", Prev: strings.Repeat("0", 64),
	}
	for first := 1; first <= count; first += perFile {
		var lines bytes.Buffer
		for seq := first; seq < first+perFile && seq <= count; seq++ {
			entry.Seq, entry.Call = uint64(seq), fmt.Sprint("c_", seq)
			line, _ := json.Marshal(entry)
			body := line[:len(line)-1]
			entry.Prev = fmt.Sprintf("%x", sha256.Sum256(body))
			fmt.Fprintf(&lines, "%s,\"hash\":%q}\n", body, entry.Prev)
		}
		writeFile(b, filepath.Join(dir, fmt.Sprintf("%012d.jsonl", first)), lines.String())
		writeFile(b, filepath.Join(dir, "head"), fmt.Sprintf("v1 %012d %s %012d %012d\n", entry.Seq, entry.Prev, first, lines.Len()))
	}
}

// BenchmarkConsole opens each view of a new console in a browser.
func BenchmarkConsole(b *testing.B) {
	home := b.TempDir()
	storeRuns(b, home, 100_000)
	writeLog(b, filepath.Join(home, "audit"), 1_000_000)
	v := openViewer(b, "about:blank")
	for _, view := range []struct{ name, path, shows string }{
		{"waiting", "", "Nothing is waiting"}, {"activity", "activity", "Older"}, {"runs", "runs", "Older"}, {"providers", "providers", "Last success"},
	} {
		b.Run(view.name, func(b *testing.B) {
			v := v.in(b)
			for b.Loop() {
				link, stop := startConsole(b, home)
				v.open(link + view.path)
				v.awaitWords(view.shows)
				stop()
			}
			if took := b.Elapsed() / time.Duration(b.N); took > time.Second {
				b.Errorf("it opened in %s, and the target is 1 s", took)
			}
		})
	}
}
