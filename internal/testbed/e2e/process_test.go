package e2e

import (
	"os/exec"
	"strconv"
	"strings"
)

// processExists does not count a process that has ended and waits to be reaped.
func processExists(pid int) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}
