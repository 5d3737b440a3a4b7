package audit

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

var kills = flag.Int("kills", 20, "how many writers TestKilledWritersLoseNothing kills")

const writerDir = "AUDIT_TEST_WRITER_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerDir); dir != "" {
		fmt.Fprintln(os.Stderr, writeUntilKilled(dir, os.Args[1]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// writeUntilKilled prints the id of each entry that Append acknowledged.
func writeUntilKilled(dir, name string) error {
	l, err := Open(dir)
	if err != nil {
		return err
	}
	l.rotateAt = 256 << 10
	e := sample
	for i := 0; ; i++ {
		// Lines that cross pages can be torn.
		e.Call, e.Reason = fmt.Sprint(name, "-", i), strings.Repeat("x", i*397%maxText)
		if err := l.Append(e); err != nil {
			return err
		}
		if _, err := fmt.Println(e.Call); err != nil {
			return err
		}
	}
}

// runWriter kills a writer some time after its nth entry, and returns all that it acknowledged.
func runWriter(dir, name string, n int) (acknowledged []string, err error) {
	cmd := exec.Command(os.Args[0], name)
	cmd.Env, cmd.Stderr = append(os.Environ(), writerDir+"="+dir), os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	err = errors.New("the writer ended by itself")
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if acknowledged = append(acknowledged, lines.Text()); len(acknowledged) == n {
			err = cmd.Process.Kill()
		}
	}
	_ = cmd.Wait() // reports the kill
	return acknowledged, err
}

func TestKilledWritersLoseNothing(t *testing.T) {
	const writers = 4
	dir := t.TempDir()
	var acknowledged [writers][]string
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for round := range *kills / writers {
				ids, err := runWriter(dir, fmt.Sprint("w", w, "r", round), 1+random.IntN(40))
				if err != nil {
					t.Error(err)
				}
				acknowledged[w] = append(acknowledged[w], ids...)
			}
		})
	}
	wg.Wait()

	report, err := Verify(dir)
	must(t, err)
	t.Logf("%d entries in %d files, %d torn lines", report.Entries, report.Files, len(report.Torn))
	stored := map[string]int{}
	for e := range Read(dir) {
		stored[e.Call]++
	}
	for _, ids := range acknowledged {
		for _, id := range ids {
			if stored[id] != 1 {
				t.Errorf("entry %s is stored %d times", id, stored[id])
			}
		}
	}
}
