package peers

import (
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var (
	only = flag.String("peers", "", "compare only with the peers whose names match this `expression`")
	show = flag.Bool("show", false, "print each of our own results")
)

// row is one kind of work, with the most that our figure should be of the best peer's.
type row struct {
	name   string
	target float64
}

var (
	start         = row{"Start to `tools/list`, ms", 1.5}
	coldNavigate  = row{"Cold navigate, ms", 0.9}
	warmNavigate  = row{"Warm navigate, ms", 0.9}
	clickAndKnow  = row{"Click and know the effect, ms", 0.5}
	fillAndKnow   = row{"Type and know the effect, ms", 0.5}
	click         = row{"Click, ms", 1}
	fill          = row{"Type, ms", 1}
	firstSnapshot = row{"Small snapshot, first of a page, ms", 0.5}
	smallSnapshot = row{"Small snapshot, later, ms", 0.5}
	largeSnapshot = row{"5,000-row snapshot, ms", 0.09}
	largeSearch   = row{"5,000-row search, ms", 0.09}
	memory        = row{"Server memory after that snapshot, MB", 0.42}
	sharedMemory  = row{"The same, with shared pages counted once, MB", 0.42}
	taskTime      = row{"The Swagger UI task, ms", 1}
	taskBytes     = row{"Results of the Swagger UI task, bytes", 0.4}

	rows = []row{
		start, coldNavigate, warmNavigate, clickAndKnow, fillAndKnow, click, fill, firstSnapshot, smallSnapshot,
		largeSnapshot, largeSearch, memory, sharedMemory, taskTime, taskBytes,
	}
)

type figures map[row][]float64

func (f figures) add(r row, took time.Duration) { f[r] = append(f[r], took.Seconds()*1000) }

func (f figures) median(r row) float64 {
	if len(f[r]) == 0 {
		return math.Inf(1)
	}
	sorted := slices.Sorted(slices.Values(f[r]))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// BenchmarkPeers gives every contestant one turn in each round, and fails where a target is missed.
func BenchmarkPeers(b *testing.B) {
	all, origin, measured := contestants(b), serve(b), map[string]figures{}
	all = slices.DeleteFunc(all, func(c contestant) bool {
		return c.name != "webpuppet-mcp" && !regexp.MustCompile(*only).MatchString(c.name)
	})
	testbed.Binary(b)
	for round := 0; b.Loop(); round++ {
		for i := range all {
			c := all[(i+round)%len(all)] // so that none always goes first
			if measured[c.name] == nil {
				measured[c.name] = figures{}
			}
			c.take(b, origin, measured[c.name], round)
		}
	}
	table := "| Work |"
	for _, c := range all {
		table += " " + c.name + " |"
	}
	table += " Ratio | Target |\n|---|" + strings.Repeat("--:|", len(all)+2) + "\n"
	for _, r := range rows {
		best := math.Inf(1)
		table += "| " + r.name + " |"
		for i, c := range all {
			median := measured[c.name].median(r)
			if table += " " + shown(median) + " |"; i > 0 {
				best = min(best, median)
			}
			if i > 0 && r == largeSearch { // a snapshot also finds the row
				best = min(best, measured[c.name].median(largeSnapshot))
			}
		}
		ratio := measured[all[0].name].median(r) / best
		if table += fmt.Sprintf(" %.2f | %g |\n", ratio, r.target); ratio > r.target {
			b.Errorf("%s: %.2f of the best peer's; the target is %g", r.name, ratio, r.target)
		}
	}
	fmt.Print(table)
}

func shown(figure float64) string {
	switch {
	case math.IsInf(figure, 1):
		return "none"
	case figure < 20:
		return fmt.Sprintf("%.1f", figure)
	}
	return regexp.MustCompile(`(\d)(\d{3})$`).ReplaceAllString(fmt.Sprintf("%.0f", figure), "$1,$2")
}
