package policy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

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
