package flow

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

const (
	maxText  = 2 << 20
	maxParts = 1000
	// maxExpanded bounds what variables add to a whole flow.
	maxExpanded = 64 << 20
)

var (
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// The groups are the escaping backslash and the text between the braces.
	placeholder = lazy.Regexp(`(\\?)\$\{((?:[^{}"']|"[^"]*"|'[^']*')*)\}`)
	reference   = lazy.Regexp(`^\s*(output\.)?([A-Za-z_]\w*)\s*(?:(?:\|\||\?\?)\s*("[^"]*"|'[^']*'|-?[\d.]+)\s*)?$`)
	number      = lazy.Regexp(`^(\d+(\.\d+)?|true|false)$`)
)

// IsVariableName reports whether ${name} can refer to it.
func IsVariableName(name string) bool { return variableName().MatchString(name) }

// template is a text with variables. Env variables are resolved at compile time, and outputs at run time.
type template []part

type part struct {
	text, output string
	// isValue marks a variable's value, which must never be read as syntax.
	isValue bool
}

func (s scope) template(n *yaml.Node, what string) template { return s.templateOf(n, what, false) }

// templateOf leaves a script's own `${…}` alone.
func (s scope) templateOf(n *yaml.Node, what string, isScript bool) (t template) {
	text, done, size := s.scalar(n, what), 0, 0
	for _, at := range placeholder().FindAllStringSubmatchIndex(text, -1) {
		whole, match := text[at[0]:at[1]], reference().FindStringSubmatch(text[at[4]:at[5]])
		if isScript && (match == nil || at[2] == at[3] && match[1] == "" && s.env[match[2]] == nil && openQuote(text[:at[0]]) == '`') {
			continue
		}
		t, done = append(t, part{text: text[done:at[0]]}), at[1]
		switch {
		case at[2] != at[3]:
			t = append(t, part{text: whole[1:]})
		case match == nil:
			s.errorf(n, `%.60s is not ${NAME}, ${NAME || "default"} or ${output.NAME}; \${ is the text itself`, whole)
		default:
			t = append(t, s.valueOf(n, match[1] != "", match[2], match[3])...)
		}
		if len(t) > maxParts {
			break
		}
	}
	t = append(t, part{text: text[done:]})
	for _, p := range t {
		size += len(p.text)
	}
	if s.expanded += size + 32*len(t); size > maxText || len(t) > maxParts || s.expanded > maxExpanded {
		s.fail(fault.TooLarge, n, "%s grows too large with its variables; the limit is 2 MB for a text, and 64 MB for all", what)
		return template{{}}
	}
	return t
}

func (s scope) valueOf(n *yaml.Node, isOutput bool, name, fallback string) template {
	value, known := s.env[name]
	if fallback != "" && strings.Contains(`"'`, fallback[:1]) {
		fallback = fallback[1:len(fallback)-1] + "\x00" // distinguishes an empty default from none
	}
	defaultValue := strings.TrimSuffix(fallback, "\x00")
	switch {
	case isOutput && (s.outputs[name] || fallback != ""):
		return template{{output: name, text: defaultValue, isValue: true}}
	case isOutput:
		s.errorf(n, `no earlier step has "as: %s", so there is no output.%[1]s`, name)
	case known && (fallback == "" || !value.isFixed() || value.expand(nil, asIs) != ""):
		return value
	case fallback != "":
		return template{{text: defaultValue, isValue: true}}
	default:
		hint := "give it in env"
		if near := yamlfile.Nearest(name, slices.Sorted(maps.Keys(s.env))); near != "" {
			hint = "did you mean " + near + "?"
		}
		s.errorf(n, "the variable %s is not set; %s", name, hint)
	}
	return nil
}

func (t template) asValue() template {
	for i := range t {
		t[i].isValue = true
	}
	return t
}

func (t template) isFixed() bool {
	return !slices.ContainsFunc(t, func(p part) bool { return p.output != "" })
}

// An escaper escapes a value so that, after the text before it, it cannot be read as syntax.
type escaper func(before, value string) string

func (t template) expand(outputs map[string]string, escape escaper) string {
	var out, value strings.Builder
	for i, p := range t {
		if !p.isValue {
			out.WriteString(p.text)
			continue
		}
		if given := outputs[p.output]; given != "" {
			p.text = given
		}
		if value.WriteString(p.text); i+1 == len(t) || !t[i+1].isValue {
			out.WriteString(escape(out.String(), value.String()))
			value.Reset()
		}
	}
	return out.String()
}

func asIs(_, value string) string { return value }

func inPattern(_, value string) string { return regexp.QuoteMeta(value) }

// inAddress lets a variable be the start of an address, or a part of its path.
func inAddress(before, value string) string {
	switch {
	case before == "":
		return value
	case strings.Contains(before, "?"):
		return url.QueryEscape(value)
	}
	return strings.NewReplacer("?", "%3F", "#", "%23", "@", "%40", `\`, "%5C").Replace(value)
}

// inCSS lets a variable be a whole selector.
func inCSS(before, value string) string {
	if before == "" {
		return value
	}
	var out strings.Builder
	for _, r := range value {
		if isPlain(r, "_-") {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\%x `, r)
		}
	}
	return out.String()
}

// inScript is safe even if it misjudges the quoting, since it escapes every quote, bracket and separator.
func inScript(before, value string) string {
	quoted := openQuote(before) != 0
	if !quoted && number().MatchString(value) && (value[0] != '0' || len(value) == 1 || value[1] == '.') {
		return value
	}
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if isPlain(rune(unit), "_-. ") {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	if quoted {
		return out.String()
	}
	return `"` + out.String() + `"`
}

func isPlain(r rune, also string) bool {
	return '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || strings.ContainsRune(also, r)
}

// openQuote returns the quote that the start of a script has left open, or 0.
func openQuote(script string) (open byte) {
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == '\\':
			i++
		case c == open, c == '\n' && open != '`':
			open = 0
		case open == 0 && strings.IndexByte("\"'`", c) >= 0:
			open = c
		}
	}
	return open
}
