package artifact

import (
	"strings"
	"testing"
)

func TestAFileIsNamedSafelyAndMustBeWhatItSays(t *testing.T) {
	const png, page, table = "\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR", "<!doctype html><title>Sign in</title>", "a,b\n1,2\n"
	for _, c := range []struct {
		title      string
		isPicture  bool
		data, want string
	}{
		{"out.csv", false, table, "out.csv"},
		{"../../.ssh/authorized_keys", false, "key", "authorized_keys.txt"},
		{`..\..\.bashrc`, false, "key", "bashrc.txt"},
		{"--rf $(x); Q3 report (final).csv", false, table, "rf-x-Q3-report-final.csv"},
		{"in\u202evsc.txt", false, table, "in-vsc.txt"},
		{"NUL.txt", false, table, "file-NUL.txt"},
		{"潮汐表.csv", false, table, "潮汐表.csv"},
		{strings.Repeat("a", 300) + ".csv", false, table, strings.Repeat("a", 50) + ".csv"},
		{"", true, png, "file.png"},
		{"A chart of v1.2", true, png, "A-chart-of-v1.2.png"},
		{"photo.jpg", true, png, "photo.png"},
		{"page.html", false, page, "page.html"},
		{"photo.png", true, page, ""},
		{"report.pdf", false, page, ""},
		{"report.xlsx", false, table, ""},
		{"out.csv", false, page, ""},
		{"out.csv", false, png, ""},
		{"out.csv", false, "", ""},
	} {
		if got, _, err := Check(c.title, c.isPicture, []byte(c.data)); got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%q: got %q, %v; want %q", c.title, got, err, c.want)
		}
	}
}
