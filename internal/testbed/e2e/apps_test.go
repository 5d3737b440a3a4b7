package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// serveApps serves the apps from npm, the pages of testdata/apps and the API that Swagger UI calls.
func serveApps(t testing.TB) string {
	mux := http.NewServeMux()
	for prefix, path := range map[string]string{"/todo/": "todomvc/examples/react", "/swagger/": "swagger-ui-dist", "/axe/": "axe-core"} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(testbed.Installed(t, "apps", path)))))
	}
	mux.Handle("/", http.FileServer(http.Dir("testdata/apps")))
	mux.HandleFunc("GET /api/books/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"id": %s, "title": "Tides of the North Sea", "shelf": "north"}`, r.PathValue("id"))
	})
	return serve(t, mux.ServeHTTP)
}

// awaitApp is as patient as a busy machine needs.
func awaitApp(d *driven, condition args) {
	d.t.Helper()
	d.do("wait_for", withArgs(args{"timeout_seconds": 50}, condition))
}

func openTodos(t testing.TB, server *testbed.Bed, todos ...string) *driven {
	t.Helper()
	d := driveAt(t, server, serveApps(t)+"/todo/")
	awaitApp(d, args{"target": "#new-todo"})
	for _, todo := range todos {
		d.do("type", args{"target": `getByRole("textbox", {name: "What needs to be done?"})`, "text": todo, "submit": true}, todo)
	}
	return d
}

func openSwagger(t testing.TB, server *testbed.Bed) *driven {
	t.Helper()
	d := driveAt(t, server, serveApps(t)+"/swagger.html")
	awaitApp(d, args{"text": "Find a book"})
	return d
}

// executeOperation goes by what each result shows, as an agent must.
func executeOperation(d *driven) {
	d.t.Helper()
	d.click(d.ref(d.see("Library", "Remove a loan"), `button "GET /books /{id}`))
	awaitApp(d, args{"text": "Try it out"})
	d.click(`getByRole("button", {name: "Try it out"})`)
	awaitApp(d, args{"text": "Execute"})
	d.do("type", args{"target": `getByRole("textbox", {name: "id"})`, "text": "7"})
	d.click(`getByRole("button", {name: "Execute"})`)
	awaitApp(d, args{"text": "Response body"})
	d.do("snapshot", args{"find": "Tides"}, `"id": 7`, `"title": "Tides of the North Sea"`)
}

func TestRealApps(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	server, try := testbed.Start(t, "--tools", "page,debug", "--policy", "permissive", "--max-sessions", "40"), trials(t)

	try("TodoMVC", func(t *testing.T) {
		d := openTodos(t, server, "Buy milk", "Walk the dog", "Pay rent")
		wantLacks(t, d.see("3 items left"), "✔") // which its style sheet draws in every checkbox
		d.click(`getByRole("listitem").filter({hasText: "Buy milk"}).getByRole("checkbox")`, "[checked]", "2 items left")
		wantAxesFindings(d, "TodoMVC")
		editing := d.do("click", args{"target": `getByText("Walk the dog")`, "double": true}, "textbox")
		d.do("type", args{"target": d.ref(editing, "textbox"), "text": "Walk the cat", "submit": true}, "Walk the cat")
		d.click(`getByRole("link", {name: "Active"})`)
		wantLacks(t, d.see("Walk the cat", "Pay rent"), "Buy milk", "Walk the dog")
		d.click(`getByRole("link", {name: "Completed"})`)
		wantLacks(t, d.see("Buy milk"), "Pay rent")
		d.click(`getByRole("link", {name: "All"})`)
		d.click(`getByRole("button", {name: "Clear completed"})`)
		d.click(`getByRole("listitem").filter({hasText: "Pay rent"}).getByRole("button")`, "1 item left")
		wantLacks(t, d.see("Walk the cat"), "Buy milk", "Pay rent")
	})

	try("Swagger UI", func(t *testing.T) {
		d := openSwagger(t, server)
		executeOperation(d)
		if t.Logf("figure: %d bytes of results", d.spent); d.spent >= 15_000 {
			t.Error("want under 15 KB")
		}
		d.do("snapshot", args{"find": "/loans/{id}"}, "Find a loan", "Remove a loan")
		d.do("snapshot", args{"target": `getByRole("button", {name: "PUT /loans/{id} Change"})`}, "Change a loan")
		wantLacks(t, d.do("snapshot", args{"find": "Change a loan"}, "button"), "generic")
		wantAxesFindings(d, "Swagger UI")
	})

	try("roles and names are Chromium's", rolesAgreeWithChromium)
	tryAudits(server, try)
	tryPageObjects(server, try)
}
