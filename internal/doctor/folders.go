package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/webpuppet/webpuppet/internal/app"
)

func (d *doctor) checkFolders(paths app.Paths) bool {
	for _, dir := range []string{paths.Data, paths.Profiles(), paths.Audit(), paths.Artifacts(), paths.Handoffs()} {
		if err := tryWriting(dir); err != nil {
			d.report("FAIL", "folders", "%v; make it a folder of yours (a run under sudo leaves root's behind), or choose another with --home", err)
			return false
		}
	}
	d.report("ok", "folders", "%s can be written", paths.Data)
	return true
}

// tryWriting tries the nearest part of the path that exists, since the rest is made on first use.
func tryWriting(dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return tryWriting(filepath.Dir(dir))
	}
	probe, err := os.CreateTemp(dir, ".doctor-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s cannot be written: %w", dir, failure.Err)
	}
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
