package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const (
	initializeLine = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}`
	listLine       = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
	checkLine      = `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"webpuppet_check_permission","arguments":{"operation":"delete_account"}}}`
)

type rpcReply struct {
	JSONRPC string
	ID      any
	Result  json.RawMessage
	Error   *struct {
		Code    int
		Message string
	}
}

// pipeLines fails the test if stdout holds anything but JSON-RPC.
func pipeLines(t *testing.T, input string, flags ...string) (replies []rpcReply) {
	t.Helper()
	out := testbed.Run(t, testbed.Command(t, t.TempDir(), flags...), input)
	if out.ExitCode != 0 {
		t.Fatalf("exit code %d:\n%s", out.ExitCode, out.Stderr)
	}
	for line := range strings.Lines(out.Stdout) {
		var reply rpcReply
		if err := json.Unmarshal([]byte(line), &reply); err != nil || reply.JSONRPC != "2.0" {
			t.Fatalf("stdout holds %q", line)
		}
		replies = append(replies, reply)
	}
	return replies
}

func replyTo(t *testing.T, replies []rpcReply, id float64) rpcReply {
	t.Helper()
	i := slices.IndexFunc(replies, func(r rpcReply) bool { return r.ID == id })
	if i < 0 {
		t.Fatalf("no reply to request %v among %d", id, len(replies))
	}
	return replies[i]
}

func TestThreePipedLinesGetTheirReplies(t *testing.T) {
	t.Parallel()
	for range 3 {
		replies := pipeLines(t, initializeLine+"\n"+listLine+"\n"+checkLine, "--stdio", "--verbose")
		var result struct {
			Content           []struct{ Text string }
			IsError           bool
			StructuredContent struct{ Allowed *bool }
		}
		if err := json.Unmarshal(replyTo(t, replies, 3).Result, &result); err != nil || len(replies) != 3 {
			t.Fatalf("%d replies, %v", len(replies), err)
		}
		const want = "# Permission Check\n\n**Operation**: `DeleteAccount`\n**Status**: ❌ DENIED\n" +
			"**Reason**: Operation explicitly denied by policy\n**Risk Level**: 10/10"
		if allowed := result.StructuredContent.Allowed; result.Content[0].Text != want || result.IsError || allowed == nil || *allowed {
			t.Fatalf("got %+v", result)
		}
	}
}

func TestBadLinesGetErrorsAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	huge := `{"jsonrpc":"2.0","method":"ping","params":{"x":"` + strings.Repeat("a", 17<<20) + `"},"id":9}`
	replies := pipeLines(t, strings.Join([]string{
		"\ufeff" + initializeLine + " \r", "", "{not json", "[]", "42", `{"jsonrpc":"1.0","id":7,"method":"ping"}`, `{"jsonrpc":"2.0","id":8}`, huge,
		`{"jsonrpc":"2.0","id":10,"method":"no/such"}`, `{"jsonrpc":"2.0","id":11,"method":"tools/call"}`, listLine,
	}, "\n")+"\n")
	var anonymous []int
	for _, reply := range replies {
		if reply.ID == nil {
			anonymous = append(anonymous, reply.Error.Code)
		}
	}
	if !slices.Equal(anonymous, []int{-32700, -32600, -32600}) {
		t.Errorf("errors with no id: %v", anonymous)
	}
	for _, id := range []float64{7, 8, 9, 10, 11} {
		if replyTo(t, replies, id).Error == nil {
			t.Errorf("request %v did not fail", id)
		}
	}
	wantContains(t, replyTo(t, replies, 9).Error.Message, "too_large", "16 MB")
	wantContains(t, string(replyTo(t, replies, 2).Result), "webpuppet_prompt")
}

// BenchmarkStartToToolList reports the median time from starting the process to its tool list.
func BenchmarkStartToToolList(b *testing.B) {
	home := b.TempDir()
	testbed.Binary(b)
	var (
		times []time.Duration
		size  int
	)
	for b.Loop() {
		cmd := testbed.Command(b, home)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		started := time.Now()
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		lines := bufio.NewReader(out)
		for _, request := range []string{initializeLine, listLine} {
			_, _ = fmt.Fprintln(in, request)
			reply, err := lines.ReadString('\n')
			if err != nil {
				b.Fatal(err)
			}
			size = len(reply)
		}
		times = append(times, time.Since(started))
		_ = in.Close()
		_, _ = io.Copy(io.Discard, out)
		_ = cmd.Wait()
	}
	slices.Sort(times)
	median := times[len(times)/2]
	b.ReportMetric(float64(median.Microseconds())/1000, "ms-median")
	b.ReportMetric(float64(size), "list-bytes")
	if median > 50*time.Millisecond {
		b.Errorf("took %s; the target is 50 ms", median)
	}
}
