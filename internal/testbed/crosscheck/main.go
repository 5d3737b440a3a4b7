// Command crosscheck type-checks the server for each system in its arguments, such as
// windows/amd64. Compiling the dependencies for them would take minutes, and only
// their declarations are needed.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }

	checked map[string]*types.Package
}

func (p listed) Import(path string) (*types.Package, error) {
	if vendored, ok := p.ImportMap[path]; ok {
		path = vendored
	}
	return p.checked[path], nil
}

func main() {
	for _, target := range os.Args[1:] {
		if err := check(target); err != nil {
			log.Fatalf("%s: %v", target, err)
		}
	}
}

func check(target string) error {
	system, arch, _ := strings.Cut(target, "/")
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./cmd/...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"), os.Stderr
	out, problems := list.Output()
	checked, positions := map[string]*types.Package{"unsafe": types.Unsafe}, token.NewFileSet()
	for packages := json.NewDecoder(bytes.NewReader(out)); problems == nil && packages.More(); {
		p := listed{checked: checked}
		if problems = packages.Decode(&p); checked[p.ImportPath] != nil {
			continue
		}
		note := func(err error) { problems = errors.Join(problems, err) }
		var files []*ast.File
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			note(err)
			files = append(files, file)
		}
		config := types.Config{IgnoreFuncBodies: !p.Module.Main, Sizes: types.SizesFor("gc", arch), Importer: p, Error: note}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, positions, files, nil)
	}
	return problems
}
