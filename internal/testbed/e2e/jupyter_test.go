package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestJupyterLabIsUsedThroughMCPAlone(t *testing.T) {
	onlyInTheFullRun(t)
	t.Parallel()
	const code = "def area(r):\n    return (r * [7][0])\n\nfor i in range(2):\n    print(\"area\", area(6 + i))"
	lab := testbed.StartJupyterLab(t)
	d := driveAt(t, startPageTools(t), lab.URL)
	await := func(given args) string { return d.do("wait_for", withArgs(args{"timeout_seconds": 50}, given)) }

	await(args{"target": `getByRole("heading", {name: "Notebook"})`})
	d.click(d.ref(d.see(), `heading "Notebook"`))
	await(args{"text": "| Idle"})
	cell := d.ref(d.do("snapshot", args{"target": `getByRole("feed")`}), "textbox")
	d.do("type", args{"target": cell, "text": code})
	d.do("press", args{"target": cell, "key": "Shift+Enter"})
	await(args{"text": "area 49"})
	d.see(code, "area 42\narea 49")
	d.do("extract", nil, "```python\n"+code+"\n```", "area 42\narea 49")

	menu := d.do("click", args{"target": `getByRole("tab", {name: "Untitled.ipynb"})`, "button": "right"})
	dialog := d.click(d.ref(menu, "Rename Notebook"))
	d.do("type", args{"target": d.ref(dialog, "New Name"), "text": "areas.ipynb", "submit": true})
	await(args{"url": "areas.ipynb"})
	d.do("press", args{"key": "ControlOrMeta+s"})
	testbed.Until(t, "the notebook to be saved", func() bool {
		file := lab.File(t, "areas.ipynb")
		return strings.Contains(file, "area 49") && json.Valid([]byte(file))
	})
	var saved struct {
		Cells []struct {
			Source  []string
			Outputs []struct{ Text []string }
		}
	}
	if err := json.Unmarshal([]byte(lab.File(t, "areas.ipynb")), &saved); err != nil || len(saved.Cells) == 0 || len(saved.Cells[0].Outputs) == 0 {
		t.Fatalf("the notebook has %+v: %v", saved, err)
	}
	if diff := cmp.Diff(code+"area 42\narea 49\n", strings.Join(append(saved.Cells[0].Source, saved.Cells[0].Outputs[0].Text...), "")); diff != "" {
		t.Errorf("the saved cell (-want +got):\n%s", diff)
	}

	// The terminal is a canvas, so what it did is read from the list of files. Its tab is named once it is connected.
	d.click(`getByRole("button", {name: "New Launcher", exact: true})`)
	d.click(`getByRole("button", {name: "Terminal"})`)
	await(args{"target": `getByRole("tab", {name: "Terminal 1"})`})
	d.do("type", args{"text": `grep -c 'area 4' areas.ipynb > .n; mv .n "n$((6*7))"`, "submit": true})
	await(args{"text": "n42"})
	if got := lab.File(t, "n42"); got != "2\n" {
		t.Errorf("the command wrote %q", got)
	}
	d.fails("timeout", "wait_for", args{"text": "grep -c", "timeout_seconds": 0}, "canvas")
	d.picture(args{"refs": true})
}
