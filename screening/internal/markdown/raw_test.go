package markdown

import (
	"cmp"
	"html"
	"testing"
)

func TestRawTextChangesOnlyWhereItWouldAct(t *testing.T) {
	for text, changed := range map[string]string{
		"# a  b\n\n\n\t* c_d <b>e</b> [f](https://example.com/g)": "",
		"```html\n<script src=a></script>\n```":                   "",
		"Use `<script>` or `x](javascript:y)`.":                   "",
		"```\na\n```\n<img src=a>":                                "```\na\n```\n\\<img src=a>",
		"[a](javascript:b)":                                       "[a]\\(javascript:b)",
		"\\`<script>`":                                            "\\`\\<script>`",
		"`<script>``":                                             "`\\<script>``",
		"<div>\n```\n<script>":                                    "<div>\n```\n\\<script>",
		"- a\n  ```\n<script>":                                    "- a\n  ```\n\\<script>",
	} {
		got, err := Convert(`<pre data-raw="true">`+html.EscapeString(text)+"</pre>", "")
		if want := cmp.Or(changed, text); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
