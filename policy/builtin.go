package policy

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

//go:embed rules/*.rego
var ruleFiles embed.FS

func builtinSources(withTests bool) (sources []source) {
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(ruleFiles, "rules/*.rego")
	for _, name := range names {
		if withTests || !isTest(name) {
			data, _ := ruleFiles.ReadFile(name)
			sources = append(sources, newSource(name, data))
		}
	}
	return sources
}

// builtinRules are compiled at the first decision, to keep start-up quick. The policy is part
// of their input, so one copy serves every Guard.
var builtinRules = sync.OnceValues(func() (rego.PreparedEvalQuery, error) {
	modules, err := parseModules(builtinSources(false))
	if err != nil {
		return rego.PreparedEvalQuery{}, err
	}
	return prepare(newCompiler(), modules, "data.webpuppet.guard.verdict")
})

// builtinTimeout is long because these rules always terminate: a short one would only cause denials on a busy machine.
const builtinTimeout = 30 * time.Second

func (g *Guard) evalBuiltin(ctx context.Context, f facts) (v verdict, err error) {
	query, err := builtinRules()
	if err != nil {
		return v, err
	}
	result, err := evaluate(ctx, builtinTimeout, query, g.builtinInput(f))
	if err != nil {
		return v, err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return v, err
	}
	err = json.Unmarshal(data, &v)
	return v, err
}

// builtinInput is private to the rules in this package; customInput is the stable one.
func (g *Guard) builtinInput(f facts) ast.Value {
	input := fields{"policy": g.policy, "operation": str(f.Operation), "provider": str(f.Provider), "app": str(f.App), "frame": ast.BooleanTerm(f.Frame)}
	if e := f.Element; e != (Element{}) || f.labels != nil {
		element := fields{
			"name": str(strings.ToLower(e.Name)), "labels": str(strings.ToLower(strings.Join(append([]string{e.Name}, f.labels...), "\n"))),
			"autocomplete": array(strings.Fields(e.Autocomplete)), "submits": ast.BooleanTerm(e.Submits),
		}
		if e.Context != "" {
			element["context"] = str(strings.ToLower(e.Context))
		}
		input["element"] = element.term()
	}
	if f.Reads != nil && (f.RunsScript() || f.url != nil && f.url.Host != "") {
		input["reads"] = g.readsInput(f)
	}
	if f.url == nil {
		return input.term().Value
	}
	input["scheme"] = str(f.url.Scheme)
	if f.url.Host == "" {
		input["blank"] = ast.BooleanTerm(f.url.Scheme == "about" && f.path == "blank")
		input["app_page"] = ast.BooleanTerm(f.AppPage)
		return input.term().Value
	}

	// A tunnel shows its host and port, but not the scheme inside it.
	scheme, port, connection := webScheme(f.url.Scheme), portOf(f.url), f.Operation == LoadResource
	place := func(h host) fields {
		return fields{"host": str(h.name), "network": str(h.network()), "domains": array(domainsFor(scheme, h, port, connection, g.ranges))}
	}
	target := place(f.host)
	target["port"] = ast.IntNumberTerm(port)
	target["origin"] = str(origin(scheme, f.host, port))
	if !connection {
		target["routes"] = ast.ArrayTerm(f.routes(g.pages)...)
	}
	input["target"] = target.term()
	if f.Address.IsValid() {
		input["address"] = place(hostAt(f.Address)).term()
	}
	return input.term().Value
}

// The rules' remedies have these in place of a file's path and of the page that was refused.
const anyFile, thisPage = "a policy file", "<page by "

func policyInput(s settings, h hosts, l lists) *ast.Term {
	risks, signInFor, resourcesFor := fields{}, fields{}, fields{}
	for _, o := range Operations() {
		risks[string(o)] = ast.IntNumberTerm(o.Risk())
	}
	for _, site := range h.sites {
		signInFor[site.id], resourcesFor[site.id] = set(site.signIn), set(site.resources)
	}
	return fields{
		"file":          str(cmp.Or(s.file, anyFile)),
		"has_file":      ast.BooleanTerm(s.file != ""),
		"exclusive":     ast.BooleanTerm(s.exclusive),
		"risks":         risks.term(),
		"granted":       set(union(s.AllowOperations, s.AskOperations)),
		"ask":           set(s.AskOperations),
		"deny":          set(s.DenyOperations),
		"preset_deny":   set(s.presetDenies),
		"max_risk":      ast.IntNumberTerm(int(*s.MaxRisk)),
		"sites":         set(*s.Sites),
		"resources":     str(s.Resources),
		"https_only":    ast.BooleanTerm(*s.HTTPSOnly),
		"account_pages": str(s.AccountPages),
		"private_data":  str(s.PrivateData),
		"listed":        set(l.all),
		"pages":         set(l.pages),
		"denied":        set(l.denied),
		"signin":        set(l.signIn),
		"signin_for":    signInFor.term(),
		"resources_for": resourcesFor.term(),
		"signin_own":    set(s.SignInDomains),
		"signin_shared": set(h.identity),
		"browser":       str(h.browser),
		"model":         str(h.model),
		"apps":          set(h.apps),
		"challenge":     set(h.challenge),
	}.term()
}
