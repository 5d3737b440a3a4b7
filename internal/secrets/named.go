package secrets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// A shorter value would be found in ordinary words, and hiding those would give it away.
const minNamed, maxNamed = 6, 1024

const vaultVersion = 1

var reference = lazy.Regexp(`^<secret:([A-Za-z][\w-]{0,63})>$`)

// Reference is the text that stands for a named secret.
func Reference(name string) string { return "<secret:" + name + ">" }

// Referenced returns the name of the secret that a whole text stands for, or "".
func Referenced(text string) string {
	if match := reference().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Bound is a secret that the owner has bound to an origin.
type Bound struct {
	Name   string `json:"name"`
	Origin string `json:"origin"`
	Value  string `json:"value"`

	pattern *regexp.Regexp
}

// Named is the owner's secrets, the longest first, as one may contain another.
type Named []Bound

// Find returns the secret of that name.
func (n Named) Find(name string) (Bound, bool) {
	if i := slices.IndexFunc(n, func(b Bound) bool { return b.Name == name }); i >= 0 {
		return n[i], true
	}
	return Bound{}, false
}

// For names the secrets of an origin.
func (n Named) For(origin string) (names []string) {
	for _, b := range n {
		if b.Origin == origin {
			names = append(names, b.Name)
		}
	}
	return names
}

// Hide replaces each value with its reference.
func (n Named) Hide(text string) string {
	for _, b := range n {
		text = b.pattern.ReplaceAllLiteralString(text, Reference(b.Name))
	}
	return text
}

// patternOf matches a value also as an address, JSON, Markdown or HTML would escape it.
func patternOf(value string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range value {
		if !isSeparator(r) {
			pattern.WriteRune(r)
			continue
		}
		fmt.Fprintf(&pattern, `(?:\\*%s|(?:%%(?:25)?[[:xdigit:]]{2}){%d}|(?:\\+u[[:xdigit:]]{4}){1,2}|&#?\w+;|\+)`, regexp.QuoteMeta(string(r)), utf8.RuneLen(r))
	}
	return regexp.MustCompile(pattern.String())
}

// Vault is the file that has the named secrets. Several processes may share it.
type Vault struct {
	Path string

	cache atomicfile.Cache[Named]
}

type vaultFile struct {
	Version int   `json:"version"`
	Secrets Named `json:"secrets"`
}

// Load returns the secrets. A nil Vault has none.
func (v *Vault) Load() (Named, error) {
	if v == nil {
		return nil, nil
	}
	return v.cache.Get(v.Path, func() (Named, error) {
		var f vaultFile
		data, err := os.ReadFile(v.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		// The decoder's own message could quote a value.
		if json.Unmarshal(data, &f) != nil || f.Version != vaultVersion || slices.ContainsFunc(f.Secrets, func(b Bound) bool { return b.check() != nil }) {
			return nil, fmt.Errorf("%s is damaged, or from a newer release", v.Path)
		}
		for i := range f.Secrets {
			f.Secrets[i].pattern = patternOf(f.Secrets[i].Value)
		}
		slices.SortFunc(f.Secrets, func(a, b Bound) int { return cmp.Or(len(b.Value)-len(a.Value), strings.Compare(a.Name, b.Name)) })
		return f.Secrets, nil
	})
}

func (b Bound) check() error {
	switch length := utf8.RuneCountInString(b.Value); {
	case Referenced(Reference(b.Name)) == "":
		return fmt.Errorf("%q is no name for a secret: use a letter, then up to 63 letters, digits, dashes and underscores", b.Name)
	case length < minNamed || length > maxNamed:
		return fmt.Errorf("a secret has %d to %d characters, and this has %d; a shorter one could not be hidden in results", minNamed, maxNamed, length)
	case !utf8.ValidString(b.Value) || strings.ContainsFunc(b.Value, unicode.IsControl):
		return errors.New("a secret is one line of text")
	}
	return nil
}

// Set stores a secret, in place of any of that name.
func (v *Vault) Set(b Bound) error {
	if err := b.check(); err != nil {
		return err
	}
	return v.update(b.Name, func(others Named, _ bool) (Named, error) { return append(others, b), nil })
}

// Remove deletes a secret.
func (v *Vault) Remove(name string) error {
	return v.update(name, func(others Named, found bool) (Named, error) {
		if !found {
			return nil, fmt.Errorf("there is no secret named %q", name)
		}
		return others, nil
	})
}

func (v *Vault) update(name string, change func(others Named, found bool) (Named, error)) error {
	return atomicfile.Update(v.Path, func() ([]byte, error) {
		all, err := v.Load()
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(slices.Clone(all), func(b Bound) bool { return b.Name == name })
		all, err = change(others, len(others) < len(all))
		return jsontext.Encode(vaultFile{vaultVersion, all}), err
	})
}
