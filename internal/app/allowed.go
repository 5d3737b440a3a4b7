package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
	"github.com/webpuppet/webpuppet/policy"
)

const allowedVersion = 1

// allowed is allowed.yaml, which the allow command writes. It only adds to the policy's lists, so a denial of a host still wins.
type allowed struct {
	Version   int                     `yaml:"version"`
	Sites     []allowedHost           `yaml:"sites,omitempty"`
	Pages     []string                `yaml:"pages,omitempty"`
	Providers map[string]allowedHosts `yaml:"providers,omitempty"`
}

type allowedHosts struct {
	Resources []allowedHost `yaml:"resources,omitempty"`
	SignIn    []allowedHost `yaml:"signin,omitempty"`
}

// allowedHost is validated during decoding, so that an error has its line number.
type allowedHost string

func (h *allowedHost) UnmarshalText(text []byte) error {
	item, _, err := policy.ParseHost(string(text))
	*h = allowedHost(item)
	return err
}

func withHosts(listed []string, more []allowedHost) []string {
	listed = slices.Clone(listed)
	for _, host := range more {
		listed = append(listed, string(host))
	}
	return listed
}

func readAllowed(path string, readFile func(string) ([]byte, error)) (a allowed, err error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	if err == nil {
		err = yamlfile.Decode(path, data, &a)
	}
	if err == nil && a.Version > allowedVersion {
		err = fmt.Errorf("%s: version %d is newer than this program reads (%d); update webpuppet-mcp", path, a.Version, allowedVersion)
	}
	return a, err
}

// Grant allows one use of a host. With no Provider, the host is a site that may be opened.
type Grant struct {
	Host, Provider string
	SignIn         bool
	// Page says that Host is the address of a page, which is to pass the rule about account pages.
	Page bool
}

// Allow records a grant for every client, running or not, and returns the host as it is listed.
// It fails, and records nothing, if the policy would refuse the host all the same.
func (a *App) Allow(ctx context.Context, g Grant) (item string, err error) {
	item, address, err := policy.ParseHost(g.Host)
	if g.Page {
		item, err = policy.ParsePage(g.Host)
		address = item
	} else if _, notPage := policy.ParsePage(g.Host); err != nil && notPage == nil {
		err = fmt.Errorf("%w, or give --page to allow one page of a site that is allowed", err)
	}
	if err != nil {
		return "", err
	}
	request := policy.Request{Operation: policy.Navigate, URL: address}
	if g.Provider != "" {
		if g.Provider, err = a.providerForGrant(ctx, g.Provider); err != nil {
			return "", err
		}
		request.Provider = g.Provider
		request.Operation = map[bool]policy.Operation{false: policy.LoadResource, true: policy.SignIn}[g.SignIn]
	}
	path := a.Paths.Allowed()
	if err := os.MkdirAll(a.Paths.Config, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	record, err := readAllowed(path, os.ReadFile)
	if err != nil {
		return "", err
	}
	record.add(g, allowedHost(item))
	config := a.policyConfig(a.Catalogue, record)
	if g.Page { // its site may be one that only a client's flag allows
		config.AllowDomains = append(slices.Clone(config.AllowDomains), weburl.Origin(address))
	}
	rules, err := policy.New(config)
	if err != nil {
		return "", err
	}
	d := rules.Decide(ctx, request)
	if before := a.Policy().Decide(ctx, request); before.Rule == "domain.signin" { // naming it would open a sign-in page to the agent
		d = before
	}
	if g.Page && !d.Allowed && !d.Ask {
		return "", fmt.Errorf("%s (rule %s); nothing was recorded. To allow that, %s", d.Reason, d.Rule, d.Remedy)
	}
	if !d.Allowed && !d.Ask {
		return "", fmt.Errorf("%s (rule %s), and allow never lifts a denial; nothing was recorded", d.Reason, d.Rule)
	}
	scope := a.Guard.Begin("allow", guard.Caller{Client: "cli"})
	if err = scope.Require(ctx, policy.Request{Operation: policy.ControlSession, Provider: g.Provider}); err == nil {
		err = record.write(path)
	}
	outcome := guard.OutcomeOf(err)
	outcome.Detail = map[string]string{"host": item, "for": string(request.Operation)}
	scope.End(outcome)
	return item, err
}

// providerForGrant also finds a provider that only a client's --provider flag defines, through its stored runs.
func (a *App) providerForGrant(ctx context.Context, name string) (string, error) {
	site, unknown := a.Site(name)
	if unknown == nil {
		return site.ID, nil
	}
	if _, err := a.Store.LastOf(ctx, strings.ToLower(name)); err != nil {
		return "", unknown
	}
	// The provider's address is not known here, so the policy is checked with a placeholder.
	return strings.ToLower(name), a.Catalogue.AddURL(name, "https://provider.invalid/")
}

func (a *allowed) add(g Grant, host allowedHost) {
	with := func(list []allowedHost) []allowedHost {
		return slices.Compact(slices.Sorted(slices.Values(append(list, host))))
	}
	if g.Page {
		a.Pages = slices.Compact(slices.Sorted(slices.Values(append(a.Pages, string(host)))))
		return
	}
	if g.Provider == "" {
		a.Sites = with(a.Sites)
		return
	}
	if a.Providers == nil {
		a.Providers = map[string]allowedHosts{}
	}
	hosts := a.Providers[g.Provider]
	if g.SignIn {
		hosts.SignIn = with(hosts.SignIn)
	} else {
		hosts.Resources = with(hosts.Resources)
	}
	a.Providers[g.Provider] = hosts
}

func (a allowed) write(path string) error {
	a.Version = allowedVersion
	text := bytes.NewBufferString("# Written by `webpuppet-mcp allow`. Delete a line to take it back.\n")
	out := yaml.NewEncoder(text)
	out.SetIndent(2)
	if err := errors.Join(out.Encode(a), out.Close()); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}
