package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// These types validate during decoding, so that an error has its line number.
type (
	fileVersion   int
	riskLimit     int
	operationName Operation
	baseName      string
	siteGroup     string
	resourceMode  string
	pageMode      string
)

func (v *fileVersion) UnmarshalText(text []byte) error {
	if string(text) != "1" {
		return fmt.Errorf("version %s is not known to this program, which reads version 1", text)
	}
	*v = 1
	return nil
}

func (r *riskLimit) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 0 || n > highestRisk {
		return fmt.Errorf("max_risk must be a whole number from 0 to %d, not %q", highestRisk, text)
	}
	*r = riskLimit(n)
	return nil
}

func (o *operationName) UnmarshalText(text []byte) error {
	parsed, err := ParseOperation(string(text))
	*o = operationName(parsed)
	return err
}

func (b *baseName) UnmarshalText(text []byte) error {
	return choose(b, "preset", text, append(slices.Clone(presetNames), noPreset)...)
}

func (g *siteGroup) UnmarshalText(text []byte) error {
	return choose(g, "group of sites", text, providerSites, public, loopback)
}

func (m *resourceMode) UnmarshalText(text []byte) error {
	return choose(m, "value of resources", text, "listed", "any")
}

func (m *pageMode) UnmarshalText(text []byte) error {
	return choose(m, "value of account_pages", text, "deny", "allow")
}

func choose[T ~string](into *T, what string, text []byte, among ...string) error {
	word := strings.ToLower(withoutSeparators.Replace(string(text)))
	if !slices.Contains(among, word) {
		return unknown(what, string(text), among)
	}
	*into = T(word)
	return nil
}
