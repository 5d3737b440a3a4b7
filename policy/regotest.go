package policy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
)

// TestResult is the result of one Rego test.
type TestResult struct {
	Name string
	File string
	Line int
	Err  error // nil if the test passed
}

// RunTests runs the rules named test_* in the given files and folders, with the built-ins that
// a Guard allows. With no paths it runs the tests of the built-in rules. Finding no test is an error.
func RunTests(ctx context.Context, paths ...string) ([]TestResult, error) {
	sources, err := Config{Rego: paths}.readSources(true)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		sources = builtinSources(true)
	}
	modules, err := parseModules(sources)
	if err != nil {
		return nil, explainRego(err)
	}
	runner := tester.NewRunner().SetCompiler(newCompiler()).SetStore(inmem.New()).SetModules(modules).RaiseBuiltinErrors(true)
	finished, err := runner.RunTests(ctx, nil)
	if err != nil {
		return nil, explainRego(err)
	}
	var results []TestResult
	for r := range finished {
		if r.Skip {
			continue
		}
		result := TestResult{Name: r.Name, File: r.Location.File, Line: r.Location.Row, Err: r.Error}
		if r.Fail && r.Error == nil {
			result.Err = errors.New("the test's conditions do not hold")
		}
		results = append(results, result)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, errors.New("found no rule named test_*; give the folder that holds the rules and their _test.rego files")
	}
	slices.SortFunc(results, func(a, b TestResult) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return results, nil
}
