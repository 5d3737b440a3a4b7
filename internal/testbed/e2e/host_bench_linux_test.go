package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// BenchmarkHostPerCall makes the same calls, in turns, through a host and in a server that can have none.
func BenchmarkHostPerCall(b *testing.B) {
	origin := servePages(b, map[string]string{"/": "<p>A short page</p>", "/long": strings.Repeat("<p>One of the many lines of a long page.</p>", 2000)})
	alone := b.TempDir()
	writeFile(b, filepath.Join(alone, "hosts"), "a file where the folder would be")
	beds := []*testbed.Bed{testbed.StartIn(b, alone, "--allow-domain", origin), testbed.Start(b, "--allow-domain", origin)}
	for name, c := range map[string]struct {
		page, tool string
		args       args
	}{
		"no page": {"/", "check_permission", args{"operation": "Click"}}, "a short page": {"/", "extract", nil}, "a full part": {"/long", "extract", nil},
	} {
		b.Run(name, func(b *testing.B) {
			for _, bed := range beds {
				bed.Must("navigate", args{"url": origin + c.page})
			}
			// A later part comes from memory, so the page's own time does not hide the difference.
			given := []args{c.args, c.args}
			for i, bed := range beds {
				if _, rest, long := strings.Cut(bed.Must(c.tool, c.args).Content, "cursor `"); long {
					given[i] = args{"cursor": rest[:strings.Index(rest, "`")]}
				}
			}
			times := make([][]time.Duration, len(beds))
			for b.Loop() {
				for i, bed := range beds {
					started := time.Now()
					bed.Must(c.tool, given[i])
					times[i] = append(times[i], time.Since(started))
				}
			}
			median := func(i int) time.Duration { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(0).Seconds()*1000, "alone-ms")
			b.ReportMetric((median(1)-median(0)).Seconds()*1000, "added-ms")
			if added := median(1) - median(0); added > 2*time.Millisecond {
				b.Errorf("the host adds %s, and the target is 2 ms", added)
			}
		})
	}
}

// BenchmarkHostPerClient reports what each further client adds to the resident memory of the servers and their host.
func BenchmarkHostPerClient(b *testing.B) {
	const further = 8
	for b.Loop() {
		web, home := sites.Start(b), b.TempDir()
		var beds []*testbed.Bed
		join := func() (resident float64) {
			bed := testbed.StartIn(b, home, siteFlags(web)...)
			beds = append(beds, bed)
			wantAnswer(b, bed.Call("prompt", args{"provider": "claude", "message": fmt.Sprint("Question ", len(beds))}), sites.RichAnswer)
			for _, bed := range beds {
				resident += megabytesOf(bed.Process.Pid, "VmRSS")
			}
			return resident + megabytesOf(bed.Host().Pid, "VmRSS")
		}
		first, last := join(), 0.0
		for range further {
			last = join()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(first, "first-MB")
		b.ReportMetric((last-first)/further, "further-MB")
		b.ReportMetric(megabytesOf(beds[further].Process.Pid, "RssAnon"), "private-MB")
		if each := (last - first) / further; each > 40 {
			b.Errorf("each adds %.0f MB, and the target is 40", each)
		}
	}
}
