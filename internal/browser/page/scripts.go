package page

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed js/*.js
var ownScripts embed.FS

// Scripts is a set of page scripts, ready to be installed in a page's isolated world.
type Scripts struct{ source func() (string, error) }

var baseScripts = NewScripts()

// NewScripts joins this package's scripts and the js/*.js files of more. The files are ES modules,
// but here they become one scope, so their names and their top-level names must be unique.
func NewScripts(more ...fs.FS) *Scripts {
	return &Scripts{source: sync.OnceValues(func() (string, error) {
		modules, err := readModules(append([]fs.FS{ownScripts}, more...))
		if err != nil {
			return "", err
		}
		return link(modules)
	})}
}

func readModules(folders []fs.FS) (map[string]string, error) {
	modules := map[string]string{}
	for _, folder := range folders {
		paths, err := fs.Glob(folder, "js/*.js")
		if err != nil {
			return nil, err
		}
		for _, file := range paths {
			text, err := fs.ReadFile(folder, file)
			if err != nil {
				return nil, err
			}
			if _, taken := modules[path.Base(file)]; taken {
				return nil, fmt.Errorf("two page scripts are called %s", file)
			}
			modules[path.Base(file)] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return modules, nil
}

// link returns an expression whose value holds every exported function. Each module follows those it imports.
func link(modules map[string]string) (string, error) {
	var (
		imports     = regexp.MustCompile(`(?m)^import [^;]*/([\w-]+\.js)';$`)
		declaration = regexp.MustCompile(`(?m)^(export )?(?:async )?(function|const|let|class) (\w+)`)
		source      strings.Builder
		exported    []string
		clashes     error
		declaredIn  = map[string]string{}
		add         func(name string)
	)
	add = func(name string) {
		text, waiting := modules[name]
		if !waiting {
			return
		}
		delete(modules, name)
		for _, match := range imports.FindAllStringSubmatch(text, -1) {
			add(match[1])
		}
		for _, match := range declaration.FindAllStringSubmatch(text, -1) {
			if other, taken := declaredIn[match[3]]; taken {
				clashes = errors.Join(clashes, fmt.Errorf("page scripts %s and %s both declare %s", other, name, match[3]))
			}
			declaredIn[match[3]] = name
			if match[1] != "" && match[2] == "function" {
				exported = append(exported, match[3])
			}
		}
		source.WriteString(strings.ReplaceAll(imports.ReplaceAllString(text, ""), "\nexport ", "\n"))
	}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		add(name)
	}
	return "(() => {'use strict';\n" + source.String() + "return {" + strings.Join(exported, ",") + "};})()", clashes
}
