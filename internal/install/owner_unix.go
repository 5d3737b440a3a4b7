//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner preserves a file's owner when run under sudo. It fails harmlessly for any user but root.
func keepOwner(file *os.File, of fs.FileInfo) {
	if stat, ok := of.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func openToOthers(info fs.FileInfo) bool { return info.Mode().Perm()&0o044 != 0 }
