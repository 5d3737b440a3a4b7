package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const monacoPage = `<script src="/vs/loader.js"></script><script>require.config({ paths: { vs: '/vs' } });
	require(['vs/editor/editor.main'], () => {
		window.editor = monaco.editor.create(host, { value: 'def old():\n    return 1', language: 'python', editContext: !location.search });
		window.text = () => editor.getValue();
	});</script>`

func serveEditors(t *testing.T) string {
	monaco := testbed.Installed(t, "apps", "monaco-editor/min")
	built := api.Build(api.BuildOptions{EntryPoints: []string{"testdata/apps/codemirror.js"}, Bundle: true, NodePaths: []string{filepath.Dir(testbed.Installed(t, "apps", "codemirror"))}})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	mux := http.NewServeMux()
	mux.Handle("/vs/", http.FileServer(http.Dir(monaco)))
	mux.HandleFunc("/codemirror.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(built.OutputFiles[0].Contents) })
	for path, scripts := range map[string]string{"/monaco": monacoPage, "/codemirror": `<script src="/codemirror.js"></script>`} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, `<!doctype html><meta charset=utf-8><div id=host style="height:300px;width:700px"></div>`, scripts)
		})
	}
	return serve(t, mux.ServeHTTP)
}

func TestRealCodeEditorsTakeTextExactly(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin, server := serveEditors(t), testbed.Start(t, "--policy", "permissive", "--tools", "page")
	var long strings.Builder
	for i := range 200 {
		fmt.Fprintf(&long, "def f%d(a=[\"é\", {\n\t  return (%d\n", i, i)
	}
	for _, path := range []string{"/monaco", "/monaco?textarea", "/codemirror"} {
		t.Run(path, func(t *testing.T) {
			d := driveAt(t, server.For(t), origin+path)
			editor := d.ref(d.until("snapshot", nil, "def old():\n    return 1"), "textbox")
			holds := func(text string) {
				t.Helper()
				d.evaluate(fmt.Sprintf("text() === %q", text), "true")
			}
			wantLacks(t, d.do("type", args{"target": editor, "text": long.String()}), "It holds", "changed the text")
			holds(long.String())
			d.see("only the lines that are drawn")
			d.do("type", args{"target": "#host", "text": "if (x):\n  y"})
			d.do("type", args{"target": editor, "text": " = [", "append": true})
			holds("if (x):\n  y = [")
			wantLacks(t, d.until("snapshot", nil, "if (x):\n  y = ["), "only the lines")
			wantLacks(t, d.do("type", args{"target": editor, "text": ""}), "changed the text")
			holds("")
			d.do("type", args{"text": "x = 1"})
			holds("x = 1")
		})
	}
}
