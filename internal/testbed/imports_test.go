package testbed

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/webpuppet/webpuppet/"

// layers are those of docs/architecture.md, from the bottom up. A package imports none from a later one.
var layers = []string{
	`internal/(fault|wait|lazy|weburl|untrusted|atomicfile|yamlfile|jsontext|ring|subprocess|labels)`,
	`policy|audit|screening.*|intervention|providers|internal/(artifact|pdftext|secrets|signins|store|terminal)`,
	`internal/(guard|human(/(localweb|control))?)`,
	`internal/browser(/(detect|profile|netgate|devtools|rawinput|launch|attach|tab))?`,
	`internal/browser/(pagescript|dom|input|traffic|capture|analyze|electron)|internal/human/liveview`,
	`internal/(session|work|ending)|providers/adapter`,
	`internal/(call|prompt)`,
	`internal/(steps|flow|script|task)`,
	`internal/tools/\w+|internal/server`,
	`internal/(app|host|install|demo|doctor|console|testbed.*)|cmd/webpuppet-mcp`,
}

type source struct {
	name, dir      string
	imports, files []string
}

// sources lists the packages, without their tests.
func sources(t *testing.T) (all []source) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{.Dir}}|{{join .Imports " "}}|{{join .GoFiles " "}} {{join .IgnoredGoFiles " "}}`, "./...")
	list.Dir = Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(line, "|")
		files := slices.DeleteFunc(strings.Fields(fields[3]), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
		all = append(all, source{strings.TrimPrefix(fields[0], module), fields[1], strings.Fields(fields[2]), files})
	}
	return all
}

func layerOf(t *testing.T, pkg string) int {
	layer := slices.IndexFunc(layers, func(layer string) bool { return regexp.MustCompile(`^(` + layer + `)$`).MatchString(pkg) })
	if layer < 0 {
		t.Fatalf("%s is in no layer: add it here and to docs/architecture.md", pkg)
	}
	return layer
}

func TestImportsPointDownward(t *testing.T) {
	for _, pkg := range sources(t) {
		for _, imported := range pkg.imports {
			if ours, ok := strings.CutPrefix(imported, module); ok && layerOf(t, ours) > layerOf(t, pkg.name) {
				t.Errorf("%s imports %s, which is above it", pkg.name, ours)
			}
			if strings.HasPrefix(imported, "github.com/go-rod/") && !strings.HasPrefix(pkg.name, "internal/browser") {
				t.Errorf("%s imports %s; only internal/browser may", pkg.name, imported)
			}
		}
	}
}

// A tab refuses an input command that has not come through rawinput, and the scripts that act are reached only through Act.
func TestOnlyInputAndTheLiveViewCanSendInput(t *testing.T) {
	users := map[string][]string{}
	use := func(what, pkg string) {
		if !slices.Contains(users[what], pkg) {
			users[what] = append(users[what], pkg)
		}
	}
	for _, pkg := range sources(t) {
		if slices.Contains(pkg.imports, module+"internal/browser/rawinput") {
			use("rawinput", pkg.name)
		}
		for _, name := range pkg.files {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					use(selector.Sel.Name, pkg.name)
					if from, ok := selector.X.(*ast.Ident); ok {
						use(from.Name+"."+selector.Sel.Name, pkg.name)
					}
				}
			}
		}
	}
	const input, liveView, refuser = "internal/browser/input", "internal/human/liveview", "internal/browser/devtools"
	for what, want := range map[string][]string{
		"rawinput": {refuser, input, liveView}, "rawinput.Through": {input}, "rawinput.Forward": {liveView}, "Act": {input},
	} {
		if !slices.Equal(users[what], want) {
			t.Errorf("%s is used by %v, and may be only by %v", what, users[what], want)
		}
	}
}
