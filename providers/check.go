package providers

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const currentVersion = 1

// checkedFile has the keys of a Manifest, with types that validate during decoding, so that an error has its line.
type checkedFile struct {
	Version           version   `yaml:"version"`
	ID                name      `yaml:"id"`
	Name              string    `yaml:"name"`
	Aliases           []name    `yaml:"aliases"`
	Kind              kindName  `yaml:"kind"`
	URL               address   `yaml:"url"`
	Conversation      pattern   `yaml:"conversation"`
	Throwaway         pattern   `yaml:"throwaway"`
	NeedsConversation bool      `yaml:"needs_conversation"`
	AnswerRequest     []urlPart `yaml:"answer_request"`
	MinInterval       interval  `yaml:"min_interval"`
	Stealth           bool      `yaml:"stealth"`

	Hosts        map[string][]host     `yaml:"hosts"`
	SignInPaths  []pathPrefix          `yaml:"signin_paths"`
	Capabilities Capabilities          `yaml:"capabilities"`
	Selectors    map[string][]selector `yaml:"selectors"`
	Settings     Settings              `yaml:"settings"`
	SandboxURL   pathPrefix            `yaml:"sandbox_url"`
}

type (
	version    string
	name       string
	kindName   string
	address    string
	pattern    string
	urlPart    string
	interval   string
	host       string
	pathPrefix string
	selector   string
)

func (*version) UnmarshalText(text []byte) error {
	switch n, err := strconv.ParseFloat(string(text), 64); {
	case err != nil || n < 1:
		return fmt.Errorf("the version must be %d, not %q", currentVersion, text)
	case n > currentVersion:
		return fmt.Errorf("version %s is newer than this program reads (%d); update webpuppet-mcp", text, currentVersion)
	}
	return nil
}

func (n *name) UnmarshalText(text []byte) error {
	*n = name(text)
	return checkID(string(text))
}

var idPattern = lazy.Regexp(`^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$`)

func checkID(id string) error {
	if !idPattern().MatchString(canonical(id)) {
		return fmt.Errorf(`%q cannot name a provider: use a to z and digits, with ".", "-" or "_" between them`, id)
	}
	return nil
}

func (*kindName) UnmarshalText(text []byte) error {
	if kind := Kind(canonical(string(text))); kind != Chat && kind != Search {
		return fmt.Errorf("the kind must be %s or %s, not %q", Chat, Search, text)
	}
	return nil
}

func (*address) UnmarshalText(text []byte) error {
	_, err := parseURL(string(text))
	return err
}

func (*pattern) UnmarshalText(text []byte) error {
	_, err := regexp.Compile(string(text))
	return err
}

func (*urlPart) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "" {
		return errors.New("an empty answer_request would match every request")
	}
	return nil
}

func (*interval) UnmarshalText(text []byte) error {
	if d, err := time.ParseDuration(string(text)); err != nil || d < 0 {
		return fmt.Errorf("min_interval must be a duration such as 3s or 0s, not %q", text)
	}
	return nil
}

func (*host) UnmarshalText(text []byte) error {
	_, err := cleanHost(string(text))
	return err
}

func (*pathPrefix) UnmarshalText(text []byte) error {
	if !strings.HasPrefix(string(text), "/") {
		return fmt.Errorf(`the path %q must start with "/"`, text)
	}
	return nil
}

var (
	cssLiteral = lazy.Regexp(`\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)
	cssGroup   = lazy.Regexp(`\([^()\[\]]*\)|\[[^()\[\]]*\]`)
	notCSS     = lazy.Regexp(`^(//|text=|xpath=|getBy)|:(has-text|text-is|text|contains)\(|:visible\b|>>|[“”‘’]`)
)

// UnmarshalText catches common mistakes; only the browser can fully validate a selector.
func (*selector) UnmarshalText(text []byte) error {
	bare := cssLiteral().ReplaceAllString(strings.TrimSpace(string(text)), "x")
	if bare == "" || notCSS().MatchString(bare) {
		return fmt.Errorf("%q is not a plain CSS selector, as document.querySelectorAll takes", text)
	}
	for cssGroup().MatchString(bare) {
		bare = cssGroup().ReplaceAllString(bare, "")
	}
	if strings.Contains(bare, "=") && !strings.ContainsAny(bare, "[]") {
		return fmt.Errorf("%q is not a plain CSS selector; YAML takes bare brackets for a list, so write '[%s]'", text, text)
	}
	if strings.ContainsAny(bare, `()[]"'`) {
		return fmt.Errorf("the selector %q has a bracket or quote that is not closed", text)
	}
	return nil
}

var idSelectorAsComment = lazy.Regexp(`^\s+(?:-|\w+:)(?: +[^'"\[#\s][^'"#]*)? +(#[A-Za-z_][\w-]*)`)

// checkComments refuses an unquoted #id in a selector, which YAML would silently drop as a comment.
func checkComments(path string, data []byte) error {
	inSelectors := false
	for i, line := range strings.Split(string(data), "\n") {
		if key, _, ok := strings.Cut(line, ":"); ok && key != "" && !strings.ContainsAny(key, " \t#") {
			inSelectors = canonical(key) == "selectors" || canonical(key) == "settings"
		}
		if m := idSelectorAsComment().FindStringSubmatch(line); inSelectors && m != nil {
			return fmt.Errorf(`%s:%d: YAML takes %q for a comment; quote the selector, or put a space after a comment's "#"`, path, i+1, m[1])
		}
	}
	return nil
}
