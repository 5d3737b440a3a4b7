package flow

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/fault"
)

func (s scope) nested(f fields) scope {
	if s.level++; s.level > maxLevels {
		s.fail(fault.TooLarge, f.node, "the flow is nested more than %d levels deep, which is the limit", maxLevels)
	}
	return s
}

func (s scope) repeat(f fields) (string, action) {
	if !f.has("times", "while") {
		s.errorf(f.node, "repeat needs times or while")
	}
	times, check := s.integer(f, "times", math.MaxInt, 0, math.MaxInt), s.condition(f.at("while"), "while")
	if s = s.nested(f); !f.has("while") {
		s.times = min(s.times*min(max(times, 1), maxSteps+1), maxSteps+1)
	}
	steps := s.list(s.required(f, "repeat", "commands"))
	return "", func(ctx context.Context, r *runner) error {
		for range times {
			again, err := check(ctx, r)
			if again {
				err = r.runAll(ctx, steps)
			}
			if !again || err != nil {
				return err
			}
		}
		return nil
	}
}

func (s scope) runFlow(f fields) (string, action) {
	if f.has("file") == f.has("commands") {
		s.errorf(f.node, "runFlow needs either file or commands")
		return "", nil
	}
	given, check, file := map[string]template{}, s.condition(f.at("when"), "when"), s.constant(f, "file")
	s.variables(f.at("env"), func(name string, value *yaml.Node) { given[name] = s.template(value, "the variable "+name).asValue() })
	var steps []*step
	if s = s.nested(f); f.has("file") {
		steps = s.include(f.at("file"), file, given)
	} else {
		s.env = maps.Clone(s.env)
		maps.Copy(s.env, given)
		steps = s.list(f.at("commands"))
	}
	return file, func(ctx context.Context, r *runner) error {
		if wanted, err := check(ctx, r); !wanted {
			return err
		}
		return r.runAll(ctx, steps)
	}
}

func (s scope) include(at *yaml.Node, file string, given map[string]template) []*step {
	if s.failure != nil {
		return nil
	}
	path := filepath.FromSlash(strings.ReplaceAll(file, `\`, "/"))
	if parent := s.files[len(s.files)-1]; parent != "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(parent), path)
	}
	real, known := s.realPaths[path]
	var text []byte
	if !known {
		var err error
		if real, text, err = s.Read(path); err != nil {
			failure := fault.From(err)
			s.fail(failure.Code, at, "%s", failure.Text)
			s.failure.Hint, s.failure.Rule = failure.Hint, failure.Rule
			return nil
		}
		s.realPaths[path] = real
	}
	if first := slices.Index(s.files, real); first >= 0 {
		var cycle []string
		for _, path := range append(slices.Clone(s.files[first:]), real) {
			cycle = append(cycle, filepath.Base(path))
		}
		s.errorf(at, "the flows include each other in a cycle: %s", strings.Join(cycle, " → "))
		return nil
	}
	s = s.inFile(real)
	header, commands := s.parse(text)
	return s.withHeader(header, given).list(commands)
}
