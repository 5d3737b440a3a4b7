package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const (
	memoryCap  = 256 // MB
	refusalCPU = 2 * time.Second
)

// capMemory has the system end a process that takes memoryCap more than it has now.
// Children inherit the cap, so the browser must be running already.
func capMemory(b *testing.B, server *os.Process) {
	most := uint64(megabytesOf(server.Pid, "VmData")+memoryCap) << 20
	if err := unix.Prlimit(server.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most}, nil); err != nil {
		b.Fatal(err)
	}
}

func holdRefusal(b *testing.B, name string, server *os.Process, refuse func() string, says string) {
	b.Helper()
	var text string
	spent := costOf(b, server, func() { text = refuse() })
	fmt.Printf("%-26s %v\n", name, spent)
	if !strings.Contains(text, "too_large") || !strings.Contains(text, says) {
		b.Errorf("%s: want too_large and %q, got: %.300s", name, says, text)
	}
	if spent.cpu > refusalCPU || spent.peak > memoryCap {
		b.Errorf("%s may take %s of CPU time and %d MB", name, refusalCPU, memoryCap)
	}
}

// Each limit is passed by a little, and by as much as a request can hold.
func BenchmarkGrowthPastTheLimits(b *testing.B) {
	const most = 15 << 20
	folder := b.TempDir()
	sparse := func(name string, size int64) string {
		path := writeFile(b, filepath.Join(folder, name), "")
		if err := os.Truncate(path, size); err != nil {
			b.Fatal(err)
		}
		return path
	}
	prompt := func(message string, files ...string) args {
		return args{"provider": "claude", "message": message, "files": append([]string{}, files...)}
	}
	copies := func(count int) []string { return strings.Fields(strings.Repeat("a.txt ", count)) }
	nested := func(levels int) args {
		return args{"flow": "- " + strings.Repeat("{runFlow: {commands: [", levels) + "back" + strings.Repeat("]}}", levels)}
	}
	origin := servePages(b, map[string]string{"/": "Small", "/33": `<div style="height:26000px">`, "/9000": `<div style="width:90000px;height:100000px">`})
	cases := []struct {
		name, tool, says string
		args             args
	}{
		{"message of 2 MB and a byte", "prompt", "2 MB", prompt(strings.Repeat("a", 2<<20+1))},
		{"message of 15 MB", "prompt", "2 MB", prompt(linesOf(most, "Line %06d of a long listing, padded to length.", "\n"))},
		{"10,001 files", "prompt", "10000", prompt("Hi", copies(10_001)...)},
		{"a million files", "prompt", "10000", prompt("Hi", copies(1_000_000)...)},
		{"file of 100 MB and a byte", "prompt", "100 MB", prompt("Hi", sparse("large", 100<<20+1))},
		{"file of 10 GB", "prompt", "100 MB", prompt("Hi", sparse("huge", 10<<30))},
		{"33 megapixels", "screenshot", "32 megapixels", args{"url": origin + "/33", "full_page": true}},
		{"9,000 megapixels", "screenshot", "32 megapixels", args{"url": origin + "/9000", "full_page": true}},
		{"10,001 steps", "run_flow", "10,000", args{"flow": strings.Repeat("- back\n", 10_001)}},
		{"a billion repeats", "run_flow", "10,000", args{"flow": "- repeat: {times: 1000000000, commands: [back]}"}},
		{"flow of 15 MB", "run_flow", "limit", args{"flow": strings.Repeat("- back\n", most/8)}},
		{"flow file of 10 GB", "run_flow", "limit", args{"path": sparse("huge.yaml", 10<<30)}},
		{"17 levels", "run_flow", "16", nested(17)},
		{"3,000 levels", "run_flow", "", nested(3000)},
		{"500,000 steps", "run_flow", "", args{"flow": strings.Repeat("- back\n", 500_000)}},
		{"script of 257 KB", "run", "256 KB", args{"code": strings.Repeat("1;", 257<<9)}},
		{"script of 15 MB", "run", "256 KB", args{"code": strings.Repeat("1;", most/2)}},
		{"script of 61 s", "run", "60 s", args{"code": "1", "timeout_seconds": 61}},
	}
	for b.Loop() {
		for _, c := range cases {
			// One server each, as memory that an earlier case freed may still be resident.
			bed := testbed.Start(b, "--tools", "all", "--policy", "permissive", "--allow-dir", folder)
			if c.tool == "screenshot" {
				bed.Must("navigate", args{"url": origin})
			}
			capMemory(b, bed.Process)
			holdRefusal(b, c.name, bed.Process, func() string {
				reply := bed.Call(c.tool, c.args)
				return reply.Code() + ": " + reply.Content
			}, c.says)
			bed.Must("list_providers", nil)
			bed.Stop()
		}
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkGrowthPastTheLimitOfARequest(b *testing.B) {
	bed, web := testbed.Start(b), testbed.StartHTTP(b)
	capMemory(b, bed.Process)
	capMemory(b, web.Process)
	for b.Loop() {
		for _, megabytes := range []int{16, 300} {
			message := strings.Repeat("a", megabytes<<20)
			holdRefusal(b, fmt.Sprintf("%d MB on stdio", megabytes), bed.Process, func() string {
				ctx, cancel := context.WithTimeout(b.Context(), testbed.Timeout)
				defer cancel()
				_, err := bed.Session.CallTool(ctx, testbed.Params("prompt", args{"provider": "claude", "message": message}))
				return fmt.Sprint(err)
			}, "16 MB")
			holdRefusal(b, fmt.Sprintf("%d MB over HTTP", megabytes), web.Process, func() string {
				return web.Send(http.MethodPost, "/mcp", `"`+message+`"`).Body
			}, "16 MB")
		}
		bed.Must("list_providers", nil)
	}
	b.ReportMetric(0, "ns/op")
}
