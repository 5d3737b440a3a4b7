// Package signins records where the human has signed in with a profile, and whether that held when it was last seen.
package signins

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/jsontext"
)

const version = 1

// Record is one profile's file. Several processes may share it.
type Record struct {
	path  string
	cache atomicfile.Cache[file]
}

// Of returns a profile's record in a folder. It touches no file.
func Of(dir, profile string) *Record { return &Record{path: filepath.Join(dir, profile+".json")} }

// Site is what is known of one origin.
type Site struct {
	Provider string `json:"provider,omitempty"`
	// SignedIn is when the human last signed in, and Asked when the site last asked them to.
	SignedIn time.Time `json:"signed_in,omitzero"`
	Asked    time.Time `json:"asked,omitzero"`
}

type file struct {
	Version int             `json:"version"`
	Sites   map[string]Site `json:"sites"`
	// Cookies are the sites whose cookies may be those of a sign-in that was not seen. Survey says whether they are known.
	Cookies []string `json:"cookies,omitempty"`
	Survey  string   `json:"survey,omitempty"`
}

// Sites returns what is known, by origin.
func (r *Record) Sites() (map[string]Site, error) {
	f, err := r.read()
	return f.Sites, err
}

func (r *Record) read() (file, error) {
	f := file{Version: version, Sites: map[string]Site{}}
	data, err := os.ReadFile(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &f)
	}
	if err == nil && (f.Version != version || f.Sites == nil) {
		err = fmt.Errorf("version %d is not one that this release reads", f.Version)
	}
	if err != nil {
		return file{}, fmt.Errorf("%s: %w", r.path, err)
	}
	return f, nil
}

// Note records that the human has signed in at an origin, or else has been asked to. A nil Record keeps nothing.
func (r *Record) Note(origin, provider string, signedIn bool) {
	if r == nil || origin == "" {
		return
	}
	if err := r.update(func(f *file) {
		s := f.Sites[origin]
		if s.Provider = provider; signedIn {
			s.SignedIn = time.Now()
		} else {
			s.Asked = time.Now()
		}
		f.Sites[origin] = s
	}); err != nil {
		slog.Error("sign-in not recorded", "error", err)
	}
}

func (r *Record) update(change func(*file)) error {
	return atomicfile.Update(r.path, func() ([]byte, error) {
		f, err := r.read()
		if err != nil {
			return nil, err
		}
		change(&f)
		return jsontext.Encode(f), nil
	})
}
