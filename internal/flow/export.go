package flow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/session"
)

// Draft is a flow that is being written.
type Draft struct {
	Name string
	// Parameters are written as variables wherever a text contains their values.
	Parameters map[string]string
	// PinElements also pins each element's name, row and checked state, so that a replay does not use a control whose meaning has changed.
	PinElements bool
	// Secrets names the variables that replace secrets. The flow gives them no value.
	Secrets []string
	// Omitted counts the actions that could not be written.
	Omitted int

	url      string
	commands []any
	tapped   string // the selector of the last command, if that was a tap
}

// pairs is an ordered mapping, as alternating keys and values.
type pairs []any

func (p pairs) MarshalYAML() (any, error) {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, item := range p {
		child := &yaml.Node{}
		if n.Content = append(n.Content, child); child.Encode(item) != nil {
			return nil, fmt.Errorf("%T cannot be written as YAML", item)
		}
	}
	return n, nil
}

// Len counts the commands, and the url.
func (d *Draft) Len() int { return len(d.commands) + min(len(d.url), 1) }

// YAML returns the flow's text.
func (d *Draft) YAML() ([]byte, error) {
	header, commands := pairs{"version", formatVersion}, d.commands
	if d.Name != "" {
		header = append(header, "name", d.text(d.Name))
	}
	if d.url != "" {
		header = append(header, "url", d.url)
	}
	if len(d.Parameters) > 0 {
		env := map[string]string{}
		for name, value := range d.Parameters {
			env[name] = escaped(value)
		}
		header = append(header, "env", env)
	}
	if len(commands) == 0 {
		commands = []any{"launchApp"}
	}
	var out bytes.Buffer
	if len(d.Secrets) > 0 {
		fmt.Fprintf(&out, "# Secrets were left out. Give them in env: %s\n", strings.Join(d.Secrets, ", "))
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(header), encoder.Encode(commands), encoder.Close())
	return out.Bytes(), err
}

func (d *Draft) add(name string, value any) {
	d.commands, d.tapped = append(d.commands, pairs{name, value}), ""
}

// Start sets the address at which the flow begins.
func (d *Draft) Start(address string) { d.url = d.address(address) }

// Add writes an action as the commands that repeat it.
func (d *Draft) Add(a session.Action) {
	query, found := a.Args["target"].(dom.Query)
	only := func(names ...string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(a.Args)), func(name string) bool { return a.Args[name] != false && !slices.Contains(names, name) })
	}
	switch address, _ := a.Args["url"].(string); {
	case a.Tool == "navigate" && address != "" && d.Len() == 0:
		d.Start(address)
	case a.Tool == "navigate" && address != "":
		d.add("openLink", d.address(address))
	case a.Tool == "navigate" && a.Args["action"] == "back":
		d.commands, d.tapped = append(d.commands, "back"), ""
	case a.Tool == "click" && found && only("target"):
		d.tapped = ""
		d.tap(query)
	case a.Tool == "click" && found && only("target", "double"):
		d.add("doubleTapOn", d.querySelector(query))
	case a.Tool == "type" && query.Typed && only("target", "text", "append", "submit", "slowly"):
		if d.tap(query); (query.Length > 0 || d.PinElements) && a.Args["append"] != true {
			d.add("eraseText", max(query.Length, 1000)) // the field may contain more text on replay
		}
		if a.Args["text"] != "" {
			d.add("inputText", d.value("text", a.Args["text"]))
		}
		if a.Args["submit"] == true {
			d.add("pressKey", "Enter")
		}
	case a.Tool == "erase" && found:
		d.tap(query)
		d.commands = append(d.commands, pairs{"eraseText", a.Args["characters"]})
	case a.Tool == "press" && only("key") && strings.TrimSpace(fmt.Sprint(a.Args["key"])) != "":
		d.add("pressKey", d.value("key", a.Args["key"]))
	case a.Tool == "evaluate" && only("expression"):
		d.add("evalJs", d.value("expression", a.Args["expression"]))
	case hasRef(a.Args):
		d.Omitted++
	default:
		d.add("call", pairs{"tool", a.Tool, "args", d.value("args", a.Args)})
	}
}

func hasRef(args map[string]any) bool {
	return slices.ContainsFunc([]string{"target", "from", "to"}, func(name string) bool {
		target, _ := args[name].(string)
		return dom.RefNumber(target) > 0
	})
}

func (d *Draft) tap(query dom.Query) {
	if key, _ := json.Marshal(query.Selector); string(key) != d.tapped {
		d.add("tapOn", d.querySelector(query))
		d.tapped = string(key)
	}
}

func (d *Draft) querySelector(s dom.Query) pairs {
	if !d.PinElements {
		return d.selector(s.Selector)
	}
	if s.InRow != nil {
		s.Selector = *s.InRow
	} else if s.ByPlace {
		d.Omitted++
	}
	if s.Selector.Text == nil && s.Selector.Label == nil && s.Name != "" {
		s.Selector.Text = &dom.TextPattern{Plain: s.Name}
	}
	if s.Checked != nil {
		return append(d.selector(s.Selector), "checked", *s.Checked)
	}
	return d.selector(s.Selector)
}

func (d *Draft) selector(s dom.Selector) (out pairs) {
	if s.Role != "" {
		out = append(out, "role", s.Role)
	}
	for i, words := range []*dom.TextPattern{s.ID, s.Label, s.Text} {
		if words != nil {
			out = append(out, []string{"id", "label", "text"}[i], d.text(words.Plain))
		}
	}
	if s.CSS != "" {
		out = append(out, "css", d.withoutSecrets(escaped(s.CSS)))
	}
	if s.Index != nil {
		out = append(out, "index", *s.Index)
	}
	if s.ChildOf != nil {
		out = append(out, "childOf", d.selector(*s.ChildOf))
	}
	if s.ContainsChild != nil {
		out = append(out, "containsChild", d.selector(*s.ContainsChild))
	}
	return out
}

func (d *Draft) value(name string, value any) any {
	switch v := value.(type) {
	case session.Redacted:
		return d.secret("PASSWORD")
	case dom.Query:
		return d.querySelector(v)
	case string:
		if name == "expression" {
			return d.withoutSecrets(placeholder().ReplaceAllStringFunc(v, escapedInScript))
		}
		return d.text(v)
	case []any:
		items := []any{}
		for _, item := range v {
			items = append(items, d.value(name, item))
		}
		return items
	case map[string]any:
		out := pairs{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = append(out, key, d.value(key, v[key]))
		}
		return out
	}
	return value
}

func escaped(text string) string { return placeholder().ReplaceAllString(text, `${1}\$${${2}}`) }

func escapedInScript(found string) string {
	if reference().MatchString(placeholder().FindStringSubmatch(found)[2]) {
		return escaped(found)
	}
	return found
}

func (d *Draft) text(text string) string { return d.withParameters(d.withoutSecrets(escaped(text))) }

func (d *Draft) address(address string) string {
	return regexp.MustCompile(`\[masked\]`).ReplaceAllStringFunc(d.withoutSecrets(escaped(capture.Mask(address))), func(string) string { return d.secret("SECRET") })
}

func (d *Draft) withoutSecrets(text string) string {
	pieces := strings.Split(secrets.Redact(text), secrets.Placeholder)
	for i := range pieces[1:] {
		pieces[i] += d.secret("SECRET")
	}
	return strings.Join(pieces, "")
}

func (d *Draft) secret(kind string) string {
	name := kind
	for n := 2; slices.Contains(d.Secrets, name); n++ {
		name = fmt.Sprintf("%s_%d", kind, n)
	}
	d.Secrets = append(d.Secrets, name)
	return "${" + name + "}"
}

// withParameters replaces whole words only, and the longest values first.
func (d *Draft) withParameters(text string) string {
	if len(d.Parameters) == 0 {
		return text
	}
	names, choices := map[string]string{}, []string{`\\?\$\{[^}]*\}`}
	for _, name := range slices.SortedFunc(maps.Keys(d.Parameters), func(a, b string) int { return len(d.Parameters[b]) - len(d.Parameters[a]) }) {
		names[d.Parameters[name]], choices = name, append(choices, regexp.QuoteMeta(d.Parameters[name]))
	}
	var out strings.Builder
	done := 0
	for _, at := range regexp.MustCompile(strings.Join(choices, "|")).FindAllStringIndex(text, -1) {
		inWord := at[0] > 0 && isPlain(rune(text[at[0]-1]), "_") || at[1] < len(text) && isPlain(rune(text[at[1]]), "_")
		if name := names[text[at[0]:at[1]]]; name != "" && !inWord {
			out.WriteString(text[done:at[0]] + "${" + name + "}")
			done = at[1]
		}
	}
	return out.String() + text[done:]
}
