package core

import (
	"context"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/policy"
)

type browserEntry struct {
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	Version   string   `json:"version"`
	Path      string   `json:"path"`
	Packaging string   `json:"packaging"`
	Profiles  []string `json:"profiles"`
}

func detectBrowsersTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_detect_browsers", Description: "List the installed Brave, Chrome, Chromium and Edge browsers, the preferred one first.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, detectBrowsers)
}

func detectBrowsers(ctx context.Context, _ *call.Call, _ struct{}) (*call.Result, error) {
	found := detect.All()
	entries := make([]browserEntry, len(found))
	var all sync.WaitGroup
	for i, b := range found {
		all.Go(func() {
			entries[i] = browserEntry{b.Kind, b.Name, b.Version(ctx), b.Path, b.Packaging, append([]string{}, b.Profiles()...)}
		})
	}
	all.Wait()
	out := call.Say("# Detected Browsers").With(map[string]any{"browsers": entries})
	if _, err := detect.Find(""); err != nil {
		return out.Say("%v", err), nil
	}
	for _, e := range entries {
		line := "- **" + e.Name + "** " + e.Version + " (" + e.Packaging + "): `" + e.Path + "`"
		if len(e.Profiles) > 0 {
			line += "\n  Its everyday profiles, which are never opened: " + strings.Join(e.Profiles, ", ")
		}
		out.Say("%s", line)
	}
	return out, nil
}
