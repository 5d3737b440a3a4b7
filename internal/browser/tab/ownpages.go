package tab

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/weburl"
)

// browserSchemes belong to Chromium, so that no app can have made them its own.
var browserSchemes = []string{"http", "https", "ws", "wss", "ftp", "about", "javascript", "view-source", "devtools", "filesystem"}

// ownPages distinguishes an app's own pages from other non-web addresses. Its own are the HTML files in its
// folders, and any address whose scheme the app has been seen to serve.
type ownPages struct {
	mu      sync.Mutex
	folders []string
	schemes map[string]bool
	// hasFile says that a window has shown a file. Until then only the main process can open one.
	hasFile bool
}

func newOwnPages(folder string) *ownPages {
	o := &ownPages{schemes: map[string]bool{}}
	if real, err := filepath.EvalSymlinks(folder); folder != "" && err == nil {
		o.folders = []string{real}
	}
	return o
}

func schemeOf(address string) string {
	scheme, _, _ := strings.Cut(address, ":")
	return strings.ToLower(scheme)
}

// has reports whether an address is one of the app's pages, which the agent may open.
func (o *ownPages) has(address string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if scheme := schemeOf(address); scheme != "file" {
		return o.schemes[scheme]
	}
	file := htmlFile(address)
	return file != "" && slices.ContainsFunc(o.folders, func(folder string) bool {
		inside, err := filepath.Rel(folder, file)
		return err == nil && filepath.IsLocal(inside)
	})
}

// needsCheck reports whether a document request may be for a page that is not the app's own.
func (o *ownPages) needsCheck(address string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return weburl.Origin(address) != "" || schemeOf(address) == "file" && o.hasFile
}

// record notes a document that a window has loaded, and reports whether it is the app's own. preexisting says that
// it loaded before we attached, so the agent did not open it.
func (o *ownPages) record(address string, preexisting bool) bool {
	switch scheme := schemeOf(address); {
	case slices.Contains(browserSchemes, scheme) || strings.HasPrefix(scheme, "chrome"):
		return false
	case scheme == "data" || scheme == "blob": // these may be read, but never navigated to
		return true
	case scheme == "file":
		return o.learnFolder(address, preexisting) || o.has(address)
	default:
		o.mu.Lock()
		defer o.mu.Unlock()
		o.schemes[scheme] = true
		return true
	}
}

func (o *ownPages) learnFolder(address string, preexisting bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.hasFile && !preexisting {
		return false
	}
	o.hasFile = true
	if file := htmlFile(address); file != "" && !slices.Contains(o.folders, packageOf(file)) {
		o.folders = append(o.folders, packageOf(file))
	}
	return true
}

// htmlFile returns the real path of the HTML file that an address names, or of the archive that contains it, or
// "".
func htmlFile(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host != "" || strings.Contains(u.Path, `\`) {
		return ""
	}
	file := u.Path
	if runtime.GOOS == "windows" {
		file = strings.TrimPrefix(file, "/")
	}
	if file = filepath.Clean(file); !filepath.IsAbs(file) || !isHTML(file) {
		return ""
	}
	if archive, _, packed := strings.Cut(file, ".asar"+string(filepath.Separator)); packed {
		file = archive + ".asar"
	}
	if file, err = filepath.EvalSymlinks(file); err != nil || !isHTML(file) && filepath.Ext(file) != ".asar" {
		return ""
	}
	return file
}

func isHTML(file string) bool {
	return slices.Contains([]string{".html", ".htm", ".xhtml"}, strings.ToLower(filepath.Ext(file)))
}

// packageOf returns the nearest folder with a package.json, short of the user's home, or else the file's own.
func packageOf(file string) string {
	home, _ := os.UserHomeDir()
	for folder := filepath.Dir(file); filepath.Ext(file) != ".asar" && folder != home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "package.json")); err == nil {
			return folder
		}
	}
	return filepath.Dir(file)
}
