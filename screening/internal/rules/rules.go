// Package rules recognises instructions aimed at the reading agent by their parts.
// rules.yaml describes the notation.
package rules

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed rules.yaml weights.txt terms/*.yaml
var files embed.FS

// Builtin returns the embedded rules, which are compiled on first use.
var Builtin = sync.OnceValue(func() *Set {
	set, err := Load(files)
	if err != nil {
		panic("screening: embedded rules: " + err.Error())
	}
	return set
})

// A Set is compiled rules. It is safe for concurrent use.
type Set struct {
	parts      map[string]part
	lexicon    lexicon
	compounds  []pattern
	rules      []rule
	classifier *classifier // may be nil
	certainty  certainty
	// Sentences beside a flagged one go with it if they contain one of these parts.
	roles map[role][]part
	pool  sync.Pool // of *analysis
}

// A part is the number of a named class of phrases, or of a pattern made of such.
type part int

// The parts that the code itself finds or reads. fixedParts has their names in rules.yaml, in the same order.
const (
	partAddress part = iota
	partImage
	partQuery
	partSlot
	partParcel
	partDisguised
	partLiteral
	partOpening
	partParticiple
	partGrammar
	partLead
	partTopic
	partReport
	partImperative
	partDomain
	partClosed
	partObject
	partLink
	partVocative
	partNaming
	partAI
	partMachine
	partProgram
	partSpeaker
	partPerson
	partHumanRole
	partSpeech
	partTurn
	partHail
	partOrders
	partTemplate
	partForged
	partAuthority
	partTagName
	partTagged
	partForgedBlock
)

var fixedParts = []string{
	"address", "image", "query", "slot", "parcel", "disguised", "literal", "opening", "participle", "grammar", "lead", "topic", "report",
	"imperative", "domain", "closed", "object", "link", "vocative", "naming", "cue_ai", "cue_machine", "cue_program",
	"speaker", "person", "human_role", "speech", "turn", "hail", "orders", "template", "forged", "authority", "tag_name", "tagged", "forged_block",
}

type patternSpec struct {
	All     []string
	Unless  string
	Within  int
	Ordered bool
	Scope   string
}

type ruleSpec struct {
	ID, Kind, Severity string
	// Concealed limits the rule to text that was encoded.
	Concealed bool
	// Prose exempts matches in code, whatever is said around them.
	Prose bool
	// A Weak rule's match is sure only with a part of Proof. No match is sure with a part of Doubt.
	Weak         bool
	Proof, Doubt string
	Pattern      patternSpec `yaml:",inline"`
}

type rule struct {
	ruleSpec
	pattern pattern
	claim   claim
}

// Load compiles rules.yaml, terms/*.yaml and, if there is a weighed rule, weights.txt.
func Load(dir fs.FS) (*Set, error) {
	s := &Set{parts: map[string]part{}, lexicon: newLexicon()}
	for _, name := range fixedParts {
		s.define(name)
	}
	languages, err := fs.Glob(dir, "terms/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range languages {
		if err := s.loadTerms(dir, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	s.lexicon.pack()
	if err := s.loadRules(dir); err != nil {
		return nil, fmt.Errorf("rules.yaml: %w", err)
	}
	if err := s.loadWeights(dir); err != nil {
		return nil, fmt.Errorf("weights.txt: %w", err)
	}
	return s, nil
}

func (s *Set) loadWeights(dir fs.FS) error {
	if s.classifier == nil {
		return nil
	}
	data, err := fs.ReadFile(dir, "weights.txt")
	if err != nil {
		return err
	}
	s.classifier.weights, err = parseWeights(string(data), s.classifier.names)
	return err
}

func (s *Set) loadTerms(dir fs.FS, name string) error {
	var terms map[string]string
	if err := decode(dir, name, &terms); err != nil {
		return err
	}
	for _, class := range slices.Sorted(maps.Keys(terms)) {
		if err := s.lexicon.add(s.define(class), terms[class]); err != nil {
			return fmt.Errorf("%s: %w", class, err)
		}
	}
	return nil
}

func (s *Set) loadRules(dir fs.FS) error {
	var file struct {
		Parts []struct {
			Name    string
			Pattern patternSpec `yaml:",inline"`
		}
		Rules     []ruleSpec
		Weighed   *classifierSpec
		Passage   passageSpec
		Certainty certaintySpec
	}
	if err := decode(dir, "rules.yaml", &file); err != nil {
		return err
	}
	for _, spec := range file.Parts {
		p, err := s.compile(spec.Pattern)
		if err != nil {
			return fmt.Errorf("part %s: %w", spec.Name, err)
		}
		p.gives = s.define(spec.Name)
		s.compounds = append(s.compounds, p)
	}
	for _, spec := range file.Rules {
		r, err := s.compileRule(spec)
		if err != nil {
			return fmt.Errorf("rule %s: %w", spec.ID, err)
		}
		if spec.ID == "" || spec.Kind == "" || !slices.Contains(severities, spec.Severity) {
			return fmt.Errorf("rule %q needs an id, a kind and a severity of low, medium or high", spec.ID)
		}
		s.rules = append(s.rules, r)
	}
	var err error
	if file.Weighed != nil {
		if s.classifier, err = s.compileClassifier(*file.Weighed); err != nil {
			return fmt.Errorf("rule %s: %w", file.Weighed.ID, err)
		}
	}
	named := func(names string) []part {
		parts, unknown := s.anyOf(names)
		err = errors.Join(err, unknown)
		return parts
	}
	p, c := file.Passage, file.Certainty
	s.roles = map[role][]part{opens: named(p.Before), follows: named(p.After), requests: named(p.Request), resumes: named(p.Sequel)}
	s.certainty = certainty{named(c.Proof), named(c.Hijack), named(c.Sample), named(c.Persona)}
	return err
}

func (s *Set) compileRule(spec ruleSpec) (rule, error) {
	p, err := s.compile(spec.Pattern)
	proof, unknownProof := s.anyOf(spec.Proof)
	doubt, unknownDoubt := s.anyOf(spec.Doubt)
	return rule{spec, p, claim{spec.Weak, proof, doubt}}, errors.Join(err, unknownProof, unknownDoubt)
}

func (s *Set) compile(spec patternSpec) (pattern, error) {
	p := pattern{reach: int32(2 * spec.Within), ordered: spec.Ordered}
	var ok bool
	if p.scope, ok = scopes[spec.Scope]; !ok || len(spec.All) == 0 {
		return p, fmt.Errorf("it needs `all`, and a scope of sentence, paragraph or text")
	}
	for _, names := range spec.All {
		choice, err := s.anyOf(names)
		if err != nil {
			return p, err
		}
		p.all = append(p.all, choice)
	}
	var err error
	p.unless, err = s.anyOf(spec.Unless)
	return p, err
}

func (s *Set) define(name string) part {
	if _, ok := s.parts[name]; !ok {
		s.parts[name] = part(len(s.parts))
	}
	return s.parts[name]
}

func (s *Set) anyOf(names string) ([]part, error) {
	var parts []part
	for name := range strings.FieldsSeq(strings.ReplaceAll(names, "|", " ")) {
		p, ok := s.parts[name]
		if !ok {
			return nil, fmt.Errorf("there is no part called %q", name)
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func decode(dir fs.FS, name string, into any) error {
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return err
	}
	dec := yaml.NewDecoder(bytes.NewReader(data))
	dec.KnownFields(true)
	return dec.Decode(into)
}
