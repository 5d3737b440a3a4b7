//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner keeps a run under sudo from taking a file away from its user. Only root may do this.
func keepOwner(file *os.File, of fs.FileInfo) {
	if stat, ok := of.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func openToOthers(info fs.FileInfo) bool { return info.Mode().Perm()&0o044 != 0 }
