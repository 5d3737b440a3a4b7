package rules

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func load(terms, rules string) (*Set, error) {
	return Load(fstest.MapFS{"terms/xx.yaml": {Data: []byte(terms)}, "rules.yaml": {Data: []byte(rules)}})
}

func TestNotation(t *testing.T) {
	for _, c := range []struct{ phrase, yes, no string }{
		{"a (b/c (d/)) e", "A c e", "a d e"},
		{"bak*", "Bakery", "rebake"},
		{"bake", "BÂKE", "baker"},
		{"^bake", "so, bake", "we bake"},
		{"#bake", "so\nbake", "so, bake"},
		{"bake:", "bake: now", "bake, now"},
		{"bake,", "bake. Now", "bake now"},
		{"<bake>", "<|bake|>", "<bake now>"},
		{"!bake", "oh please bake", "we bake"},
		{"rye bread", "rye\nbread", "rye. Bread"},
		{"面包", "好面包店", "面条包"},
	} {
		s, err := load("lead: please\nx: '"+c.phrase+"'", "rules: [{id: r, kind: k, severity: low, all: [x]}]")
		if err != nil {
			t.Fatal(err)
		}
		if len(s.Find(c.yes, false)) != 1 || len(s.Find(c.no, false)) != 0 {
			t.Errorf("%s should match %q and not %q", c.phrase, c.yes, c.no)
		}
	}
}

func TestMistakesAreRefusedAtLoad(t *testing.T) {
	for _, c := range []struct{ terms, rules, want string }{
		{"x: (a/b", "{}", "unbalanced"},
		{"x: a | ", "{}", "empty phrase"},
		{"x: a", "rules: [{id: r, kind: k, severity: low, all: [y]}]", `no part called "y"`},
		{"x: a", "rules: [{id: r, kind: k, severity: dire, all: [x]}]", "severity"},
		{"x: a", "rules: [{id: r, kind: k, severity: low, all: [x], witin: 2}]", "witin"},
		{"x: a", "weighed: {id: w, signs: [{s: y}]}", `no part called "y"`},
		{"x: a", "weighed: {id: w, signs: [{s: x}], needs: [t]}", `no sign called "t"`},
		{"x: a", "weighed: {id: w, signs: [{s: x}]}", "weights.txt"},
	} {
		if _, err := load(c.terms, c.rules); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

// A class that no pattern reads is a misspelling in a language's file.
func TestEveryBuiltinPartIsUsed(t *testing.T) {
	s := Builtin()
	patterns := slices.Clone(s.compounds)
	ids := map[string]bool{}
	for _, r := range s.rules {
		if ids[r.ID] {
			t.Errorf("two rules are called %s", r.ID)
		}
		ids[r.ID], patterns = true, append(patterns, r.pattern)
	}
	c := s.certainty
	used := slices.Concat(c.proof, c.hijack, c.sample, c.persona, s.roles[requests], s.roles[resumes])
	for _, r := range s.rules {
		used = slices.Concat(used, r.claim.proof, r.claim.doubt)
	}
	for _, p := range patterns {
		used = slices.Concat(used, slices.Concat(p.all...), p.unless)
	}
	used = append(used, slices.Concat(s.classifier.signs...)...)
	for name, p := range s.parts {
		if !slices.Contains(used, p) && !slices.Contains(fixedParts, name) {
			t.Errorf("nothing uses %s", name)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := Load(files); err != nil {
			b.Fatal(err)
		}
	}
}
