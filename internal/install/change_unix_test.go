//go:build unix

package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func modeOf(t *testing.T, path string) os.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestALinkAndAModeAreKept(t *testing.T) {
	client := clientWith(t, "cursor", "{}")
	target := client.Config
	client.Config = filepath.Join(t.TempDir(), "link")
	must(t, os.Chmod(target, 0o640))
	must(t, os.Symlink(target, client.Config))
	wantText(t, register(t, client, sample), read(t, target))
	if modeOf(t, client.Config).Type() != os.ModeSymlink || modeOf(t, target) != 0o640 || modeOf(t, client.Config+backupSuffix) != 0o640 {
		t.Errorf("link %v, file %v", modeOf(t, client.Config), modeOf(t, target))
	}
	if left, _ := os.ReadDir(filepath.Dir(target)); len(left) != 1 {
		t.Errorf("more than the config is left: %v", left)
	}
}

func TestANewFileIsPrivateEvenBehindALink(t *testing.T) {
	client, dir := clientWith(t, "cursor", ""), t.TempDir()
	client.Config = filepath.Join(dir, "link")
	must(t, os.Symlink("new/mcp.json", client.Config))
	register(t, client, sample)
	if mode := modeOf(t, filepath.Join(dir, "new", "mcp.json")); mode != 0o600 || exists(client.Config+backupSuffix) {
		t.Errorf("mode %v, or a backup of nothing", mode)
	}
}

func TestAWriteByTheClientIsNotLost(t *testing.T) {
	client := clientWith(t, "claude-code", "{}")
	change, err := client.Register(sample)
	must(t, err)
	must(t, os.WriteFile(client.Config, []byte(`{"n":1}`), 0o600))
	if err := change.Apply(); err == nil || !strings.Contains(err.Error(), "run this again") {
		t.Errorf("got %v", err)
	}
	wantText(t, `{"n":1}`, read(t, client.Config))
}
