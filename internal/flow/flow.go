// Package flow compiles flows in Maestro's syntax, runs them as tool calls, and exports a session's actions as a flow.
package flow

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

const formatVersion = 1

const (
	maxSteps  = 10_000
	maxLevels = 16
	// maxSize bounds the total text of a flow and the files that it includes.
	maxSize = 4 << 20
)

// Flow is a compiled flow, with all the files that it includes.
type Flow struct {
	Name  string
	steps []*step
}

// Source is a flow's text and what is needed to compile it.
type Source struct {
	// Path is empty for a flow that was not read from a file.
	Path string
	Text []byte
	// Env overrides the header's env.
	Env map[string]string
	// Target is opened in place of the header's url. If Target is an address and the url only a path, the two are joined.
	Target string
	// SkipURL runs the flow on the current page, without opening the header's url.
	SkipURL bool
	// Timeout, unless nil, is how long a step with no timeout waits for its element.
	Timeout *time.Duration
	// Read returns a file's real path and its text.
	Read func(path string) (string, []byte, error)
	Find func(tool string) (call.Tool, bool)
	// CheckProvider returns an error if a prompt cannot be sent to the provider.
	CheckProvider func(name string) error
}

// compiler records the first error, and continues with zero values.
type compiler struct {
	Source
	failure               *fault.Error
	steps, size, expanded int
	outputs               map[string]bool
	documents             map[string][]*yaml.Node // by real path
	realPaths             map[string]string
	start                 template
}

// scope is the compiler's context at one place in a flow.
type scope struct {
	*compiler
	files           []string // the real paths, outermost first
	name            string
	env             map[string]template
	level           int
	times           int // how often the enclosing repeats run it
	number, command string
}

// Compile checks and compiles a flow. An error names the file and line.
func Compile(source Source) (*Flow, error) {
	c := &compiler{Source: source, outputs: map[string]bool{}, documents: map[string][]*yaml.Node{}, realPaths: map[string]string{}}
	s := scope{compiler: c, env: map[string]template{}, times: 1}.inFile(source.Path)
	given := map[string]template{}
	for name, value := range source.Env {
		given[name] = template{{text: value, isValue: true}}
	}
	header, commands := s.parse(source.Text)
	s = s.withHeader(header, given)
	f := &Flow{Name: cmp.Or(s.constant(header, "name"), strings.TrimSuffix(s.name, filepath.Ext(s.name)))}
	if IsApp(source.Target) {
		f.steps = []*step{{Place: Place{File: s.name, Line: 1, Number: "0", Command: "target"}, run: callAction("electron_launch", steps.Args{"app": source.Target})}}
	} else if at := s.startAddress(header); c.start != nil && !source.SkipURL {
		f.steps = []*step{{Place: Place{File: s.name, Line: at.Line, Number: "0", Command: "url"}, run: openAction(c.start)}}
	}
	if f.steps = append(f.steps, s.list(commands)...); c.failure != nil {
		c.failure.Text += ". No step was run"
		return nil, c.failure
	}
	return f, nil
}

// IsApp reports whether a target names an Electron app, and not an address.
func IsApp(target string) bool { return target != "" && !strings.Contains(target, "://") }

func (s scope) inFile(path string) scope {
	s.name, s.files = "flow", append(slices.Clip(s.files), path)
	if path != "" {
		s.name = filepath.Base(path)
	}
	return s
}

// parse returns a file's header, which may be empty, and its list of commands.
func (s scope) parse(text []byte) (header fields, commands *yaml.Node) {
	start, path := &yaml.Node{Line: 1, Kind: yaml.SequenceNode}, s.files[len(s.files)-1]
	documents, known := s.documents[path]
	if !known {
		if s.size += len(text); s.size > maxSize {
			s.fail(fault.TooLarge, start, "the flow has more than 4 MB of text, which is the limit")
			return header, start
		}
		var err error
		if documents, err = yamlfile.Documents(s.name, text); err != nil {
			code := map[bool]fault.Code{true: fault.TooLarge, false: fault.InvalidArgument}[errors.Is(err, yamlfile.ErrTooLarge)]
			failure := fault.New(code, "%v", err)
			if lacksSeparator(text) {
				failure.Hint = "put a line of --- between the header and the commands"
			}
			s.failure = cmp.Or(s.failure, failure)
			return header, start
		}
		s.documents[path] = documents
	}
	if len(documents) > 0 && documents[0].Kind == yaml.MappingNode {
		header = s.fields(documents[0], "the header", "version", "url", "appId", "name", "tags", "env")
		documents = documents[1:]
	}
	switch {
	case len(documents) == 0:
		s.errorf(start, `there are no commands; they follow the header and a line of ---, each after "- "`)
	case len(documents) > 1:
		s.errorf(documents[1], "a flow has one header, a line of --- and one list of commands, but more starts here")
	default:
		return header, documents[0]
	}
	return header, start
}

// lacksSeparator reports whether commands follow a header with no --- between them.
func lacksSeparator(text []byte) bool {
	before, _, found := strings.Cut(string(text), "\n- ")
	return found && !strings.Contains(before, "---") && (strings.Contains(before, "url:") || strings.Contains(before, "env:"))
}

// withHeader adds a file's variables. Those in given override the header's.
func (s scope) withHeader(header fields, given map[string]template) scope {
	if version := s.integer(header, "version", formatVersion, 1, 1<<30); version != formatVersion {
		s.errorf(header.at("version"), "version %d is not one that this release reads; it reads version %d", version, formatVersion)
	}
	s.env = maps.Clone(s.env)
	maps.Copy(s.env, given)
	s.variables(header.at("env"), func(name string, value *yaml.Node) {
		if _, set := given[name]; !set {
			s.env[name] = s.template(value, "the variable "+name).asValue()
		}
	})
	return s
}

func (s scope) startAddress(header fields) *yaml.Node {
	at := header.at("url")
	if app := header.at("appId"); at == nil && app != nil && strings.Contains(app.Value, "://") {
		at = app
	}
	if s.Target != "" {
		s.start = template{{text: s.Target}}
	}
	if at != nil && (s.Target == "" || strings.HasPrefix(at.Value, "/")) {
		s.start = s.address(at, "url")
	}
	return cmp.Or(at, &yaml.Node{Line: 1})
}

// address reads a link. One that is only a path is on the site at which the flow starts.
func (s scope) address(n *yaml.Node, what string) template {
	t := s.template(n, what)
	if !strings.HasPrefix(t.expand(nil, asIs), "/") {
		return t
	}
	base, err := url.Parse(strings.TrimSpace(s.start.expand(nil, inAddress)))
	if err != nil || base.Host == "" {
		s.errorf(n, "%s is only a path, and no full url or target says on which site", what)
		return nil
	}
	return append(template{{text: base.Scheme + "://" + base.Host}}, t...)
}
