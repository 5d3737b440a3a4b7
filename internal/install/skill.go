package install

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

// Skill teaches an agent to use the tools.
//
//go:embed skill/webpuppet/SKILL.md
var Skill string

func (c Client) skillFile() string { return filepath.Join(c.skills, entryName, "SKILL.md") }

// AddSkill returns the change that puts the skill among the user's own.
func (c Client) AddSkill() (*Change, error) {
	if c.skills == "" {
		return nil, fmt.Errorf("%s reads no folder of skills; leave --skill out, and upload the text of `webpuppet-mcp skill` in its settings", c.Name)
	}
	change, err := readChange(c.skillFile())
	if err == nil {
		change.after = Skill
	}
	return change, err
}

// InstalledSkill returns the path of the client's copy, or "", and whether its text is this release's.
func (c Client) InstalledSkill() (path string, current bool) {
	data, err := os.ReadFile(c.skillFile())
	if c.skills == "" || err != nil {
		return "", false
	}
	return c.skillFile(), string(data) == Skill
}

// RemoveSkill deletes the client's copy.
func (c Client) RemoveSkill() error {
	err := os.Remove(c.skillFile())
	_ = os.Remove(filepath.Dir(c.skillFile())) // it stays if there is more in it
	return err
}
