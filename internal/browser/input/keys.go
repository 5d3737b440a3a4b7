package input

import (
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// These are the modifier bits of the DevTools protocol.
const (
	alt = 1 << iota
	control
	meta
	shift
)

type key struct {
	name, code, text string
	keyCode, bit     int
}

// Chord is a key with its modifiers.
type Chord struct {
	key
	held []key
}

var namedKeys = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93,
}

var keyAliases = map[string]string{
	"return": "Enter", "numpadenter": "Enter", "\n": "Enter", "\r": "Enter", "\t": "Tab", "esc": "Escape", "del": "Delete", "space": " ", "spacebar": " ", "plus": "+",
	"left": "ArrowLeft", "up": "ArrowUp", "right": "ArrowRight", "down": "ArrowDown",
}

func modifierNamed(name string) (key, bool) {
	switch name = strings.ToLower(name); {
	case name == "shift":
		return key{"Shift", "ShiftLeft", "", 16, shift}, true
	case name == "alt", name == "option":
		return key{"Alt", "AltLeft", "", 18, alt}, true
	case name == "meta", name == "cmd", name == "command", name == "controlormeta" && runtime.GOOS == "darwin":
		return key{"Meta", "MetaLeft", "", 91, meta}, true
	case name == "control", name == "ctrl", name == "controlormeta":
		return key{"Control", "ControlLeft", "", 17, control}, true
	}
	return key{}, false
}

func keyNamed(name string) (key, bool) {
	if other, ok := keyAliases[strings.ToLower(name)]; ok {
		name = other
	}
	for known, code := range namedKeys {
		if strings.EqualFold(known, name) {
			return key{name: known, code: known, keyCode: code, text: map[string]string{"Enter": "\r"}[known]}, true
		}
	}
	if n, err := strconv.Atoi(strings.TrimLeft(name, "Ff")); err == nil && n >= 1 && n <= 12 && strings.EqualFold(name[:1], "f") {
		return key{name: strings.ToUpper(name), code: strings.ToUpper(name), keyCode: 111 + n}, true
	}
	r, size := utf8.DecodeRuneInString(name)
	if size == 0 || size != len(name) || unicode.IsControl(r) {
		return modifierNamed(name)
	}
	k := key{name: name, text: name}
	switch upper := unicode.ToUpper(r); {
	case 'A' <= upper && upper <= 'Z':
		k.code, k.keyCode = "Key"+string(upper), int(upper)
	case '0' <= r && r <= '9':
		k.code, k.keyCode = "Digit"+name, int(r)
	case r == ' ':
		k.code, k.keyCode = "Space", 32
	}
	return k, true
}

// ParseChord reads a key such as Enter, a or Control+Shift+k.
func ParseChord(text string) (c Chord, err error) {
	rest := text
	for {
		before, after, found := strings.Cut(rest, "+")
		held, ok := modifierNamed(strings.TrimSpace(before))
		if !found || !ok || after == "" {
			break
		}
		c.held, rest = append(c.held, held), after
	}
	if trimmed := strings.TrimSpace(rest); trimmed != "" {
		rest = trimmed
	}
	if c.modifiers()&shift != 0 && len(rest) == 1 {
		rest = strings.ToUpper(rest)
	}
	var ok bool
	if c.key, ok = keyNamed(rest); !ok {
		return c, fault.New(fault.InvalidArgument, "%.40q is no key", text).
			Try("give one character or a name such as Enter, Tab, Escape or ArrowDown, after any of Control+, Shift+, Alt+ and Meta+; webpuppet_type takes text")
	}
	return c, nil
}

func (c Chord) modifiers() (bits int) {
	for _, held := range c.held {
		bits |= held.bit
	}
	return bits
}

// edits reports whether the key can change a field's text.
func (c Chord) edits() bool {
	return utf8.RuneCountInString(c.name) <= 1 || c.name == "Backspace" || c.name == "Delete"
}

// loggedName is empty for a key that types a character, which may be one of a password.
func (c Chord) loggedName() string {
	if utf8.RuneCountInString(c.name) <= 1 && c.modifiers()&(control|meta) == 0 {
		return ""
	}
	var name strings.Builder
	for _, held := range c.held {
		name.WriteString(held.name + "+")
	}
	return name.String() + c.name
}

// Activates reports whether the key activates a focused control.
func (c Chord) Activates() bool { return c.name == "Enter" || c.name == " " }

// command names the chord's editing command, which the browser does not derive by itself on every system.
func (c Chord) command() string {
	switch held := c.modifiers(); {
	case held&(control|meta) != 0 && held&alt == 0:
		if strings.EqualFold(c.name, "z") && held&shift != 0 {
			return "redo"
		}
		return map[string]string{"a": "selectAll", "c": "copy", "insert": "copy", "x": "cut", "v": "paste", "z": "undo", "y": "redo"}[strings.ToLower(c.name)]
	case held&shift != 0:
		return map[string]string{"Insert": "paste", "Delete": "cut"}[c.name]
	}
	return ""
}
