package script

import (
	"io"
	"strings"
	"testing"
)

func TestEveryFormOfScriptGivesItsValue(t *testing.T) {
	e, err := newEngine(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for code, want := range map[string]string{
		"{a: 1}": `{"a":1}`,
		"async function (b) { return 1 }; /* a */\n// b\n// c\n": "1",
		"const helper = () => 2;\nasync (b) => helper()":         "2",
		"const n = 3 // (n)\nawait n;":                           "3",
		"const é = 'é';\n(async () => 4)();":                     "4",
		"const n = 5; /* a */ ((n + 1) * 2)":                     "12",
		"const n = 5; n ? `${n}` : 0":                            `"5"`,
		"let n = 5; n++":                                         "5",
		"const o = {n: 6}; o?.n":                                 "6",
		"'a;//b'":                                                `"a;//b"`,
		"export default async function main() { return f() }\nfunction f() { return 7 }": "7",
		"function f() {}\nfunction g() {}":                                               "calls none",
		"globalThis.later = () => { throw 1 }":                                           "null",
		"1; globalThis.later = function () { throw 1 }":                                  "null",
		"1; globalThis.large = 2":                                                        "null",
		"1; (/* a */ 2)":                                                                 "null",
		"return 8; 9":                                                                    "8",
		"// nothing":                                                                     "null",
	} {
		result := e.execute(code)
		if string(result.Value) != want && (result.Thrown == nil || len(want) < 10 || !strings.Contains(result.Thrown.Message, want)) {
			t.Errorf("%s: want %s, got %s, %+v", code, want, result.Value, result.Thrown)
		}
	}
}
