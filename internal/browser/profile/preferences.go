package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/jsontext"
)

// savingPreferences would each keep what the human types. The one for addresses also covers every other text field.
var savingPreferences = []string{
	"autofill.profile_enabled", "autofill.credit_card_enabled",
	"credentials_enable_service", "credentials_enable_autosignin",
}

// KeepNothingTyped stops the browser from saving forms and passwords. It needs the profile's lease.
func (p *Profile) KeepNothingTyped() error {
	folder := filepath.Join(p.DataDir, "Default")
	if err := errors.Join(turnOffAutofill(filepath.Join(folder, "Preferences")), blockTabRestore(filepath.Join(folder, "Sessions"))); err != nil {
		return fmt.Errorf("profile %q: %w", p.Name, err)
	}
	return nil
}

// blockTabRestore puts a file where the browser would make the folder from which it restores tabs. That has the
// fields of every open page and the forms that were sent, passwords too, and no preference turns it off.
func blockTabRestore(path string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return atomicfile.Write(path, nil)
}

func turnOffAutofill(path string) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var preferences map[string]any
	in := json.NewDecoder(bytes.NewReader(data))
	if in.UseNumber(); in.Decode(&preferences) != nil || preferences == nil {
		preferences = map[string]any{} // the browser too starts afresh from a damaged file
	}
	changed := false
	for _, name := range savingPreferences {
		changed = turnOff(preferences, name) || changed
	}
	if !changed {
		return nil
	}
	return atomicfile.Write(path, jsontext.Encode(preferences))
}

func turnOff(preferences map[string]any, name string) (changed bool) {
	group, rest, nested := strings.Cut(name, ".")
	if !nested {
		changed, preferences[name] = preferences[name] != false, false
		return changed
	}
	inner, ok := preferences[group].(map[string]any)
	if !ok {
		inner = map[string]any{}
		preferences[group] = inner
	}
	return turnOff(inner, rest)
}
