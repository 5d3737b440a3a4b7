package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// CustomRule is a rule as the owner writes it. It needs Phrases, All or both.
type CustomRule struct {
	ID, Kind     string
	Severity     severity
	Phrases, All []string
	Within       int
	Scope        string
	Ordered      bool
}

var severities = []string{"low", "medium", "high"}

type severity string

func (s *severity) UnmarshalText(text []byte) error {
	if *s = severity(strings.ToLower(string(text))); !slices.Contains(severities, string(*s)) {
		return fmt.Errorf("severity must be low, medium or high, not %.40q", text)
	}
	return nil
}

// Extended returns the embedded rules with the owner's phrases and rules added.
func Extended(terms map[string][]string, own []CustomRule) (*Set, error) {
	s, err := Load(files)
	if err != nil {
		return nil, err
	}
	for _, class := range slices.Sorted(maps.Keys(terms)) {
		if err := s.addPhrases(class, terms[class]); err != nil {
			return nil, fmt.Errorf("terms: %s: %w", class, err)
		}
	}
	for _, r := range own {
		if err := s.addOwn(r); err != nil {
			return nil, fmt.Errorf("rule %s: %w", r.ID, err)
		}
	}
	return s, nil
}

// plain removes the notation's operators from an owner's phrase. A final * still marks a prefix.
var plain = strings.NewReplacer("|", " ", "/", " ", "(", " ", ")", " ")

func (s *Set) addPhrases(class string, phrases []string) error {
	for _, phrase := range phrases {
		if err := s.lexicon.add(s.define(class), strings.Trim(plain.Replace(phrase), " ^~#<!,:>")); err != nil {
			return fmt.Errorf("%q is too short, or has no word in it", phrase)
		}
	}
	return nil
}

func (s *Set) addOwn(r CustomRule) error {
	if slices.Contains(s.IDs(), r.ID) {
		return errors.New("another rule has that id")
	}
	spec := ruleSpec{
		ID: r.ID, Kind: cmp.Or(r.Kind, "injection"), Severity: cmp.Or(string(r.Severity), "high"),
		Pattern: patternSpec{All: r.All, Within: cmp.Or(r.Within, 10), Scope: strings.ToLower(r.Scope), Ordered: r.Ordered},
	}
	if class := fmt.Sprint("own.", len(s.rules)); len(r.Phrases) > 0 {
		if err := s.addPhrases(class, r.Phrases); err != nil {
			return err
		}
		spec.Pattern.All = append([]string{class}, r.All...)
	} else if len(r.All) == 0 {
		return errors.New("it needs phrases, or parts under all")
	}
	compiled, err := s.compileRule(spec)
	s.rules = append(s.rules, compiled)
	return err
}

// IDs lists the rules.
func (s *Set) IDs() (ids []string) {
	for _, r := range s.rules {
		ids = append(ids, r.ID)
	}
	if s.classifier != nil {
		ids = append(ids, s.classifier.ID)
	}
	return ids
}
