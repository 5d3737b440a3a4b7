package page

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

//go:embed js/*.js
var ownScripts embed.FS

// Scripts is a set of page scripts, ready to be installed in a page's isolated world.
type Scripts struct{ source func() (string, error) }

var baseScripts = NewScripts()

// NewScripts joins this package's scripts and the js/*.js files of more. The files are ES modules
// for the type checker's sake; here they become one scope, so top-level names must be unique
// and top-level code may use only its own file's constants.
func NewScripts(more ...fs.FS) *Scripts {
	return &Scripts{source: sync.OnceValues(func() (string, error) {
		return link(append([]fs.FS{ownScripts}, more...))
	})}
}

func link(folders []fs.FS) (string, error) {
	var (
		moduleSyntax = regexp.MustCompile(`(?m)^import [^;]*;$|^export `)
		declaration  = regexp.MustCompile(`(?m)^(export )?(?:async )?(function|const|let|class) (\w+)`)
		source       strings.Builder
		exported     []string
		declaredIn   = map[string]string{}
	)
	source.WriteString("(() => {'use strict';\n")
	for _, folder := range folders {
		names, err := fs.Glob(folder, "js/*.js")
		if err != nil {
			return "", err
		}
		for _, name := range names {
			file, err := fs.ReadFile(folder, name)
			if err != nil {
				return "", err
			}
			text := strings.ReplaceAll(string(file), "\r\n", "\n")
			for _, match := range declaration.FindAllStringSubmatch(text, -1) {
				if other, taken := declaredIn[match[3]]; taken {
					return "", fmt.Errorf("page scripts %s and %s both declare %s", other, name, match[3])
				}
				declaredIn[match[3]] = name
				if match[1] != "" && match[2] == "function" {
					exported = append(exported, match[3])
				}
			}
			source.WriteString(moduleSyntax.ReplaceAllString(text, ""))
		}
	}
	source.WriteString("return {" + strings.Join(exported, ",") + "};})()")
	return source.String(), nil
}
