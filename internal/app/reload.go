package app

import (
	"bytes"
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
	"github.com/webpuppet/webpuppet/providers"
)

const (
	// reloadInterval is for the pages that are open between calls. Each call looks for itself.
	reloadInterval = 500 * time.Millisecond
	// saveTime is how long files must stay the same to be read, as half of a policy may allow more than all of it.
	saveTime = 50 * time.Millisecond
)

// RuleFiles has the content of each file of rules that can be read, by its path.
type RuleFiles map[string][]byte

func (f RuleFiles) equal(other RuleFiles) bool { return maps.EqualFunc(f, other, bytes.Equal) }

// read reads the disk if f is nil.
func (f RuleFiles) read(path string) ([]byte, error) {
	if f == nil {
		return os.ReadFile(path)
	}
	if data, found := f[path]; found {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

// loadedRules is what is known of the files behind the rules in force.
type loadedRules struct {
	first *policy.Guard

	mu      sync.Mutex
	files   RuleFiles // as last read, in force or not
	good    RuleFiles // those in force
	granted allowed
	// quiet, unless nil, reports whether a host logs the changes, and tells the client of them.
	quiet func() bool
	// problem says why those files are not in force, and notice is what the client has yet to be told.
	problem, notice string
}

func (a *App) ruleFiles() RuleFiles {
	files := RuleFiles{}
	add := func(path string) {
		if data, err := os.ReadFile(path); err == nil {
			files[path] = data
		}
	}
	add(a.policyFile())
	add(a.Paths.Allowed())
	manifests, _ := os.ReadDir(a.Paths.Providers())
	for _, entry := range manifests {
		if providers.IsManifest(entry) {
			add(filepath.Join(a.Paths.Providers(), entry.Name()))
		}
	}
	for _, given := range a.Settings.Rego {
		add(a.resolve(given))
		_ = fs.WalkDir(os.DirFS(a.resolve(given)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && strings.EqualFold(filepath.Ext(entry.Name()), ".rego") {
				add(filepath.Join(a.resolve(given), name))
			}
			return nil
		})
	}
	return files
}

func (a *App) hasNewRules() bool {
	files := a.ruleFiles()
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	return !files.equal(a.rules.files)
}

// beforeCall brings the rules up to date, and returns what the client has yet to be told.
func (a *App) beforeCall(client string, tool call.Tool) (notice string) {
	a.name.Store(&client)
	if tool.Browser {
		a.watchRules()
		a.openToOwner()
	}
	a.RefreshRules()
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	notice, a.rules.notice = a.rules.notice, ""
	return notice
}

// RefreshRules puts the files that have changed in force.
func (a *App) RefreshRules() {
	if a.hasNewRules() {
		a.reloadRules()
	}
}

func (s *Shared) watchRules() {
	s.watching.Do(func() { go wait.Every(s.life, reloadInterval, s.reloadRules) })
}

// FollowRules keeps the rules up to date in a process whose calls run at a host, for when it needs a new one.
func (a *App) FollowRules(hasHost func() bool) {
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	a.rules.quiet = hasHost
	a.watchRules()
}

// LastGoodRules returns the files of the rules in force.
func (a *App) LastGoodRules() RuleFiles {
	a.RefreshRules()
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	return a.rules.good
}

func describeRejection(err error) string {
	return "An edit of the owner's rules is not in force, and the last good ones are: " + secrets.Redact(err.Error()) + "."
}

// Tell adds a note to the client's next result.
func (a *App) Tell(notice string) {
	a.rules.mu.Lock()
	defer a.rules.mu.Unlock()
	a.rules.notice = strings.TrimSpace(a.rules.notice + " " + notice)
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
	read := map[*App]RuleFiles{}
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
func (a *App) reload() RuleFiles {
	for {
		files := a.ruleFiles()
		time.Sleep(saveTime)
		var (
			rules   *policy.Guard
			granted allowed
		)
		sites, err := a.readProviders(nil)
		if err == nil {
			rules, granted, err = a.readPolicy(sites, nil)
		}
		if !files.equal(a.ruleFiles()) {
			continue
		}
		a.rules.mu.Lock()
		defer a.rules.mu.Unlock()
		outcome := guard.Outcome{Result: "ok", Detail: map[string]string{"files": changedAmong(a.rules.files, files), "was": a.Policy().Digest()}}
		if err == nil {
			a.Guard.SetPolicy(rules)
			a.Catalogue.Replace(sites)
			a.rules.good, a.rules.granted, a.rules.problem, outcome.Detail["policy"] = files, granted, "", rules.Digest()
		} else {
			a.rules.problem, outcome.Result, outcome.Detail["error"] = describeRejection(err), "rejected", err.Error()
		}
		if a.rules.notice = a.rules.problem; a.rules.quiet != nil && a.rules.quiet() {
			return files
		}
		if err != nil {
			slog.Warn("the last good rules stay in force", "client", a.clientName(), "pid", a.PID, "error", secrets.Redact(err.Error()))
		}
		a.Guard.Begin("rules", guard.Caller{Client: a.clientName()}).LogEvent("rules_changed", outcome)
		return files
	}
}

func changedAmong(before, after RuleFiles) string {
	var paths []string
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if !bytes.Equal(before[path], after[path]) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), ", ")
}
