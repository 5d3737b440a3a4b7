package dom

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Locator selects elements in steps. Each step searches within, or filters, the matches of the step before.
type Locator struct {
	source string
	steps  []step
}

type step struct {
	Kind    string   `json:"kind"`
	Role    string   `json:"role,omitempty"`
	Pattern *pattern `json:"pattern,omitempty"`
	Number  int      `json:"number"`
	Level   int      `json:"level,omitempty"`
	Checked *bool    `json:"checked,omitempty"`
}

type pattern struct {
	Text  string `json:"text"`
	Regex bool   `json:"regex,omitempty"`
	Flags string `json:"flags,omitempty"`
	Exact bool   `json:"exact,omitempty"`
}

var (
	refForm   = lazy.Regexp(`^\[?(?:@|ref=)?e(\d{1,15})\]?$`)
	callForm  = lazy.Regexp(`^(?:page\.)?(getBy\w*|locator)\s*\(`)
	regexForm = lazy.Regexp(`^/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\[])+)/([dgimsuvy]*)`)
	tokenForm = lazy.Regexp(`^(?:[A-Za-z]\w*|-?\d+|[(){},:.]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`)")

	kindOfCall = map[string]string{
		"locator": "css", "getByRole": "role", "getByText": "text", "getByLabel": "label", "getByTestId": "testid",
		"getByPlaceholder": "placeholder", "getByAltText": "alt", "getByTitle": "title", "filter": "filter", "nth": "nth", "first": "nth", "last": "nth",
	}
)

func (l Locator) String() string { return l.source }

// IsZero reports whether no target was given.
func (l Locator) IsZero() bool { return l.steps == nil }

// ParseTarget reads a ref, a CSS selector, or a chain of getBy… calls. An empty one gives the zero Locator.
func ParseTarget(target string) (Locator, error) {
	l := Locator{source: strings.TrimSpace(target)}
	if refForm().MatchString(l.source) {
		l.steps = []step{{Kind: "ref", Number: RefNumber(l.source)}}
	} else if callForm().MatchString(l.source) {
		p := &parser{rest: strings.TrimPrefix(l.source, "page.")}
		for more := true; more && p.problem == ""; more = p.take(".") {
			l.steps = append(l.steps, p.call())
		}
		if p.problem == "" && p.peek() != "" {
			p.fail("the end")
		}
		if p.problem != "" {
			return Locator{}, fault.New(fault.InvalidArgument, "the target %.200q is not a locator: %s", l.source, p.problem).
				Try(`write it like getByRole("button", {name: "Save"})`)
		}
	} else if l.source != "" {
		l.steps = []step{{Kind: "css", Pattern: &pattern{Text: l.source}}}
	}
	return l, nil
}

// patternOf parses /a regular expression/, and takes anything else as plain text.
func patternOf(text string) *pattern {
	if match := regexForm().FindStringSubmatch(text); match != nil && match[0] == text {
		return &pattern{Text: match[1], Regex: true, Flags: match[2]}
	}
	return &pattern{Text: text}
}

type parser struct{ rest, problem string }

func (p *parser) peek() string {
	p.rest = strings.TrimSpace(p.rest)
	if token := tokenForm().FindString(p.rest) + regexForm().FindString(p.rest); token != "" {
		return token
	}
	return p.rest
}

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) take(token string) bool { return p.peek() == token && p.next() == token }

func (p *parser) need(token string) {
	if !p.take(token) {
		p.fail(token)
	}
}

func (p *parser) fail(wanted string) {
	if p.problem == "" && p.peek() == "" {
		p.problem = "it ends before " + wanted
	} else if p.problem == "" {
		p.problem = "want " + wanted + " at " + strconv.Quote(p.rest[:min(len(p.rest), 30)])
	}
}

func (p *parser) call() step {
	name := p.peek()
	s := step{Kind: kindOfCall[name]}
	if s.Kind == "" {
		p.fail("getByRole, getByText, getByLabel, getByTestId, getByPlaceholder, getByAltText, getByTitle, locator, filter, nth, first or last")
	}
	p.next()
	p.need("(")
	switch {
	case name == "last":
		s.Number = -1
	case name == "nth":
		s.Number = p.number()
	case s.Kind == "role":
		s.Role = strings.ToLower(p.text().Text)
	case name != "first" && name != "filter":
		s.Pattern = p.text()
		s.Pattern.Exact = s.Kind == "testid"
	}
	if (p.take(",") || name == "filter") && p.peek() != ")" {
		p.options(&s)
	}
	p.need(")")
	return s
}

func (p *parser) options(s *step) {
	exact := false
	for p.need("{"); p.problem == "" && !p.take("}"); p.take(",") {
		key := strings.Trim(p.peek(), `"'`)
		known := key == "exact" || s.Kind == "role" && (key == "name" || key == "level" || key == "checked") || s.Kind == "filter" && key == "hasText"
		if !known {
			p.fail("name, exact, level or checked for a role, exact for a text, or hasText for a filter")
		}
		p.next()
		p.need(":")
		switch key {
		case "exact":
			exact = p.boolean()
		case "checked":
			s.Checked = new(p.boolean())
		case "level":
			s.Level = p.number()
		default:
			s.Pattern = p.text()
		}
	}
	if s.Pattern != nil && exact {
		s.Pattern.Exact = true
	}
}

var escapes = lazy.Regexp(`\\(u[[:xdigit:]]{4}|.)`)

func (p *parser) text() *pattern {
	token := p.peek()
	if found := patternOf(token); found.Regex {
		p.next()
		return found
	}
	if len(token) < 2 || !strings.Contains("\"'`", token[:1]) || tokenForm().FindString(token) != token {
		p.fail("a quoted text or a /regular expression/")
		return &pattern{}
	}
	return &pattern{Text: escapes().ReplaceAllStringFunc(p.next()[1:len(token)-1], func(escape string) string {
		if character, err := strconv.Unquote(`"` + escape + `"`); err == nil {
			return character
		}
		return escape[1:]
	})}
}

func (p *parser) number() int {
	number, err := strconv.Atoi(p.peek())
	if err != nil {
		p.fail("a number")
	}
	p.next()
	return number
}

func (p *parser) boolean() bool {
	if p.take("true") {
		return true
	}
	if !p.take("false") {
		p.fail("true or false")
	}
	return false
}

// OptionNamed locates an option of a menu by its whole label.
func OptionNamed(label string) Locator {
	return Locator{source: fmt.Sprintf("the option %q", label), steps: []step{{Kind: "option", Pattern: &pattern{Text: label, Exact: true}}}}
}
