package app

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// Policy returns the policy in force.
func (a *App) Policy() *policy.Guard { return a.Guard.Policy() }

// loadRules reads the manifests, the allowed hosts and the policy for the first time. If a client's files have broken
// since its own process read them, the host takes that process's copies.
func (a *App) loadRules(lastGood RuleFiles) error {
	a.rules.files = a.ruleFiles()
	err := a.loadRulesFrom(nil)
	if a.rules.good = a.rules.files; err != nil && lastGood != nil && a.loadRulesFrom(lastGood) == nil {
		a.rules.good, a.rules.problem, err = lastGood, describeRejection(err), nil
	}
	if err == nil && a.options.Connect != nil {
		a.Settings.warnOfIgnoredOptions()
	}
	return err
}

func (a *App) loadRulesFrom(copies RuleFiles) (err error) {
	if a.Catalogue, err = a.readProviders(copies); err != nil {
		return err
	}
	if err := a.readTaskModel(); err != nil {
		return err
	}
	a.rules.first, a.rules.granted, err = a.readPolicy(a.Catalogue, copies)
	return err
}

// readProviders reads the disk if copies is nil, as readPolicy does.
func (a *App) readProviders(copies RuleFiles) (sites *providers.Catalogue, err error) {
	if copies == nil {
		sites, err = providers.Load(a.Paths.Providers())
	} else {
		manifests := maps.Clone(copies)
		maps.DeleteFunc(manifests, func(path string, _ []byte) bool { return filepath.Dir(path) != a.Paths.Providers() })
		sites, err = providers.LoadFiles(manifests)
	}
	if err != nil {
		return nil, err
	}
	for _, given := range a.Settings.Providers {
		id, address, ok := strings.Cut(given, "=")
		if !ok {
			return nil, fmt.Errorf("--provider %q: want ID=URL, such as local=http://127.0.0.1:8080/", given)
		}
		if err := sites.AddURL(id, address); err != nil {
			return nil, fmt.Errorf("--provider: %w", err)
		}
	}
	return sites, nil
}

func (a *App) readPolicy(sites *providers.Catalogue, copies RuleFiles) (rules *policy.Guard, granted allowed, err error) {
	if granted, err = readAllowed(a.Paths.Allowed(), copies.read); err != nil {
		return nil, granted, err
	}
	config := a.policyConfig(sites, granted)
	config.Files = copies
	rules, err = policy.New(config)
	return rules, granted, err
}

// policyFile is empty for a preset, and for a name that is neither that nor a file.
func (a *App) policyFile() string {
	name := a.Settings.Policy
	if _, err := os.Stat(a.resolve(name)); policy.IsPreset(name) || err != nil && !strings.ContainsAny(name, `./\`) {
		return ""
	}
	return a.resolve(name)
}

func (a *App) policyConfig(sites *providers.Catalogue, granted allowed) policy.Config {
	config := policy.Config{
		Policy: cmp.Or(a.policyFile(), a.Settings.Policy), AllowDomains: slices.Clone(a.Settings.AllowDomains),
		Granted: withHosts(nil, granted.Sites), GrantedPages: granted.Pages, GivenAs: a.Settings.PolicyGivenAs, Apps: a.apps.Names(),
	}
	for _, path := range a.Settings.Rego {
		config.Rego = append(config.Rego, a.resolve(path))
	}
	for _, site := range sites.All() {
		more := granted.Providers[site.ID]
		config.Sites = append(config.Sites, policy.Site{
			ID: site.ID, Pages: site.Hosts.Pages, Resources: withHosts(site.Hosts.Resources, more.Resources), SignIn: withHosts(site.Hosts.SignIn, more.SignIn),
		})
	}
	// A site named on the command line stays allowed under a file's only_domains.
	for _, given := range a.Settings.Providers {
		id, _, _ := strings.Cut(given, "=")
		if site, err := sites.Get(id); err == nil {
			config.AllowDomains = append(config.AllowDomains, site.Hosts.Pages...)
		}
	}
	if a.options.Connect != nil {
		config.Browser = a.options.Connect.Origin()
	}
	if a.endpoint != nil {
		config.Model = a.endpoint.Origin()
	}
	return config
}

// knownHosts returns the hosts that the manifests, --allow-domain and the allow command name.
func (a *App) knownHosts() []string {
	a.rules.mu.Lock()
	granted := a.rules.granted
	a.rules.mu.Unlock()
	hosts := withHosts(a.Settings.AllowDomains, granted.Sites)
	for _, site := range a.Catalogue.All() {
		hosts = withHosts(slices.Concat(hosts, site.Hosts.Pages, site.Hosts.Resources), granted.Providers[site.ID].Resources)
	}
	return hosts
}
