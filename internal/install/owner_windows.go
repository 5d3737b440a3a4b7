package install

import (
	"io/fs"
	"os"
)

// On Windows a file takes its rights from its folder, and its mode says nothing of them.

func keepOwner(*os.File, fs.FileInfo) {}

func openToOthers(fs.FileInfo) bool { return false }
