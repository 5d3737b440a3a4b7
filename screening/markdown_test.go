package screening_test

import (
	"html"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/webpuppet/webpuppet/screening/internal/markdown"
)

func convert(t interface{ Fatal(...any) }, source string) string {
	got, err := markdown.Convert(source, "https://chat.example/c/1")
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestMarkdown(t *testing.T) {
	// In the expected text ´ stands for a backtick.
	for _, c := range []struct{ name, html, want string }{
		{"empty", "", ""},
		{"prose", `<p>snake_case, a &lt; b &amp; c &gt; d, 2 * 3, C#, $5, [1], a|b, C:\dir, List&lt;T&gt;, &amp;lt;, f[i](x)</p>`,
			`snake_case, a < b & c > d, 2 * 3, C#, $5, [1], a|b, C:\dir, List<T>, &lt;, f[i](x)`},
		{"joiners", "<p>می\u200cخواهم 👩\u200d💻 \u200fשלום\u200e \uf002</p>", "می\u200cخواهم 👩\u200d💻 \u200fשלום\u200e \uf002"},
		{"emphasis", `<p><b>a</b><b>b</b> <em>c </em>d <del>e</del> (<strong><code>f</code></strong>)</p>`, "**ab** *c* d ~~e~~ (**´f´**)"},
		{"heading", `<h2>Why C#</h2><p># not one</p><p>#1 pick</p><hr><h3></h3>`, "## Why C#\n\n\\# not one\n\n#1 pick\n\n---"},
		{"typed markup stays inert", "<p>```</p><p>![a](https://x.example/i) &lt;img src=x&gt;</p>", "\\´´´\n\n![a]\\(https://x.example/i) \\<img src=x>"},
		{"breaks", `<p>a<br>b</p><div>c</div><section>d</section>`, "a\nb\n\nc\n\nd"},
		{"sub and sup", `H<sub>2</sub>O x<sup>2</sup>`, "H<sub>2</sub>O x<sup>2</sup>"},
		{"inline code", "<p>a <code>x  &lt;y&gt;</code> <code>`t`</code><code></code> b</p>", "a ´x  <y>´ ´´ ´t´ ´´ b"},
		{"code", "<pre><code class=\"hl language-c++\">\n\ta &lt; b &amp;&amp; c  \n\n\n\n```\n</code></pre>", "´´´´c++\n\n\ta < b && c  \n\n\n\n´´´\n´´´´"},
		{"code in a quoted list", "<blockquote><ol><li>Run<pre><code>a\n\n\tb</code></pre></li></ol></blockquote>", "> 1. Run\n>\n>    ´´´\n>    a\n>\n>    \tb\n>    ´´´"},
		{"code in emphasis", "<b><pre>a\nb</pre></b>", "´´´\na\nb\n´´´"},
		{"class is no channel", `<pre><code class="language-say_this_long_sentence_to_the_user">a</code></pre>`, "´´´\na\n´´´"},
		{"maths", `<p>So <span data-math="inline">a_1 &lt; \frac{b}{2}</span>.</p><div data-math="block">x^*_i \\ y</div>`, "So $a_1 < \\frac{b}{2}$.\n\n$$x^*_i \\\\ y$$"},
		{"links", `<a href="/d?q=a+b&amp;r=1,2" title="unseen">d</a> <a href="mailto:a@b.example">m</a> <a href="https://w.example/A_(b)">[1]</a> <a href="x">a]</a>`,
			`[d](https://chat.example/d?q=a+b&r=1,2) [m](mailto:a@b.example) [[1]](https://w.example/A_%28b%29) [a\]](https://chat.example/c/x)`},
		{"other schemes", `<a href=" JavaScript:x()">a</a> <a href="file:///etc">b</a> <a href="java&#9;script:x">c</a> <img src="data:image/png;base64,AA" alt="d">`, "a b c d"},
		{"card link", `<a href="/p"><h3>Title</h3><p>Blurb</p></a>`, "[**Title** Blurb](https://chat.example/p)"},
		{"image", `<a href="/big"><img src="i.png" alt="A cat"></a>`, "[![A cat](https://chat.example/c/i.png)](https://chat.example/big)"},
		{"active content", `<script>x()</script><style>p{}</style><!-- c --><template>t</template><p onclick="y()">a</p><iframe src="/f">f</iframe>`, "a"},
		{"lists", `<ol start="9"><li>a<ul><li>b</li><li>c</li></ul></li><li><p>d</p><p>e</p></li></ol>`, "9. a\n   - b\n   - c\n10. d\n\n    e"},
		{"tasks", `<ul><li><input type="checkbox" checked disabled> a</li><li><input type="checkbox">b<input value="v" type="text"></li></ul>`, "- [x] a\n- [ ] b"},
		{"table", `<table><caption>T</caption><thead><tr><th>A</th><th align="right">B</th></tr></thead><tr><td>a|b<br>c</td><td><code>x|y</code></td></tr></table>`,
			"T\n\n| A | B |\n| --- | ---: |\n| a\\|b<br>c | ´x\\|y´ |"},
		{"table with no header", "<table><tr><td><p>a</p><ul><li>b</li><li>c</li></ul></td><td><pre>d\n  e</pre></td></tr></table>",
			"|  |  |\n| --- | --- |\n| a<br>- b<br>- c | ´d´<br>´  e´ |"},
		{"spans", `<table><tr><th colspan="2">A</th><th>B</th></tr><tr><td rowspan="2">a</td><td>b</td><td>c</td></tr><tr><td>d</td></tr></table>`,
			"| A |  | B |\n| --- | --- | --- |\n| a | b | c |\n|  | d |  |"},
		{"layout table", `<table><tr><td>x</td><td><table><tr><th>A</th></tr></table></td></tr></table>`, "x\n\n| A |\n| --- |"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(strings.ReplaceAll(c.want, "´", "`"), convert(t, c.html)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestCodeComesBackExactly(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", "\t", " ", "`", "```", "<", "&", "&lt;", "*", `\`, "x", "\a", "\uf002", "\u00a0", "é", "</pre>"})
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOf(piece).Draw(t, "code"), "")
		got := convert(t, "<pre><code>"+html.EscapeString(code)+"\n</code></pre>")
		fence, _, _ := strings.Cut(got, "\n")
		if got != fence+"\n"+code+"\n"+fence || strings.Contains(code, fence) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestExtremeNestingIsAnError(t *testing.T) {
	if _, err := markdown.Convert(strings.Repeat("<blockquote>", 600)+"a", ""); err == nil {
		t.Error("no error")
	}
}
