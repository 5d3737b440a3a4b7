package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/pagescript"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/policy"
)

var interactiveRoles = strings.Fields(`button link checkbox radio switch textbox searchbox spinbutton combobox listbox slider option tab
	menuitem menuitemcheckbox menuitemradio treeitem`)

// markChromiumsView writes the role and name of each interactive node of the accessibility tree on its element.
func (v viewer) markChromiumsView() {
	var tree struct {
		Nodes []struct {
			Ignored          bool
			Role, Name       struct{ Value string }
			BackendDOMNodeID int
		}
	}
	v.command("Accessibility.getFullAXTree", args{}, &tree)
	for _, node := range tree.Nodes {
		if node.Ignored || !slices.Contains(interactiveRoles, node.Role.Value) {
			continue
		}
		var resolved struct{ Object struct{ ObjectID string } }
		v.command("DOM.resolveNode", args{"backendNodeId": node.BackendDOMNodeID}, &resolved)
		v.command("Runtime.callFunctionOn", args{
			"objectId": resolved.Object.ObjectID, "functionDeclaration": "function (view) { this.dataset.chromium = view }",
			"arguments": []args{{"value": node.Role.Value + ": " + strings.Join(strings.Fields(node.Name.Value), " ")}},
		}, new(any))
	}
}

func rolesAgreeWithChromium(t *testing.T) {
	comparer, err := os.ReadFile("testdata/apps/roles.js")
	if err != nil {
		t.Fatal(err)
	}
	scripts := "const bundle = " + pagescript.Bundle + ";" + string(comparer)
	origin := serveApps(t)
	v := openViewer(t, origin+"/todo/")
	v.must(v.SetAttended(t.Context(), true))
	run := func(function string, out any, given ...any) {
		v.runOf(scripts, function, out, given...)
	}
	await := func(selector string) {
		testbed.Until(t, selector, func() (there bool) { run("has", &there, selector); return there })
	}
	click := func(selector, brings string) {
		await(selector)
		run("clickOn", nil, selector)
		await(brings)
	}
	var agreed, all int
	compare := func(state string, least int) {
		var elements []struct{ Chromium, Ours, HTML string }
		testbed.Until(t, "the page to stay the same between the two views", func() bool {
			var before, after string
			run("markup", &before)
			v.markChromiumsView()
			elements = nil
			run("bothViews", &elements)
			run("markup", &after)
			return before == after
		})
		if t.Logf("%s: %d interactive elements", state, len(elements)); len(elements) < least {
			t.Errorf("want at least %d", least)
		}
		for _, element := range elements {
			if all++; element.Chromium == element.Ours {
				agreed++
			} else {
				t.Logf("Chromium has %q and we have %q for %s", element.Chromium, element.Ours, element.HTML)
			}
		}
	}

	run("storeTodos", nil, []string{"Buy milk", "Walk the dog", "Pay rent"})
	v.must(v.Reload(t.Context(), v.admit(policy.Navigate, origin)))
	await("#clear-completed")
	compare("TodoMVC", 10)
	v.must(v.Navigate(t.Context(), v.admit(policy.Navigate, origin+"/swagger.html")))
	await(".opblock-post")
	compare("Swagger UI", 40)
	click(".opblock-get .opblock-summary-control", ".try-out__btn")
	click(".try-out__btn", ".execute")
	click(".execute", ".live-responses-table")
	click(".opblock-put .opblock-summary-control", ".opblock-put .try-out__btn")
	click(".opblock-put .try-out__btn", ".opblock-put textarea")
	click(".btn.authorize", ".modal-ux input")
	compare("Swagger UI with two operations and its dialog open", 60)
	if t.Logf("figure: %d of %d agree", agreed, all); agreed*100 < all*99 {
		t.Error("want at least 99%")
	}
}
