package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// describe returns the policy as a file, and its digest. The digest leaves out the names of
// files, which decide nothing.
func describe(s settings, h hosts, custom []source) (text, digest string, err error) {
	var out strings.Builder
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	if err := errors.Join(enc.Encode(s), enc.Close()); err != nil {
		return "", "", err
	}
	comment := func(label string, list []domain) {
		if len(list) > 0 {
			fmt.Fprintf(&out, "#   %s: %s\n", label, strings.Trim(fmt.Sprint(list), "[]"))
		}
	}
	for _, site := range h.sites {
		fmt.Fprintf(&out, "# provider %q\n", site.id)
		comment("pages", site.pages)
		comment("resources", site.resources)
		comment("sign-in", site.signIn)
	}
	if len(h.identity) > 0 {
		out.WriteString("# every provider\n")
		comment("sign-in", append(slices.Clone(identityHosts), "accounts.google.COUNTRY"))
		comment("sign-in resources", h.identityResources)
		comment("challenges", h.challenge)
	}
	if h.browser != "" {
		fmt.Fprintf(&out, "# AttachBrowser is granted at %s\n", h.browser)
	}
	if h.model != "" {
		fmt.Fprintf(&out, "# prompts may go to the model at %s\n", h.model)
	}
	for _, app := range h.apps {
		fmt.Fprintf(&out, "# LaunchApp is granted for %q\n", app)
	}

	hashed := []string{out.String()}
	for _, source := range custom {
		fmt.Fprintf(&out, "# custom rules %q\n", source.name)
	}
	for _, source := range append(builtinSources(false), custom...) {
		hashed = append(hashed, source.text)
	}
	sum := sha256.Sum256([]byte(strings.Join(hashed, "\x00")))
	return out.String(), fmt.Sprintf("%x", sum[:16]), nil
}

// digestReach leaves out what is decided for each tab or call: the other operations, the apps and the model.
func (g *Guard) digestReach(s settings, h hosts) string {
	parts := []any{*s.Sites, s.AllowDomains, s.DenyDomains, s.ResourceDomains, s.SignInDomains, s.Resources, *s.HTTPSOnly, s.AccountPages, s.AllowPages, h.sites}
	for _, o := range []Operation{LoadResource, Navigate, SignIn, Download} {
		listed := func(list []operationName) bool { return slices.Contains(list, operationName(o)) }
		parts = append(parts, listed(s.AllowOperations), listed(s.AskOperations), listed(s.DenyOperations), o.Risk() > int(*s.MaxRisk))
	}
	for _, source := range g.custom.sources {
		parts = append(parts, sha256.Sum256([]byte(source.text)))
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}
