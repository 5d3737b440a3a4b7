package flow

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

// Summary is what is known of a flow without its variables' values.
type Summary struct {
	Name, URL string
	Env       map[string]string
	// ActionValues and Asserting are the argument values of its actions and of its assertions, without roles, states and counts.
	ActionValues, AssertionValues string
	// Opens is set if it has an openLink, and Asserts if it has an assertion.
	Opens, Asserts bool
	// AssertsAbsence is set if it asserts that some text is absent.
	AssertsAbsence bool
}

// Summarise returns the zero Summary if text is not a flow.
func Summarise(text []byte) (s Summary) {
	documents, err := yamlfile.Documents("", text)
	var header struct {
		Name, URL string
		Env       map[string]string
	}
	if err != nil || len(documents) != 2 || documents[0].Decode(&header) != nil {
		return s
	}
	s.Name, s.URL, s.Env = header.Name, header.URL, header.Env
	for _, item := range documents[1].Content {
		if item = resolved(item); len(item.Content) != 2 {
			continue
		}
		switch name, values := item.Content[0].Value, valuesIn(item.Content[1]); {
		case strings.HasPrefix(name, "assert"):
			s.Asserts, s.AssertionValues = true, s.AssertionValues+values
			s.AssertsAbsence = s.AssertsAbsence || slices.ContainsFunc(item.Content[1].Content, func(key *yaml.Node) bool { return key.Value == "lacks" })
		case name != "eraseText":
			s.Opens, s.ActionValues = s.Opens || name == "openLink", s.ActionValues+values
		}
	}
	return s
}

func valuesIn(n *yaml.Node) string {
	n = resolved(n)
	values := n.Value + "\n"
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 && !slices.Contains([]string{"role", "checked", "tool", "submit", "accept"}, n.Content[i-1].Value) {
			values += valuesIn(child)
		}
	}
	return values
}
