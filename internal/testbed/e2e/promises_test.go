package e2e

import (
	"encoding/json"
	"fmt"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestPromisedTools(t *testing.T) {
	t.Parallel()
	var facts []string
	for _, tool := range everyTool(t) {
		facts = append(facts, argumentFacts(tool.Name, tool.Schema)...)
	}
	for _, tool := range toolsUnder(t, func(s *app.Settings) { s.CodeMode = true }) {
		facts = append(facts, tool.Name+" is listed under --code-mode")
	}
	for _, toolset := range []string{"core", "page", "debug", "flow", "script", "electron", "site"} {
		for _, tool := range toolsUnder(t, func(s *app.Settings) { s.Tools = []string{toolset} }) {
			if listed := tool.Name + " is listed under --tools "; !slices.Contains(facts, listed+"core") {
				facts = append(facts, listed+toolset)
			}
		}
	}
	testbed.Promise(t, "tools", *update, facts)
}

// argumentFacts says what a schema accepts. Any keyword that narrows that is a requirement.
func argumentFacts(name string, s *jsonschema.Schema) []string {
	facts := []string{name}
	for _, choice := range append(slices.Clone(s.AnyOf), s) {
		for _, kind := range typesOf(choice) {
			facts = append(facts, name+" may be "+kind)
		}
		if choice.Items != nil {
			facts = append(facts, argumentFacts(name+"[]", choice.Items)...)
		}
	}
	if len(s.AnyOf)+len(typesOf(s)) == 0 {
		facts = append(facts, name+" may be anything")
	}
	for key, property := range s.Properties {
		facts = append(facts, argumentFacts(name+"."+key, property)...)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not == nil {
		facts = append(facts, argumentFacts(name+".*", s.AdditionalProperties)...)
	}
	for _, key := range s.Required {
		facts = append(facts, name+testbed.Requires+key)
	}
	for _, value := range s.Enum {
		facts = append(facts, name+testbed.Requires+"one of a list", fmt.Sprintf("%s may be %#v", name, value))
	}
	var keywords map[string]json.RawMessage
	encoded, _ := json.Marshal(s)
	_ = json.Unmarshal(encoded, &keywords) // a schema that accepts anything is true, and has none
	for keyword, value := range keywords {
		if !slices.Contains(strings.Fields("type anyOf items properties additionalProperties required enum description title examples"), keyword) {
			facts = append(facts, fmt.Sprintf("%s%s%s %s", name, testbed.Requires, keyword, value))
		}
	}
	return facts
}

func typesOf(s *jsonschema.Schema) []string {
	return slices.DeleteFunc(append(slices.Clone(s.Types), s.Type), func(kind string) bool { return kind == "" || kind == "null" })
}

func TestPromisedCodes(t *testing.T) {
	t.Parallel()
	var facts []string
	for _, pkg := range compiled(t, "internal/fault", "internal/work") {
		for _, name := range pkg.Scope().Names() {
			if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok {
				if field := map[string]string{"fault.Code": "error.code", "work.Status": "status"}[filepath.Base(c.Type().String())]; field != "" {
					facts = append(facts, field+" may be "+constant.StringVal(c.Val()))
				}
			}
		}
	}
	testbed.Promise(t, "codes", *update, facts)
}

func TestPromisedResultsAndRoutes(t *testing.T) {
	t.Parallel()
	web := testbed.StartHTTP(t, "--token", "the-token", "--tools", "all", "--policy", "permissive")
	web.Token = "the-token"
	bed := web.Client("promises", testbed.WithSessions, nil)

	ofPrompts, err := jsonschema.For[prompt.Result](nil)
	if err != nil {
		t.Fatal(err)
	}
	facts := declaredFields("prompt", ofPrompts)
	for _, c := range []struct {
		tool string
		args args
	}{
		{"list_providers", nil}, {"provider_capabilities", args{"provider": "claude"}}, {"browser_status", nil}, {"electron_status", nil},
		{"check_permission", args{"operation": "DeleteAccount"}}, {"search_site_knowledge", args{"query": "a"}},
		{"pause", nil}, {"intervention_status", nil}, {"resume", nil},
	} {
		facts = append(facts, givenFields(c.tool, bed.Must(c.tool, c.args).Data)...)
	}
	facts = append(facts, givenFields("a failure", bed.Fails("denied", "navigate", args{"url": "file:///"}).Data)...)
	testbed.Promise(t, "results", *update, facts)
	testbed.Promise(t, "routes", *update, routeFacts(t, web))
	bed.WantBrowserUntouched()
}

func declaredFields(name string, s *jsonschema.Schema) []string {
	facts := []string{name + " is " + strings.Join(typesOf(s), " or ")}
	if s.Items != nil {
		facts = append(facts, declaredFields(name+"[]", s.Items)...)
	}
	for key, property := range s.Properties {
		if facts = append(facts, declaredFields(name+"."+key, property)...); slices.Contains(s.Required, key) {
			facts = append(facts, name+"."+key+" is always there")
		}
	}
	return facts
}

func givenFields(name string, value any) (facts []string) {
	switch v := value.(type) {
	case args:
		for key, field := range v {
			facts = append(facts, givenFields(name+"."+key, field)...)
		}
		return append(facts, name+" is object")
	case []any:
		for _, item := range v {
			facts = append(facts, givenFields(name+"[]", item)...)
		}
		return append(facts, name+" is array")
	case nil:
		return []string{name + " is there"}
	}
	return []string{name + " is " + map[string]string{"string": "string", "bool": "boolean", "float64": "number"}[fmt.Sprintf("%T", value)]}
}

// routeFacts finds the paths in the server's source, as a ServeMux does not list them, and asks the server about each.
func routeFacts(t *testing.T, web *testbed.Web) (facts []string) {
	sources, _ := filepath.Glob(filepath.Join(testbed.Root(), "internal", "server", "*.go"))
	paths := map[string]bool{}
	for _, source := range sources {
		for _, match := range regexp.MustCompile(`\.Handle(?:Func)?\("(?:[A-Z]+ )?(/[^"{]*)`).FindAllStringSubmatch(readFile(t, source), -1) {
			paths[match[1]] = true
		}
	}
	const hello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "` + testbed.WithSessions + `", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}}`
	stranger := *web
	stranger.Token = ""
	for path := range paths {
		for method, body := range map[string]string{http.MethodGet: "", http.MethodPost: hello, http.MethodDelete: ""} {
			route, response := method+" "+path, web.Send(method, path, body)
			if response.Status == http.StatusNotFound || response.Status == http.StatusMethodNotAllowed {
				continue
			}
			if facts = append(facts, route); response.Status == http.StatusOK {
				kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
				facts = append(facts, route+" gives "+kind)
			}
			if stranger.Send(method, path, body).Status == http.StatusUnauthorized {
				facts = append(facts, route+testbed.Requires+"the token")
			}
		}
	}
	metrics := web.Send(http.MethodGet, "/metrics", "").Body
	for _, match := range regexp.MustCompile(`(?m)^# TYPE (webpuppet_\w+) (\w+)`).FindAllStringSubmatch(metrics, -1) {
		facts = append(facts, "metric "+match[1]+" is a "+match[2])
	}
	for _, series := range regexp.MustCompile(`(?m)^(webpuppet_\w+)(\{.*\})`).FindAllStringSubmatch(metrics, -1) {
		for _, label := range regexp.MustCompile(`(\w+)="`).FindAllStringSubmatch(series[2], -1) {
			facts = append(facts, "metric "+series[1]+" has the label "+label[1])
		}
	}
	return facts
}

const module = "github.com/webpuppet/webpuppet/"

// compiled returns our packages as the compiler saw them when it built this test.
func compiled(t *testing.T, names ...string) (packages []*types.Package) {
	t.Helper()
	list := exec.Command("go", slices.Concat([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, testbed.BuildFlags())...)
	for _, name := range names {
		list.Args = append(list.Args, module+name)
	}
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}
