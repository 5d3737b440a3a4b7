package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/core"
)

func toolsetNames() []string { return []string{"core", "all"} }

func checkToolsets(names []string) error {
	for _, name := range names {
		if !slices.Contains(toolsetNames(), strings.ToLower(strings.TrimSpace(name))) {
			return fmt.Errorf("--tools: there is no toolset %q; there are %s", name, strings.Join(toolsetNames(), ", "))
		}
	}
	return nil
}

func (a *App) tools() []call.Tool {
	return core.Set{
		Site: a.Site, Catalogue: a.Catalogue, Workspace: a.Workspace, Browser: a.Browser, Runs: a.runs,
		Screen: a.Screen, Folders: a.folders, PolicyName: a.Guard.Name(),
	}.Tools()
}
