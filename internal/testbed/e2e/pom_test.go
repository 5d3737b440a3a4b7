package e2e

import (
	"encoding/json"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

const onlyLoopback = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

func pomFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "pom", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// generatedCode returns the page object of the hostile page as an agent is given it, which is also what is saved.
func generatedCode(t *testing.T, server *testbed.Bed, language, file string, says ...string) string {
	t.Helper()
	d := drive(t, server, strings.ReplaceAll(pomFile(t, "controls.html"), "PLANTED", plantedText))
	reply := d.do("generate_pom", args{"language": language, "name": "signUp"}, append(says, "⚠️", "Found only by position")...)
	code := regexp.MustCompile("(?s)\n```" + language + "\n(.*\n)```\n</untrusted").FindStringSubmatch(reply)[1]
	wantLacks(t, strings.ToLower(code), "kumquat", "removed by screening", "concealed", "hunter2", "token=", "folded", "\u202e", "\u2028")
	wantLacksDigits(t, code, "48213")
	d.do("generate_pom", args{"language": language, "name": "signUp", "path": file}, "Saved as")
	if saved, err := os.ReadFile(filepath.Join(server.Home, "artifacts", file)); string(saved) != code {
		t.Errorf("the file differs (%v):\n%s", err, saved)
	}
	return code
}

func mustRun(t testing.TB, dir, program string, words ...string) string {
	t.Helper()
	cmd := exec.Command(program, words...)
	cmd.Dir = dir
	out := testbed.Run(t, cmd, "")
	if out.ExitCode != 0 {
		t.Fatalf("%s failed:\n%s%s", program, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// wantEachControlFound runs a program of testdata/pom, which must find each control once and send the form.
func wantEachControlFound(t *testing.T, controls int, dir, program string, words ...string) {
	t.Helper()
	browser, err := detect.Find(os.Getenv("WEBPUPPET_TEST_BROWSER"))
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Split(strings.TrimSpace(mustRun(t, dir, program, append(words, browser.Path, onlyLoopback)...)), "\n")
	want := []string{"Sent ada@example.com"}
	for i := range controls {
		want = append(want, strconv.Itoa(i+1))
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("controls found (-want +got):\n%s", diff)
	}
}

func tryPageObjects(server *testbed.Bed, try func(string, func(*testing.T))) {
	try("page object for go-rod", func(t *testing.T) {
		code := generatedCode(t, server, "go", "sign_up.go", `Element("input[name=\"mail\"]")`, `Element("#secret")`, "Button保存()")
		if formatted, err := format.Source([]byte(code)); string(formatted) != code {
			t.Errorf("gofmt would change it (%v):\n%s", err, code)
		}
		// An overlay puts the files in this module, for its rod, and leaves the checkout as it is.
		dir, inModule := t.TempDir(), filepath.Join(testbed.Root(), "internal", "testbed", "e2e", "testdata", "pom")
		overlay, _ := json.Marshal(args{"Replace": args{
			filepath.Join(inModule, "main.go"):             filepath.Join(inModule, "main.go.txt"),
			filepath.Join(inModule, "pages", "sign_up.go"): writeFile(t, filepath.Join(dir, "sign_up.go"), code),
		}})
		program := filepath.Join(dir, "main.exe")
		build := []string{"build", "-overlay", writeFile(t, filepath.Join(dir, "overlay.json"), string(overlay)), "-ldflags=-s -w", "-o", program}
		if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			build = append(build, "-race")
		}
		mustRun(t, inModule, "go", append(build, ".")...)
		wantEachControlFound(t, 26, dir, program)
	})

	try("page object for Playwright", func(t *testing.T) {
		playwright, tsc := testbed.Installed(t, "apps", "playwright-core"), testbed.Installed(t, "js", ".bin/tsc")
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "sign-up.ts"), generatedCode(t, server, "typescript", "sign-up.ts",
			"getByRole('textbox', { name: 'Email', exact: true })", "getByTestId('size')", "closed shadow root): 1"))
		writeFile(t, filepath.Join(dir, "main.mjs"), pomFile(t, "main.mjs"))
		writeFile(t, filepath.Join(dir, "package.json"), `{"type": "module"}`)
		// The test runner's package passes on these same types and browsers.
		scope := filepath.Dir(writeFile(t, filepath.Join(dir, "node_modules", "@playwright", ".keep"), ""))
		if err := os.Symlink(playwright, filepath.Join(scope, "test")); err != nil {
			t.Fatal(err)
		}
		mustRun(t, dir, tsc, "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "sign-up.ts")
		wantEachControlFound(t, 25, dir, "node", "main.mjs")
	})

	try("page object arguments and limits", func(t *testing.T) {
		d := drive(t, server, `<title>Order list</title><form><input name=q></form><iframe srcdoc="<p><button>Inner</button>"></iframe>`+tableOf(100))
		d.do("generate_pom", args{"language": "Go"}, "type OrderListPage struct", "page object: 150", "past the limit of 150: 52")
		d.do("generate_pom", args{"language": "typescript", "target": "form"}, "page object: 1.", "get qTextbox()")
		d.do("generate_pom", args{"language": "typescript", "target": `getByText("Inner")`}, "page object: 1.", ".contentFrame().getByRole('button', { name: 'Inner'")
		d.fails("invalid_argument", "generate_pom", args{"language": "rust"}, "go or typescript")
		d.fails("invalid_argument", "generate_pom", args{"language": "go", "name": "A{}"}, "letters, digits")
		d.fails("invalid_argument", "generate_pom", args{"language": "go", "path": "page.ts"}, "end in .go")
		d.fails("denied", "generate_pom", args{"language": "go", "path": filepath.Join(t.TempDir(), "page.go")}, "--allow-dir")
	})
}
