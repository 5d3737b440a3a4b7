package testbed

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Requires joins a subject to what it demands of its users, as in "webpuppet_prompt requires provider".
// Such a fact may go, but may be new only if its subject is. Any other fact may come, but never go.
const Requires = " requires "

// Promise holds facts about the product, one to a line, to the named snapshot. With update it
// records them, unless they break it.
func Promise(t testing.TB, name string, update bool, facts []string) {
	t.Helper()
	file := path.Join("internal/testbed/promises", name+".txt")
	recorded, err := os.ReadFile(filepath.Join(Root(), file))
	if err != nil {
		t.Fatal(err) // or deleting it would hide a break
	}
	facts = slices.Compact(slices.Sorted(slices.Values(facts)))
	// The last release's copy counts too, so editing the file by hand hides nothing either.
	for _, promised := range []string{string(recorded), lastReleased(Root(), file)} {
		if broken := breaks(linesOf(promised), facts); len(broken) > 0 {
			t.Fatalf("this breaks what %s promises, and -update will not accept it:\n%s", file, strings.Join(broken, "\n"))
		}
	}
	switch added, lifted := without(facts, linesOf(string(recorded))), without(linesOf(string(recorded)), facts); {
	case len(added)+len(lifted) == 0:
	case update:
		if err := os.WriteFile(filepath.Join(Root(), file), []byte(strings.Join(facts, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("nothing is broken, but %s is out of date; to promise this for good, run this test with -update:\n%s", file, strings.Join(append(added, lifted...), "\n"))
	}
}

func breaks(promised, facts []string) (broken []string) {
	for _, fact := range without(promised, facts) {
		if !strings.Contains(fact, Requires) {
			broken = append(broken, "no longer: "+fact)
		}
	}
	for _, fact := range without(facts, promised) {
		if subject, _, demands := strings.Cut(fact, Requires); demands && slices.Contains(promised, subject) {
			broken = append(broken, "newly:     "+fact)
		}
	}
	return broken
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// lastReleased returns a file as it was at the last v tag, or "" if there is none.
func lastReleased(checkout, file string) string {
	tag, err := exec.Command("git", "-C", checkout, "describe", "--tags", "--abbrev=0", "--match", "v[0-9]*").Output()
	if err != nil {
		return ""
	}
	text, _ := exec.Command("git", "-C", checkout, "show", strings.TrimSpace(string(tag))+":"+file).Output()
	return string(text)
}
