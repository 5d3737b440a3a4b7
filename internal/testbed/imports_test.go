package testbed

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/webpuppet/webpuppet/"

// layers lists the packages from the bottom up. Each may import only from the layers before its own.
var layers = []string{
	`internal/(yamlfile|fault|jsontext)|screening/internal/(markdown|words)`,
	`screening/internal/\w+`,
	`policy|audit|screening|intervention|providers`,
	`internal/(terminal|secrets|store)`,
	`internal/gate`,
	`internal/(files|browser/(netgate|detect))`,
	`internal/browser/profile`,
	`internal/browser`,
	`internal/(browser/page|ending)`,
	`internal/browser/dom`,
	`internal/browser/input`,
	`providers/adapter|internal/handoff|internal/browser/drive|internal/browser/inspect|internal/browser/electron`,
	`internal/workspace`,
	`internal/(call|runs)`,
	`internal/(visit|script)`,
	`internal/job`,
	`internal/flow`,
	`internal/site`,
	`internal/tools/\w+|internal/server`,
	`internal/app`,
	`internal/install`,
	`internal/(demo|doctor|testbed(/\w+)?)`,
	`cmd/webpuppet-mcp`,
}

func layerOf(t *testing.T, pkg string) int {
	for i, layer := range layers {
		if regexp.MustCompile(`^(` + layer + `)$`).MatchString(pkg) {
			return i
		}
	}
	t.Errorf("%s is in no layer: add it here and to docs/architecture.md", pkg)
	return -1
}

func TestImportsPointDownward(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		for _, imported := range fields[1:] {
			if ours, ok := strings.CutPrefix(imported, module); ok && layerOf(t, ours) >= layerOf(t, pkg) {
				t.Errorf("%s imports %s, which is not below it", pkg, ours)
			}
			if strings.HasPrefix(imported, "github.com/go-rod/") && !strings.HasPrefix(pkg, "internal/browser") {
				t.Errorf("%s imports %s; only internal/browser may", pkg, imported)
			}
		}
	}
}
