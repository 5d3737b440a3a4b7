package yamlfile

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type colour string

func (c *colour) UnmarshalText(text []byte) error {
	if !strings.EqualFold(string(text), "red") {
		return errors.New("only red will do")
	}
	*c = "red"
	return nil
}

type limits struct {
	MaxRisk int           `yaml:"max_risk"`
	Wait    time.Duration `yaml:"wait"`
}

type settings struct {
	Name    string
	Domains []string          `yaml:"allow_domains"`
	Visible bool              `yaml:"visible"`
	Limits  limits            `yaml:"limits"`
	Colours []colour          `yaml:"colours"`
	Env     map[string]string `yaml:"env"`
}

func defaults() settings {
	return settings{Name: "kept", Domains: []string{"old"}, Limits: limits{Wait: time.Second}}
}

func TestSpellingsOfOneFile(t *testing.T) {
	const clean = "allow_domains: [a.test]\nlimits:\n  max_risk: 3\ncolours: [red]\nenv: {Key_A: b}\n"
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	want := settings{
		Name: "kept", Domains: []string{"a.test"}, Limits: limits{3, time.Second},
		Colours: []colour{"red"}, Env: map[string]string{"Key_A": "b"},
	}
	for name, text := range map[string]string{
		"clean":     clean,
		"BOM":       "\uFEFF" + clean,
		"CRLF":      strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16LE":  utf16(unicode.LittleEndian),
		"UTF-16BE":  utf16(unicode.BigEndian),
		"quoted":    strings.Replace(clean, "3", `"3"`, 1),
		"no-break":  strings.Replace(strings.ReplaceAll(clean, " ", "\u00a0"), "A:\u00a0", "A: ", 1),
		"markers":   "---\n" + clean + "---\n",
		"no value":  clean + "name:\n",
		"forgiving": "Allow-Domains: a.test\nLIMITS: {maxRisk: 3}\ncolours: RED\nenv: {Key_A: b}\n",
	} {
		got := defaults()
		if err := Decode("f.yaml", []byte(text), &got); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEmptyFileChangesNothing(t *testing.T) {
	for _, text := range []string{"", "\uFEFF", "# later\n", "---\n"} {
		got := defaults()
		if err := Decode("f.yaml", []byte(text), &got); err != nil || !cmp.Equal(got, defaults()) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestListWithNoValueIsEmpty(t *testing.T) {
	got := defaults()
	if err := Decode("f.yaml", []byte("allow_domains:\n# - a.test\n"), &got); err != nil || len(got.Domains) != 0 {
		t.Errorf("got %q, %v", got.Domains, err)
	}
}

func TestNoBreakSpaceInAValueStays(t *testing.T) {
	var got settings
	if err := Decode("f.yaml", []byte("name:\u00a0a:\u00a0b\nallow_domains:\n-\u00a0c\n"), &got); err != nil || got.Name != "a:\u00a0b" || !cmp.Equal(got.Domains, []string{"c"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"name: a\nalow_domains: []", `f.yaml:2: unknown key "alow_domains"; did you mean "allow_domains"?`},
		{"limits:\n  zebra: 1", `f.yaml:2: unknown key "zebra"; the keys here are max_risk, wait`},
		{"```yaml\nname: a\n```\n", `f.yaml:1: the file starts with a Markdown fence`},
		{"name: a\nNAME: b", `f.yaml:2: duplicate key "name"; it is already set on line 1`},
		{"env:\n  a: 1\n  a: 2", `f.yaml:3: duplicate key "a"`},
		{"name: a\n---\nname: b", `f.yaml:2: a second document`},
		{"limits:\n  max_risk: high", `f.yaml:2: "max_risk" must be a whole number, not "high"`},
		{"limits:\n  max_risk: 2.5", `f.yaml:2: "max_risk" must be a whole number`},
		{"limits:\n  wait: 5", `f.yaml:2: "wait" must be a duration`},
		{"limits:\n  wait: '5'", `f.yaml:2: "wait" must be a duration`},
		{"limits:\n  max_risk: '2.5'", `f.yaml:2: "max_risk" must be a whole number`},
		{"limits: {max_risk:\u00a03}", `holds a no-break space`},
		{"visible: maybe", `f.yaml:1: "visible" must be true or false`},
		{"allow_domains: {a: b}", `f.yaml:1: "allow_domains" must be a list`},
		{"allow_domains:\n- [a=b]", `f.yaml:2: each item of "allow_domains" must be text`},
		{"colours:\n- red\n- blue", `f.yaml:3: only red will do`},
		{"just words", `f.yaml:1: the file must hold "key: value" lines`},
		{"limits:\n\tmax_risk: 1", `f.yaml:2: a line is indented with a tab`},
		{"name: a: b", `f.yaml:1: a ":" is out of place`},
		{"visible: true\nname: 'a", `a quote is never closed`},
		{"allow_domains: [*.a.test]", `needs quotes`},
		{"name: caf\xe9 x", `save it as UTF-8`},
	} {
		err := Decode("f.yaml", []byte(c.text), new(settings))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestNearest(t *testing.T) {
	among := []string{"secure", "readonly", "permissive", "id"}
	for word, want := range map[string]string{
		"secrue": "secure", "READ-ONLY": "readonly", "perm": "permissive", "strict": "", "": "", "x": "",
	} {
		if got := Nearest(word, among); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("name: &a x\nallow_domains: [*a]\nlimits: {wait: 1s}\nenv: {a: b}"))
	f.Add([]byte("limits: &a {wait: *a}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := Decode("f.yaml", data, new(settings)); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
