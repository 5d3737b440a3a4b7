package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

var update = flag.Bool("update", false, "write the generated parts of the docs again, and record additions in the snapshots")

func checkGenerated(t *testing.T, page, generated string) {
	t.Helper()
	path := filepath.Join(testbed.Root(), "docs", page)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?s)<!-- generated -->.*<!-- end -->`).ReplaceAllLiteralString(string(text), "<!-- generated -->\n"+generated+"<!-- end -->")
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(text)); diff != "" || !strings.Contains(want, generated) {
		t.Errorf("docs/%s is out of date; run this test with -update (-want +got):\n%s", page, diff)
	}
}

func TestToolReference(t *testing.T) {
	var text strings.Builder
	for _, tool := range everyTool(t) {
		fmt.Fprintf(&text, "\n### `%s`\n\n%s Operation: %s.\n\n", tool.Name, tool.Description, tool.Operation)
		for _, name := range tool.Schema.PropertyOrder {
			property := tool.Schema.Properties[name]
			kinds := slices.Clone(property.Types)
			for _, choice := range append(slices.Clone(property.AnyOf), property) {
				kinds = append(kinds, choice.Type)
			}
			kind := strings.Join(slices.DeleteFunc(kinds, func(k string) bool { return k == "" }), " or ")
			if slices.Contains(tool.Schema.Required, name) {
				kind += ", required"
			}
			fmt.Fprintln(&text, strings.TrimSuffix(fmt.Sprintf("- `%s` (%s): %s", name, kind, property.Description), ": "))
		}
	}
	checkGenerated(t, "tools.md", strings.ReplaceAll(text.String(), "\n\n\n", "\n\n")+"\n")
}

func TestFlagReference(t *testing.T) {
	settings := app.Defaults()
	flags := settings.Flags()
	flags.SortFlags = false
	text := "\n| Flag | Default | Meaning |\n|---|---|---|\n"
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		preset := strings.Trim(strings.TrimPrefix(f.DefValue, "false"), "[]")
		text += fmt.Sprintf("| `%s` | %s | %s |\n", strings.TrimSpace("--"+f.Name+" "+value), preset, strings.ToUpper(usage[:1])+usage[1:])
	})
	checkGenerated(t, "configuration.md", text+"\n")
}

func TestCoverageReference(t *testing.T) {
	all := append(tab.Coverages(nil), tab.Coverages(&tab.Remote{OnLoopback: true})...)
	text := "\n| Route |"
	for _, c := range all {
		text += fmt.Sprintf(" `%s`: %s |", c.Mechanism, c.For)
	}
	text += "\n|---|" + strings.Repeat("---|", len(all))
	for _, route := range all[0].Covered {
		text += "\n| " + strings.ToUpper(route[:1]) + route[1:] + " |"
		for _, c := range all {
			text += map[bool]string{true: " Yes |", false: " **No** |"}[slices.Contains(c.Covered, route)]
		}
	}
	checkGenerated(t, "browser.md", text+"\n\n")
}
