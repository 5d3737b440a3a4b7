// Package profile keeps the dedicated browser profiles in which sign-ins live.
//
// Cookies are encrypted with a key that belongs to one browser and one password store, and a browser
// that cannot get the key drops them. So a profile records both and is never opened with others.
package profile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Profile is a browser's data folder with what is needed to open it the same way each time.
type Profile struct {
	Name    string
	Browser detect.Browser
	DataDir string
	// PasswordStore is basic, gnome-libsecret, kwallet5, kwallet6, or system on macOS and Windows.
	PasswordStore string

	dir string
	bus string // address of the session bus on which the keyring answered
	sys system
}

// Open returns the named profile, making it on first use. browserChoice is a name or path as for
// detect.Find; "" means the recorded browser, or the preferred one for a new profile. environ is the client's.
func Open(profilesDir, name, browserChoice string, environ []string) (*Profile, error) {
	return systemWith(environ).open(profilesDir, name, browserChoice)
}

// Args returns the flags that select this profile.
func (p *Profile) Args() []string {
	args := []string{"--user-data-dir=" + p.DataDir, "--no-first-run", "--no-default-browser-check"}
	if p.PasswordStore != storeSystem {
		args = append(args, "--password-store="+p.PasswordStore)
	}
	return args
}

func (s system) open(profilesDir, name, choice string) (*Profile, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Join(profilesDir, name))
	if err != nil {
		return nil, fmt.Errorf("profile %q: %w", name, err)
	}
	rec, err := readRecord(dir)
	if errors.Is(err, fs.ErrNotExist) {
		rec, err = s.create(dir, choice)
	}
	if err != nil {
		return nil, err
	}
	p := &Profile{
		Name: name, DataDir: cmp.Or(rec.DataDir, filepath.Join(dir, "data")),
		PasswordStore: rec.PasswordStore, dir: dir, sys: s,
	}
	if p.Browser, err = p.chooseBrowser(rec.Browser, choice); err != nil {
		return nil, err
	}
	if p.bus, err = p.reachKeyring(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("profile %q: %w", name, err)
	}
	return p, nil
}

func (s system) create(dir, choice string) (record, error) {
	b, err := s.find(choice)
	if err != nil {
		return record{}, err
	}
	rec := record{Version: recordVersion, Browser: b, PasswordStore: s.chooseStore(b)}
	if confinement := b.Confinement(); confinement != "" {
		// The hash keeps apart profiles of one name under different homes.
		sum := sha256.Sum256([]byte(dir))
		rec.DataDir = filepath.Join(confinement, "webpuppet", fmt.Sprintf("%s-%x", filepath.Base(dir), sum[:4]))
	}
	return writeFirstRecord(dir, rec)
}

// resetHint describes the fix that always works.
func (p *Profile) resetHint() string {
	folders := p.dir
	if filepath.Dir(p.DataDir) != p.dir {
		folders += " and " + p.DataDir
	}
	return "sign in again under another --profile, or after deleting " + folders
}

var plainName = lazy.Regexp(`^[A-Za-z0-9][\w.-]{0,63}$`)

// CheckName allows only what is a plain folder name on every system.
func CheckName(name string) error {
	if !plainName().MatchString(name) || strings.HasSuffix(name, ".") || !filepath.IsLocal(name) {
		return fault.New(fault.InvalidArgument, "%q is not a profile name", name).
			Try("use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit")
	}
	return nil
}
