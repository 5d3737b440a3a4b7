package doctor

import (
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/install"
)

func (d *doctor) checkClients(settings app.Settings) {
	seen := false
	for _, known := range install.Known() {
		client, err := install.Find(known.ID, "")
		if err != nil {
			d.report("note", "clients", "not checked: %v", err)
			return
		}
		registered, findings := client.Examine(settings)
		for _, finding := range findings {
			d.report(map[bool]string{true: "FAIL", false: "note"}[finding.Fatal], client.ID, "%s", finding.Text)
		}
		if registered && len(findings) == 0 {
			d.report("ok", client.ID, "registered in %s", client.Config)
		}
		if path, current := client.InstalledSkill(); path != "" && !current {
			d.report("note", client.ID, "%s is not this release's skill; `webpuppet-mcp install %s --skill` renews it", path, client.ID)
		}
		seen = seen || registered || len(findings) > 0
	}
	if !seen {
		d.report("note", "clients", "no client's user config has this server; `webpuppet-mcp install CLIENT` adds it")
	}
}
