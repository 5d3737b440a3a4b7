package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	recordFile    = "profile.json"
	recordVersion = 1
)

// A record is written once, when the profile is made.
type record struct {
	Version       int            `json:"version"`
	Browser       detect.Browser `json:"browser"`
	PasswordStore string         `json:"password_store"`
	// DataDir is set only when the data is outside the profile's folder, so that the folder can be moved.
	DataDir string `json:"data_dir,omitempty"`
}

func readRecord(dir string) (record, error) {
	path := filepath.Join(dir, recordFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return record{}, fmt.Errorf("read the profile's record: %w", err)
	}
	var rec record
	err = json.Unmarshal(data, &rec)
	if rec.Version > recordVersion {
		return record{}, fault.New(fault.InvalidArgument, "%s was written by a newer webpuppet-mcp", path).
			Try("upgrade, or use another --profile")
	}
	if err != nil || rec.Version < 1 || rec.Browser.Path == "" || !knownStore(rec.PasswordStore) {
		return record{}, fault.New(fault.InvalidArgument, "%s is damaged", path).
			Try("restore it, or delete it and sign in again")
	}
	return rec, nil
}

// writeFirstRecord stores rec unless another process got there first, and returns the stored record.
func writeFirstRecord(dir string, rec record) (record, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return record{}, fmt.Errorf("make the profile: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "profile.lock"))
	if err := lock.Lock(); err != nil {
		return record{}, fmt.Errorf("make the profile: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	if first, err := readRecord(dir); !errors.Is(err, fs.ErrNotExist) {
		return first, err
	}
	if err := writeJSON(filepath.Join(dir, recordFile), rec); err != nil {
		return record{}, fmt.Errorf("make the profile: %w", err)
	}
	return rec, nil
}

// writeJSON replaces a file in one step, so that no reader sees half of it. The caller holds a lock.
func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}

// chooseBrowser returns a browser that can read what the recorded one wrote.
func (p *Profile) chooseBrowser(recorded detect.Browser, choice string) (detect.Browser, error) {
	if choice == "" || detect.KindOf(choice) == recorded.Kind {
		return p.recordedBrowser(recorded)
	}
	b, err := p.sys.find(choice)
	if err != nil {
		return detect.Browser{}, err
	}
	if b.Path != recorded.Path && !canReplace(b, recorded) {
		return detect.Browser{}, fault.New(fault.InvalidArgument,
			"profile %q belongs to %s, and %s could not read its sign-ins", p.Name, describe(recorded), describe(b)).
			Try("leave --browser out, or %s", p.resetHint())
	}
	return b, nil
}

func (p *Profile) recordedBrowser(recorded detect.Browser) (detect.Browser, error) {
	if b, err := p.sys.find(recorded.Path); err == nil && (recorded.Kind == detect.Custom || canReplace(b, recorded)) {
		return b, nil
	}
	for _, b := range p.sys.all() {
		if canReplace(b, recorded) {
			return b, nil
		}
	}
	return detect.Browser{}, fault.New(fault.NoBrowser,
		"profile %q belongs to %s, which is no longer installed", p.Name, describe(recorded)).
		Try("install it again, give its new path with --browser, or %s", p.resetHint())
}

// canReplace reports whether b has the recorded browser's cookie key and may enter its data folder.
func canReplace(b, recorded detect.Browser) bool {
	return b.Kind == recorded.Kind && (b.Packaging == detect.Native || b.Packaging == recorded.Packaging)
}

func describe(b detect.Browser) string {
	return b.Name + " (" + b.Packaging + ", " + b.Path + ")"
}
