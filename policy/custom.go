package policy

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/util"
)

// inputSchema lets the compiler refuse a misspelt field, which would silently never match.
//
//go:embed input.schema.json
var inputSchema []byte

const customQuery = `{
	"deny": [m | data.webpuppet.custom.deny[m]],
	"ask": [m | data.webpuppet.custom.ask[m]],
}`

// customRules are the owner's. They are compiled apart from the built-in rules, so they can
// add objections but never remove one.
type customRules struct {
	sources []source
	query   rego.PreparedEvalQuery
}

func loadCustom(from Config) (c customRules, err error) {
	if c.sources, err = from.readSources(false); err != nil || len(c.sources) == 0 {
		return c, err
	}
	modules, err := parseModules(c.sources)
	if err != nil {
		return c, explainRego(err)
	}
	if err := lint(c.sources, modules); err != nil {
		return c, err
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, util.MustUnmarshalJSON(inputSchema))
	c.query, err = prepare(newCompiler().WithSchemas(schemas), modules, customQuery)
	return c, explainRego(err)
}

// readSources reads each file, and the .rego files under each folder.
func (c Config) readSources(withTests bool) ([]source, error) {
	var sources []source
	for _, path := range c.Rego {
		names, err := c.regoFiles(path, withTests)
		if err != nil {
			return nil, fmt.Errorf("read the custom rules: %w", err)
		}
		for _, name := range names {
			data, err := c.readFile(name)
			if err != nil {
				return nil, fmt.Errorf("read the custom rules: %w", err)
			}
			sources = append(sources, newSource(name, data))
		}
	}
	return sources, nil
}

func (c Config) regoFiles(path string, withTests bool) ([]string, error) {
	isRules := func(name string) bool {
		return strings.EqualFold(filepath.Ext(name), ".rego") && (withTests || !isTest(name))
	}
	if c.Files != nil {
		if _, isFile := c.Files[path]; isFile {
			return []string{path}, nil
		}
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Files)), func(name string) bool {
			return !isRules(name) || !strings.HasPrefix(name, filepath.Clean(path)+string(filepath.Separator))
		})
		if len(names) == 0 {
			return nil, fmt.Errorf("%s holds no .rego file with rules", path)
		}
		return names, nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}, err
	}
	var names []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isRules(name) {
			names = append(names, filepath.Join(path, name))
		}
		return err
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no .rego file with rules", path)
	}
	return names, err
}

// eval adds the custom rules' objections to v. A request that its element escalated is checked as each of its
// operations, so that more facts cannot get it past a rule.
func (c *customRules) eval(ctx context.Context, timeout time.Duration, f facts, v *verdict) error {
	for _, operation := range v.Operations {
		result, err := evaluate(ctx, timeout, c.query, customInput(f, operation))
		if err != nil {
			return err
		}
		messages := result.(map[string]any)
		v.Denials = append(v.Denials, customObjections("deny", messages)...)
		v.Asks = append(v.Asks, customObjections("ask", messages)...)
	}
	return nil
}

func customObjections(rule string, messages map[string]any) []objection {
	const afterBuiltin = 100
	var reasons []string
	for _, message := range messages[rule].([]any) {
		reasons = append(reasons, fmt.Sprint(message))
	}
	if len(reasons) == 0 {
		return nil
	}
	remedy := "change the custom " + rule + " rule that gives this reason"
	return []objection{{afterBuiltin, "custom." + rule, strings.Join(reasons, "; "), remedy}}
}

// customInput is version 1 of the documented input. Fields may be added, but none may change.
func customInput(f facts, operation Operation) ast.Value {
	input := fields{
		"version":       ast.IntNumberTerm(1),
		"time_ns":       ast.NumberTerm(json.Number(strconv.FormatInt(time.Now().UnixNano(), 10))),
		"tool":          str(f.Tool),
		"operation":     str(operation),
		"risk":          ast.IntNumberTerm(operation.Risk()),
		"provider":      str(f.Provider),
		"composed":      ast.BooleanTerm(f.Composed),
		"private_reads": ast.InternedEmptyArray,
	}
	if f.Reads != nil {
		input["private_reads"] = f.Reads.term()
	}
	if f.App != "" {
		input["app"] = str(f.App)
	}
	if f.url != nil && f.url.Host != "" {
		input["url"] = fields{
			"scheme":   str(f.url.Scheme),
			"host":     str(f.host.name),
			"port":     ast.IntNumberTerm(portOf(f.url)),
			"path":     str(f.path),
			"query":    str(f.url.RawQuery),
			"fragment": str(f.url.Fragment),
			"network":  str(f.host.network()),
		}.term()
	}
	if f.Address.IsValid() {
		h := hostAt(f.Address)
		input["address"] = fields{"ip": str(h.name), "network": str(h.network())}.term()
	}
	if e := f.Element; e != (Element{}) || f.labels != nil {
		input["element"] = fields{
			"role": str(e.Role), "name": str(e.Name), "labels": array(f.labels), "context": str(e.Context),
			"type": str(e.Type), "autocomplete": array(strings.Fields(e.Autocomplete)), "submits": ast.BooleanTerm(e.Submits),
		}.term()
	}
	return input.term().Value
}

// lint refuses custom rules that would compile and then never fire.
func lint(sources []source, modules map[string]*ast.Module) error {
	hasRule := false
	for _, s := range sources {
		module := modules[s.name]
		if path := module.Package.Path.String(); path != "data.webpuppet.custom" && !isTest(s.name) {
			return errorAt(module.Package.Location, fmt.Errorf(
				"the package must be webpuppet.custom, not %s", strings.TrimPrefix(path, "data.")))
		}
		for _, rule := range module.Rules {
			name := rule.Head.Ref()[0].String()
			if name != "deny" && name != "ask" {
				continue
			}
			if rule.Head.RuleKind() != ast.MultiValue || len(rule.Head.Ref()) > 1 {
				return errorAt(rule.Location, fmt.Errorf(`write this rule as: %s contains "a reason" if { ... }`, name))
			}
			hasRule = true
		}
		if err := lintOperations(module); err != nil {
			return err
		}
	}
	if !hasRule {
		return errorAt(modules[sources[0].name].Package.Location, errors.New(
			`no rule is named deny or ask; write: deny contains "a reason" if { ... }`))
	}
	return nil
}

// lintOperations checks the names that input.operation is directly compared with.
func lintOperations(module *ast.Module) (err error) {
	operation := ast.MustParseTerm("input.operation")
	check := func(term *ast.Term) bool {
		name, isString := term.Value.(ast.String)
		if _, known := Operation(name).lookup(); isString && !known && err == nil {
			meant, cause := ParseOperation(string(name))
			if cause == nil {
				cause = fmt.Errorf("operation %s must be spelt %q in Rego", name, meant)
			}
			err = errorAt(term.Location, cause)
		}
		switch term.Value.(type) {
		case ast.Set, *ast.Array:
			return false
		default:
			return true // strings inside a reference or a call are not operation names
		}
	}
	ast.WalkExprs(module, func(e *ast.Expr) bool {
		if !e.IsCall() {
			return false
		}
		switch e.Operator().String() {
		case ast.Equal.Name, ast.NotEqual.Name, ast.Equality.Name, ast.Member.Name:
			if operands := e.Operands(); len(operands) == 2 && (operands[0].Equal(operation) || operands[1].Equal(operation)) {
				ast.WalkTerms(operands[0], check)
				ast.WalkTerms(operands[1], check)
			}
		}
		return false
	})
	return err
}

// explainRego puts the compiler's first error in the form of the policy file's errors.
func explainRego(err error) error {
	var all ast.Errors
	if !errors.As(err, &all) || len(all) == 0 || all[0].Location == nil {
		return err
	}
	first := all[0]
	cause := errors.New(first.Message)
	if b := ast.BuiltinMap[strings.TrimPrefix(first.Message, "undefined function ")]; b != nil && isForbidden(b) {
		cause = fmt.Errorf("%s is not available: rules cannot use the network, the clock or chance (the time is input.time_ns)", b.Name)
	}
	if ref, ok := first.Details.(*ast.RefErrInvalidDetail); ok && len(ref.OneOf) > 0 {
		var names []string
		for _, name := range ref.OneOf {
			names = append(names, strings.Trim(name.String(), `"`))
		}
		cause = unknown("field", strings.Trim(ref.Ref[ref.Pos].String(), `"`), names)
	}
	return errorAt(first.Location, cause)
}

func errorAt(at *ast.Location, cause error) error {
	return fmt.Errorf("%s:%d: %w", at.File, at.Row, cause)
}
