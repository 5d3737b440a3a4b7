package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/core"
	"github.com/webpuppet/webpuppet/internal/tools/debug"
	"github.com/webpuppet/webpuppet/internal/tools/pages"
	"github.com/webpuppet/webpuppet/internal/visit"
)

func toolsetNames() []string { return []string{"core", "page", "debug", "all"} }

func checkToolsets(names []string) error {
	for _, name := range names {
		if !slices.Contains(toolsetNames(), strings.ToLower(strings.TrimSpace(name))) {
			return fmt.Errorf("--tools: there is no toolset %q; there are %s", name, strings.Join(toolsetNames(), ", "))
		}
	}
	return nil
}

func (s Settings) hasToolset(name string) bool {
	return slices.ContainsFunc(s.Tools, func(given string) bool {
		given = strings.ToLower(strings.TrimSpace(given))
		return given == name || given == "all"
	})
}

func (a *App) tools() []call.Tool {
	visitor := visit.Visitor{Catalogue: a.Catalogue}
	tools := core.Set{
		Site: a.Site, Visitor: visitor, Browser: a.Browser, Runs: a.runs, Screen: a.Screen, Folders: a.folders, PolicyName: a.Guard.Name(),
	}.Tools()
	if a.Settings.hasToolset("page") {
		tools = append(tools, pages.Set{Visitor: visitor, Screen: a.Screen, Folders: a.folders, Connect: a.options.Connect}.Tools()...)
	}
	if a.Settings.hasToolset("debug") {
		tools = append(tools, debug.Set{Visitor: visitor, Screen: a.Screen, Folders: a.folders}.Tools()...)
	}
	return tools
}
