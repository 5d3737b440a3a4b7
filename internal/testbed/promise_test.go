package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyABreakIsOne(t *testing.T) {
	promised := []string{"click", "click requires target", "click.x", "click.x is number"}
	for name, c := range map[string]struct {
		add, remove []string
		broken      bool
	}{
		"no change":                     {},
		"an optional argument":          {add: []string{"click.y", "click.y is number"}},
		"a second type":                 {add: []string{"click.x is string"}},
		"a new tool with a requirement": {add: []string{"drag", "drag requires to"}},
		"a lifted requirement":          {remove: []string{"click requires target"}},
		"a removal":                     {remove: []string{"click.x", "click.x is number"}, broken: true},
		"another type":                  {add: []string{"click.x is string"}, remove: []string{"click.x is number"}, broken: true},
		"an argument made required":     {add: []string{"click requires x"}, broken: true},
		"a new required argument":       {add: []string{"click.y", "click requires y"}, broken: true},
	} {
		if got := breaks(promised, slices.Concat(without(promised, c.remove), c.add)); (len(got) > 0) != c.broken {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAReleasedSnapshotOutlivesAnEdit(t *testing.T) {
	checkout := t.TempDir()
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH")} // the owner's settings may ask to sign
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	commit := func(text string) {
		if err := os.WriteFile(filepath.Join(checkout, "tools.txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		git("add", ".")
		git("commit", "-m", text)
	}
	git("init")
	commit("click")
	git("tag", "v1.0.0")
	commit("drag")
	if got := lastReleased(checkout, "tools.txt"); got != "click" {
		t.Errorf("got %q", got)
	}
}
