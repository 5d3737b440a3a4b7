package adapter

import (
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser"
)

func TestACodeBlockThatLagsBehindItsStream(t *testing.T) {
	const events = "data: {\"text\": \"Try:\\n```go\\nif a < b {\\n\"}\n\ndata: {\"text\": \"\\tswap()\\n}\\n```\\nThen `run`.\"}\n\n"
	for code, want := range map[string]bool{
		"if a &#60; b {\n\tswap()\n}": false,
		"if a &#60; b {\n\tsw":        true,
		"run":                         false, // the page's own idea of a block
		"not from this stream":        false,
	} {
		shown := `<p>Try:</p><pre><code class="language-go">` + code + `</code></pre><p>Then run.</p>`
		if got := lacksCode(shown, []browser.Feed{{Data: []byte(events)}}); got != want {
			t.Errorf("%q: got %t", code, got)
		}
	}
}
