package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/apps"
	"github.com/webpuppet/webpuppet/internal/tools/core"
	"github.com/webpuppet/webpuppet/internal/tools/debug"
	"github.com/webpuppet/webpuppet/internal/tools/flows"
	"github.com/webpuppet/webpuppet/internal/tools/pages"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/tools/scripts"
)

func toolsetNames() []string {
	return []string{"core", "page", "debug", "flow", "script", "electron", "site", "all"}
}

func checkToolsets(names []string) error {
	for _, name := range names {
		if !slices.Contains(toolsetNames(), strings.ToLower(strings.TrimSpace(name))) {
			return fmt.Errorf("--tools: there is no toolset %q; there are %s", name, strings.Join(toolsetNames(), ", "))
		}
	}
	return nil
}

func (s Settings) hasToolset(name string) bool {
	return name == "script" && s.CodeMode || slices.ContainsFunc(s.Tools, func(given string) bool {
		given = strings.ToLower(strings.TrimSpace(given))
		return given == name || given == "all"
	})
}

func (a *App) pages() pagetool.Pages {
	return pagetool.Pages{Catalogue: a.Catalogue, RecordsHistory: a.Settings.hasToolset("flow") || a.Settings.SaveTasks}
}

func (a *App) tools() []call.Tool {
	has := a.Settings.hasToolset
	sendable := a.folders
	if len(a.Settings.NamedFiles) > 0 {
		sendable = sendable.ForCommand(a.Dir, a.Settings.NamedFiles)
	}
	tools := core.Set{
		Site: a.Site, Pages: a.pages(), Browser: a.Browser, Prompts: a.prompts, Work: a.work, Screen: a.Screen, Folders: sendable, Rules: a.rulesInForce,
	}.Tools()
	// Flows, scripts and tasks are made of the page tools.
	page := pages.Set{Pages: a.pages(), Screen: a.Screen, Folders: a.folders, Connect: a.options.Connect}
	if has("page") || has("electron") {
		tools = append(tools, page.Tools()...)
	} else if has("flow") || has("script") || has("site") {
		tools = append(tools, call.Unlisted(page.Tools()...)...)
	}
	if has("debug") {
		tools = append(tools, debug.Set{Pages: a.pages(), Screen: a.Screen, Folders: a.folders}.Tools()...)
	}
	if has("flow") {
		tools = append(tools, flows.Set{Site: a.Site, Work: a.work, Screen: a.Screen, Folders: a.folders, Named: a.Settings.FlowDirs}.Tools()...)
	}
	if has("site") {
		tools = append(tools, a.siteTools()...)
	}
	if has("flow") || has("site") {
		tools = append(tools, page.Steps()...)
	}
	if has("electron") {
		tools = append(tools, apps.Set{Apps: a.apps, Browsers: a.Browser, ExpandPath: func(path string) string { return expandHomeTo(a.UserDir, path) }}.Tools()...)
	}
	if has("script") {
		tools = append(tools, (&scripts.Set{Work: a.work, Pages: a.pages()}).Tools()...)
	}
	for i, tool := range tools {
		if a.Settings.CodeMode && tool.Name != call.Prefix+"run" && !strings.HasPrefix(tool.Name, call.Prefix+"intervention_") {
			tools[i] = call.Unlisted(tool)[0]
		}
	}
	return tools
}
