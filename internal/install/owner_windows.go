package install

import (
	"io/fs"
	"os"
)

// On Windows a file inherits its folder's ACL, which its mode does not reflect.

func keepOwner(*os.File, fs.FileInfo) {}

func openToOthers(fs.FileInfo) bool { return false }
