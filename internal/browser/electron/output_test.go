package electron

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOutputIsBounded(t *testing.T) {
	var o output
	for i := 1; i <= 3*keptLines; i++ {
		_, _ = fmt.Fprintf(&o, "line %d\r\n", i)
	}
	for _, piece := range []string{"Debugger attached.\nin ", "two\n", strings.Repeat("é", 1<<20), "more\nunended"} {
		_, _ = o.Write([]byte(piece))
	}
	const last = 3*keptLines + 2
	for q, want := range map[Query]Excerpt{
		{Limit: 3}:                      {[]string{"in two", strings.Repeat("é", maxLine/2) + "…", "unended"}, last, last - 2},
		{Limit: 9, After: last + 5}:     {[]string{"unended"}, last, 0},
		{Limit: 9, Find: "LINE 6000"}:   {[]string{"line 6000"}, last, last - keptLines},
		{Limit: 9, Find: "line 1 gone"}: {[]string{}, last, last - keptLines},
	} {
		if diff := cmp.Diff(want, o.excerpt(q)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", q, diff)
		}
	}
	_, _ = o.Write([]byte(strings.Repeat(strings.Repeat("x", maxLine)+"\n", 100)))
	if size := len(strings.Join(o.excerpt(Query{Limit: 100}).Lines, "")); size > maxExcerpt+maxLine {
		t.Errorf("an excerpt has %d bytes", size)
	}
}
