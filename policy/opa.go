package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
)

type source struct{ name, text string }

func newSource(name string, data []byte) source {
	return source{name, strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")}
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.rego") }

// capabilities denies rules access to the network, the clock and the environment.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.Builtins = slices.DeleteFunc(slices.Clone(c.Builtins), isForbidden)
	c.AllowNet = []string{}
	return c
})

func isForbidden(b *ast.Builtin) bool {
	// A JSON schema can refer to a URL or a file, and certificate checks read the clock.
	return b.Nondeterministic || b == ast.JSONMatchSchema || b == ast.JSONSchemaVerify ||
		strings.HasPrefix(b.Name, "crypto.x509.parse_and_verify")
}

func newCompiler() *ast.Compiler { return ast.NewCompiler().WithCapabilities(capabilities()) }

func parseModules(sources []source) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	for _, s := range sources {
		module, err := ast.ParseModuleWithOpts(s.name, s.text, ast.ParserOptions{Capabilities: capabilities()})
		if err != nil {
			return nil, err
		}
		modules[s.name] = module
	}
	return modules, nil
}

func prepare(compiler *ast.Compiler, modules map[string]*ast.Module, query string) (rego.PreparedEvalQuery, error) {
	if compiler.Compile(modules); compiler.Failed() {
		return rego.PreparedEvalQuery{}, compiler.Errors
	}
	// Without strict errors, a built-in that fails would silently skip its deny rule.
	return rego.New(rego.Compiler(compiler), rego.Query(query), rego.StrictBuiltinErrors(true)).
		PrepareForEval(context.Background())
}

func evaluate(ctx context.Context, timeout time.Duration, query rego.PreparedEvalQuery, input ast.Value) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	results, err := query.Eval(limited, rego.EvalParsedInput(input), rego.EvalMetrics(metrics.NoOp()))
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("the rules ran for more than %s", timeout)
	case err != nil:
		return nil, err
	case len(results) != 1:
		return nil, errors.New("the rules gave no result")
	}
	return results[0].Expressions[0].Value, nil
}

// fields builds a Rego object without the round trip through JSON, which would cost more than the rules.
type fields map[string]*ast.Term

func (f fields) term() *ast.Term {
	items := make([][2]*ast.Term, 0, len(f))
	for key, value := range f {
		items = append(items, ast.Item(ast.InternedTerm(key), value))
	}
	return ast.ObjectTerm(items...)
}

func str[T ~string](s T) *ast.Term { return ast.StringTerm(string(s)) }

func array[T ~string](list []T) *ast.Term { return ast.ArrayTerm(terms(list)...) }

func set[T ~string](list []T) *ast.Term { return ast.SetTerm(terms(list)...) }

func terms[T ~string](list []T) []*ast.Term {
	all := make([]*ast.Term, len(list))
	for i, s := range list {
		all[i] = str(s)
	}
	return all
}
