package app

import (
	"crypto/sha256"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// reloadInterval is for the pages that are open between calls. Each call looks for itself.
	reloadInterval = 500 * time.Millisecond
	// saveTime is how long files must stay the same to be read, as half of a policy may allow more than all of it.
	saveTime = 50 * time.Millisecond
)

// fileDigests has the digest of each file of rules that can be read.
type fileDigests map[string][sha256.Size]byte

// loadedRules is what is known of the files behind the rules in force.
type loadedRules struct {
	first *policy.Guard

	mu      sync.Mutex
	files   fileDigests // as last read, in force or not
	granted allowed
	// problem says why those files are not in force, and notice is what the client has yet to be told.
	problem, notice string
}

func (a *App) ruleFiles() fileDigests {
	files := fileDigests{}
	add := func(path string) {
		if data, err := os.ReadFile(path); err == nil {
			files[path] = sha256.Sum256(data)
		}
	}
	add(a.policyFile())
	add(a.Paths.Allowed())
	manifests, _ := os.ReadDir(a.Paths.Providers())
	for _, entry := range manifests {
		if hasExtension(entry, ".yaml", ".yml") {
			add(filepath.Join(a.Paths.Providers(), entry.Name()))
		}
	}
	for _, given := range a.Settings.Rego {
		add(a.resolve(given))
		_ = fs.WalkDir(os.DirFS(a.resolve(given)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && hasExtension(entry, ".rego") {
				add(filepath.Join(a.resolve(given), name))
			}
			return nil
		})
	}
	return files
}

func hasExtension(entry fs.DirEntry, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(entry.Name())))
}

func (a *App) hasNewRules() bool {
	files := a.ruleFiles()
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	return !maps.Equal(files, a.rules.files)
}

// beforeCall brings the rules up to date, and returns what the client has yet to be told.
func (a *App) beforeCall(client string, tool call.Tool) (notice string) {
	a.name.Store(&client)
	if tool.Browser {
		a.watching.Do(func() { go wait.Every(a.life, reloadInterval, a.reloadRules) })
	}
	if a.hasNewRules() {
		a.reloadRules()
	}
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	notice, a.rules.notice = a.rules.notice, ""
	return notice
}

// Tell adds a note to the client's next result.
func (a *App) Tell(notice string) {
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	a.rules.notice = notice
}

func (a *App) rulesInForce() (policy, problem string) {
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	return a.Policy().Name(), a.rules.problem
}

// reloadRules does so for all clients at once, so that those which share files go on sharing the browser.
func (s *Shared) reloadRules() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	read := map[*App]fileDigests{}
	for key := range s.clients.Range {
		if a := key.(*App); s.life.Err() == nil && a.hasNewRules() {
			read[a] = a.reload()
		}
	}
	if len(read) > 0 {
		s.slot.Recheck()
	}
	// This is last, so that a call which comes meanwhile waits until the browser is under the new rules.
	for a, files := range read {
		a.Browser.Recheck()
		a.rules.mu.Lock()
		a.rules.files = files
		a.rules.mu.Unlock()
	}
}

// reload puts the files in force, or keeps the last good rules. It returns the files that it has read.
func (a *App) reload() fileDigests {
	for {
		files := a.ruleFiles()
		time.Sleep(saveTime)
		var (
			rules   *policy.Guard
			granted allowed
		)
		sites, err := a.readProviders()
		if err == nil {
			rules, granted, err = a.readPolicy(sites)
		}
		if !maps.Equal(files, a.ruleFiles()) {
			continue
		}
		a.rules.mu.Lock()
		defer a.rules.mu.Unlock()
		outcome := guard.Outcome{Result: "ok", Detail: map[string]string{"files": changedAmong(a.rules.files, files), "was": a.Policy().Digest()}}
		if err == nil {
			a.Guard.SetPolicy(rules)
			a.Catalogue.Replace(sites)
			a.rules.granted, a.rules.problem, outcome.Detail["policy"] = granted, "", rules.Digest()
		} else {
			a.rules.problem = "An edit of the owner's rules is not in force, and the last good ones are: " + secrets.Redact(err.Error())
			outcome.Result, outcome.Detail["error"] = "rejected", err.Error()
			slog.Warn("the last good rules stay in force", "error", secrets.Redact(err.Error()))
		}
		a.rules.notice = a.rules.problem
		a.Guard.Begin("rules", guard.Caller{Client: a.clientName()}).LogEvent("rules_changed", outcome)
		return files
	}
}

func changedAmong(before, after fileDigests) string {
	var paths []string
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[path] != after[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), ", ")
}
