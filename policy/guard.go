// Package policy decides what an agent may do. A Guard judges an operation, the address it
// acts on and the element it touches against a preset or the owner's file, and the owner's Rego.
package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Config says which policy to enforce. The zero value is the secure preset with no providers.
type Config struct {
	Policy       string   // a preset's name or a YAML file; "" is secure
	Rego         []string // files or folders of rules in package webpuppet.custom
	AllowDomains []string // added to the policy's allow_domains
	Sites        []Site   // the providers
	// Granted is also added to allow_domains, unless the policy has only_domains.
	Granted []string
	// GrantedPages is added to allow_pages, on the same terms.
	GrantedPages []string
	// GivenAs says where the owner names the policy, for a remedy: "--policy" unless it is set.
	GivenAs string
	// Browser is the origin for which the owner has granted AttachBrowser. Only an explicit denial overrides the grant.
	Browser string
	// Model is the origin of an API that the owner has named. Prompts may go there although it is not a listed site.
	Model string
	// Apps names the apps for which the owner has granted LaunchApp. Only an explicit denial overrides the grant.
	Apps []string
	// Files, unless nil, has the content of the policy file and the Rego files by path, and the disk is not read.
	Files map[string][]byte
}

func (c Config) readFile(name string) ([]byte, error) {
	if c.Files == nil {
		return os.ReadFile(name)
	}
	if data, found := c.Files[name]; found {
		return data, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Element describes what an action touches. It may gain fields, so build one with field names.
type Element struct {
	Role string // its ARIA role
	Name string // its accessible name
	// Labels are the other words that say what it is for, one on each line: its text, its title,
	// a field's name and placeholder, and those of the filled fields of a form that it submits.
	Labels string
	// Context is the text of its dialog, or the words beside it.
	Context      string
	Type         string // of an input
	Autocomplete string // its tokens, and those of the filled fields of a form that it submits
	Submits      bool   // the action submits a form
}

// Request is one action to judge. It may gain fields, so build one with field names.
type Request struct {
	Tool      string
	Operation Operation
	URL       string // if empty, the operation is judged alone
	Provider  string // a Site's ID
	Element   Element
	// Address, if valid, is what the URL's host resolved to.
	Address netip.Addr
	// App names the Electron app that is to be launched, or in whose session the action is taken.
	App string
	// AppPage says that URL is one of that app's own pages, which need not be on the web.
	AppPage bool
	// Frame says that a Navigate loads a frame, whose host is checked separately as LoadResource.
	Frame bool
	// Reads are the private origins that the client has read, of which the human has approved the first
	// Approved for the request's destination.
	Reads    *Reads
	Approved int
	// Composed says that the agent wrote the URL, or what leads to it, and did not find it in a page.
	Composed bool
}

// Decision is the answer to a Request. Its zero value refuses.
type Decision struct {
	Allowed bool
	Ask     bool // not allowed unless the human approves

	// Operation is the one requested, or a riskier one that the element shows it to be.
	Operation Operation
	Risk      int

	Rule   string // stable, such as "domain.unlisted"
	Reason string // for people; may be reworded
	Remedy string // the smallest change that would allow the request
}

// Guard enforces one policy, which is fixed when the Guard is made.
type Guard struct {
	name, text, digest string
	reach              func() string
	files              []string
	// newFile ends a remedy that needs a policy file where a preset is in force.
	newFile string

	policy     *ast.Term // what the built-in rules see as input.policy
	ranges     []netip.Prefix
	pages      []page
	privacy    privacy
	deniesData bool
	custom     customRules
	timeout    time.Duration // for custom
	cache      verdictCache
}

// New reads and checks the policy and rules that c names. An error names the file and line.
func New(c Config) (*Guard, error) {
	name := cmp.Or(c.Policy, defaultPreset)
	s, err := load(name, c.readFile)
	if err != nil {
		return nil, err
	}
	if s.exclusive {
		c.Granted, c.GrantedPages = nil, nil
	}
	for _, address := range c.GrantedPages {
		var p page
		if err := p.UnmarshalText([]byte(address)); err != nil {
			return nil, fmt.Errorf("allowed page: %w", err)
		}
		s.AllowPages = union(s.AllowPages, []page{p})
	}
	extra, err := parseDomains(slices.Concat(c.AllowDomains, c.Granted), false)
	if err != nil {
		return nil, fmt.Errorf("allowed domain: %w", err)
	}
	s.AllowDomains = union(s.AllowDomains, extra)
	h, err := hostsInForce(s, c.Sites)
	if err != nil {
		return nil, err
	}
	custom, err := loadCustom(c)
	if err != nil {
		return nil, err
	}
	if s.file == "" {
		name = strings.ToLower(withoutSeparators.Replace(name))
	}
	l := listHosts(s, h)
	if h.browser, err = namedOrigin(c.Browser); err != nil {
		return nil, fmt.Errorf("the browser's origin: %w", err)
	}
	if h.model, err = namedOrigin(c.Model); err != nil {
		return nil, fmt.Errorf("the model's origin: %w", err)
	}
	h.apps = union(nil, c.Apps)
	g := &Guard{name: name, policy: policyInput(s, h, l), ranges: l.ranges, pages: s.AllowPages, custom: custom, timeout: 2 * time.Second}
	g.deniesData = s.PrivateData == "deny"
	if g.privacy, err = newPrivacy(s, c.Sites); err != nil {
		return nil, err
	}
	if s.file != "" {
		g.files = []string{s.file}
	} else {
		g.newFile = fmt.Sprintf("; begin that file with `extends: %s`, and give its path as %s", name, cmp.Or(c.GivenAs, "--policy"))
	}
	for _, rules := range custom.sources {
		g.files = append(g.files, rules.name)
	}
	g.reach = sync.OnceValue(func() string { return g.digestReach(s, h) })
	g.text, g.digest, err = describe(s, h, custom.sources)
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Name returns the preset's name or the file's path.
func (g *Guard) Name() string { return g.name }

// Files returns the policy file and the Rego files that were read.
func (g *Guard) Files() []string { return slices.Clone(g.files) }

// Grants reports whether the policy allows the operation anywhere, or would ask about it. Custom rules are not consulted.
func (g *Guard) Grants(ctx context.Context, o Operation) bool {
	v, err := g.evalBuiltin(ctx, facts{Request: Request{Operation: o}})
	return err == nil && len(v.Denials) == 0
}

// Digest identifies all that decisions depend on: the settings, the providers' hosts and the rules.
func (g *Guard) Digest() string { return g.digest }

// Reach is equal for two Guards that decide alike which hosts, frames and downloads a browser may load.
func (g *Guard) Reach() string { return g.reach() }

// String returns the policy in force as a policy file that inherits nothing. Comments list the
// providers' hosts and the custom rules.
func (g *Guard) String() string { return g.text }

// Decide judges r. It denies if a rule fails or runs too long, or if ctx ends.
// It is safe for concurrent use.
func (g *Guard) Decide(ctx context.Context, r Request) Decision {
	d, err := g.decide(ctx, r)
	if err != nil {
		d = Decision{
			Operation: r.Operation, Rule: "policy.error",
			Reason: "The policy could not be evaluated: " + err.Error(),
			Remedy: "correct the rule that failed, or try again if the call was cut short",
		}
	}
	d.Risk = d.Operation.Risk()
	return d
}

func (g *Guard) decide(ctx context.Context, r Request) (d Decision, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	if g.policy == nil {
		return d, errors.New("the guard was not made by New")
	}
	if _, known := r.Operation.lookup(); !known {
		return Decision{Operation: r.Operation, Rule: "operation.unknown", Reason: "Unknown operation",
			Remedy: "name one of the policy's operations"}, nil
	}
	f, err := gatherFacts(r)
	if err != nil {
		return Decision{Operation: r.Operation, Rule: "url.invalid", Reason: "Invalid URL: " + err.Error(),
			Remedy: "give a full address, such as https://example.com/"}, nil
	}

	v, err := g.cachedVerdict(ctx, r, f)
	if err == nil && len(g.custom.sources) > 0 {
		err = g.custom.eval(ctx, g.timeout, f, &v)
	}
	if d = v.decision(); strings.Contains(d.Remedy, "in "+anyFile) && !strings.Contains(d.Remedy, "extends:") {
		d.Remedy += g.newFile
	}
	if strings.Contains(d.Remedy, thisPage) {
		d.Remedy = withPage(d.Remedy, f.url)
	}
	return d, err
}

func namedOrigin(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	u, err := CanonicalURL(address)
	if err != nil {
		return "", err
	}
	return origin(webScheme(u.Scheme), hostNamed(u.Hostname()), portOf(u)), nil
}
