//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// Most of these need an account or a client, so they are only parsed. The end-to-end tests run the rest.
func TestTheManualsCommandsAreUnderstood(t *testing.T) {
	text := strings.ReplaceAll(strings.Join(testbed.Examples(t, "", "sh"), ""), "\\\n", "")
	lines := regexp.MustCompile(`(?m)(?:^| )webpuppet-mcp (.*)`).FindAllStringSubmatch(text, -1)
	if len(lines) < 20 {
		t.Fatalf("only %d commands were found", len(lines))
	}
	for _, line := range lines {
		words, err := exec.Command("sh", "-c", `printf '%s\n' `+line[1]).Output()
		if err != nil {
			t.Fatal(err)
		}
		cmd, rest, err := rootCommand().Find(strings.Split(strings.TrimSpace(string(words)), "\n"))
		if err == nil {
			err = cmd.ParseFlags(rest)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}
