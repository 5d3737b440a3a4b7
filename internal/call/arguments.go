package call

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
	"github.com/webpuppet/webpuppet/policy"
)

// decodeArguments refuses an argument that it does not know: a misspelt session_id that was
// ignored would send a prompt to the wrong conversation.
func decodeArguments(raw json.RawMessage, schema *jsonschema.Schema, into any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		raw = json.RawMessage("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return fault.New(fault.InvalidArgument, "the arguments must be a JSON object")
	}
	known := slices.Sorted(maps.Keys(schema.Properties))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] != nil {
			continue
		}
		failure := fault.New(fault.InvalidArgument, "there is no argument %.60q", name)
		if near := yamlfile.Nearest(name, known); near != "" {
			return failure.Try("did you mean %q?", near)
		}
		if len(known) == 0 {
			return failure.Try("this tool takes none")
		}
		return failure.Try("this tool takes %s", strings.Join(known, ", "))
	}
	for _, name := range schema.Required {
		if value, ok := given[name]; !ok || string(value) == "null" {
			return fault.New(fault.InvalidArgument, "the argument %q is required", name)
		}
	}
	err := json.Unmarshal(raw, into)
	if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) {
		for _, name := range slices.Backward(strings.Split(mismatch.Field, ".")) {
			if property := schema.Properties[name]; property != nil {
				return fault.New(fault.InvalidArgument, "the argument %q must be of type %s, not %s", name, typeName(property), mismatch.Value)
			}
		}
	}
	if err != nil {
		return fault.New(fault.InvalidArgument, "%v", err)
	}
	return nil
}

func typeName(property *jsonschema.Schema) string {
	if property.Items != nil {
		return "array of " + property.Items.Type
	}
	return property.Type
}

// CanonicalURL returns an address as the guard will read it, which is then what the browser is given.
// One with no scheme is taken as HTTPS, as in an address bar.
func CanonicalURL(given string) (string, error) {
	address := strings.TrimSpace(given)
	if before, after, found := strings.Cut(address, ":"); address != "" && (!found || strings.Contains(before, "/") || startsWithPort(after)) {
		address = "https://" + address
	}
	u, err := policy.CanonicalURL(address)
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "that is not a web address: %v", err)
	}
	return u.String(), nil
}

func startsWithPort(text string) bool {
	port, _, _ := strings.Cut(text, "/")
	return port != "" && strings.Trim(port, "0123456789") == ""
}
