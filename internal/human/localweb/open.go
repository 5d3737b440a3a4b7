package localweb

import (
	"os/exec"
	"runtime"
)

// Open shows a link in the human's own browser.
func Open(link string) error {
	opener := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
	if opener == nil {
		opener = []string{"xdg-open"}
	}
	return exec.Command(opener[0], append(opener[1:], link)...).Start()
}
