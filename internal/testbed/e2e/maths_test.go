package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// Real KaTeX and MathJax draw each formula with no TeX beside it, and it must come back as it was written.
func TestFormulasAreRebuiltFromHowTheyAreDrawn(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	formulas := []string{
		`\frac{a+1}{b} = 10^{3}`, `x_{i}^{2}-y_{j}`, `\sqrt{x-1} \le \sqrt[3]{27}`, `\sum_{i = 1}^{n}i`, `\int_{0}^{\infty}e^{-x}`,
		`\frac{1}{1+\frac{2}{3}}`, `2^{3^{4}}`, `\hat{x}+\sin \theta`, `a \ne b`, `\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}`,
	}
	listed, _ := json.Marshal(formulas)
	draws := func(library, render string) string {
		return `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/katex/dist/katex.css"><body>
			<script>MathJax = { startup: { typeset: false }, options: { enableAssistiveMml: false, menuOptions: { settings: { assistiveMml: false } } } }</script>
			<script src="/` + library + `"></script><script>(async () => {
				await MathJax.startup?.promise;
				for (const displayMode of [false, true]) for (const tex of ` + string(listed) + `) {
					const p = document.body.appendChild(document.createElement('p'));
					p.append('So ', ` + render + `);
					p.querySelectorAll('annotation, mjx-assistive-mml').forEach((source) => source.remove());
				}
				MathJax.startup.document?.updateDocument();
				document.body.insertAdjacentHTML('beforeend', '<h1>Drawn</h1>');
			})()</script>`
	}
	katex := func(output string) string {
		return draws("katex/dist/katex.js", `document.createRange().createContextualFragment(katex.renderToString(tex, { displayMode, output: '`+output+`' }))`)
	}
	pages := map[string]string{
		"/katex-html": katex("html"), "/katex-mathml": katex("mathml"),
		"/mathjax-html": draws("mathjax/es5/tex-chtml.js", `MathJax.tex2chtml(tex, { display: displayMode })`),
		"/mathjax-svg":  draws("mathjax/es5/tex-svg.js", `MathJax.tex2svg(tex, { display: displayMode })`),
		"/unknown":      `<p>So <math><mlongdiv><mn>3</mn><mn>12</mn></mlongdiv></math> and 10<span style="vertical-align: super">3</span></p><h1>Drawn</h1>`,
	}
	libraries := http.FileServer(http.Dir(testbed.Installed(t, "apps", "")))
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			_, _ = w.Write([]byte(page))
		} else {
			libraries.ServeHTTP(w, r)
		}
	})
	bed := testbed.Start(t, "--allow-domain", origin, "--tools", "core,page")
	for path := range pages {
		bed.Must("navigate", args{"url": origin + path})
		bed.Must("wait_for", args{"text": "Drawn"})
		read := strings.Join(strings.Fields(bed.Must("extract", nil).Content), "")
		if path == "/unknown" {
			wantContains(t, read, "[aformulathatcouldnotberead]", "10<sup>3</sup>")
			continue
		}
		for _, tex := range formulas {
			if count := strings.Count(read, "$"+strings.ReplaceAll(tex, " ", "")+"$"); count != 2 {
				t.Errorf("%s: %s came back %d times of 2 in %s", path, tex, count, read)
				break
			}
		}
	}
}
