package electron

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// The variables that tell a dev command what to pass to Electron.
const (
	cdpVariable       = "MCP_ELECTRON_CDP_PORT"
	inspectorVariable = "MCP_ELECTRON_INSPECT_PORT"
	dataVariable      = "MCP_ELECTRON_USER_DATA_DIR"
)

// Definition is an app that the owner has named. Nothing in it comes from an agent.
type Definition struct {
	Name string
	// Path is absolute: a project folder, a .app or an executable, or else where Command runs.
	Path string
	// Command, unless empty, is a line for the system's shell.
	Command string
	// Dir and Environ are those of the client's process.
	Dir     string
	Environ []string
}

func (d Definition) isAt(given string) bool {
	if d.Path == "" {
		return false
	}
	path := filepath.Clean(given)
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Dir, path)
	}
	ours, ourErr := os.Stat(d.Path)
	theirs, theirErr := os.Stat(path)
	return path == d.Path || ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// folder is empty for an executable, whose directory may contain unrelated files.
func (d Definition) folder() string {
	if info, err := os.Stat(d.Path); err != nil || !info.IsDir() {
		return ""
	}
	return d.Path
}

// launchSpec says how to start the app. A dev command can be given no flags, only variables.
func (d Definition) launchSpec(ports Ports, data string, flags []string) (o launchSpec, err error) {
	o = launchSpec{Dir: d.folder(), Data: data, Args: append(flags, fmt.Sprint("--inspect=127.0.0.1:", ports.Inspector), "--user-data-dir="+data)}
	// Our settings can contain a token, and an editor's ELECTRON_RUN_AS_NODE would make the app a plain Node.
	o.Env = slices.DeleteFunc(slices.Clone(d.Environ), func(entry string) bool {
		return strings.HasPrefix(entry, "WEBPUPPET_") || strings.HasPrefix(entry, "ELECTRON_RUN_AS_NODE=")
	})
	o.Env = append(o.Env, fmt.Sprint(cdpVariable, "=", ports.CDP), fmt.Sprint(inspectorVariable, "=", ports.Inspector), envMarker(data))
	_, missing := os.Stat(d.Path)
	switch {
	case d.Path != "" && missing != nil:
		err = fault.New(fault.NotFound, "there is no app at %s", d.Path).Try("build it, or correct --allow-app")
	case d.Command != "":
		o.Args, o.ShellLine, o.Dir = nil, d.Command, cmp.Or(o.Dir, d.Dir)
	case o.Dir == "":
		o.Program, o.Dir = d.Path, filepath.Dir(d.Path)
	case strings.EqualFold(filepath.Ext(d.Path), ".app"):
		o.Program = detect.BundleExecutable(d.Path)
	default:
		o.Program, err = electronOf(d.Path)
		o.Args = append(o.Args, d.Path)
	}
	return o, err
}

// electronOf finds the Electron that a project, or the workspace around it, has installed.
func electronOf(project string) (string, error) {
	if _, err := os.Stat(filepath.Join(project, "package.json")); err != nil {
		return "", fault.New(fault.NotFound, "%s has no package.json, so it is no Electron project", project).Try("name the project's own folder, a .app or an executable")
	}
	for folder := project; ; folder = filepath.Dir(folder) {
		module := filepath.Join(folder, "node_modules", "electron")
		if program, err := os.ReadFile(filepath.Join(module, "path.txt")); err == nil {
			return filepath.Join(module, "dist", strings.TrimSpace(string(program))), nil
		}
		if folder == filepath.Dir(folder) {
			return "", fault.New(fault.NotFound, "Electron's binary is not installed in %s", project).Try("run `npm install` there, and then `npx electron --version`")
		}
	}
}
