// Package jsontext rewrites every string in a value as it is encoded to JSON.
package jsontext

import (
	"bytes"
	"encoding/json"
)

// Marshal encodes data with every string in it, keys too, passed through rewrite.
func Marshal(data any, rewrite func(string) string) (json.RawMessage, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	var tree any
	in := json.NewDecoder(bytes.NewReader(encoded))
	in.UseNumber()
	if err := in.Decode(&tree); err != nil {
		return nil, err
	}
	return Encode(walk(tree, rewrite)), nil
}

// Encode leaves <, > and & as they are. It is for values that always encode, such as those decoded from JSON.
func Encode(value any) []byte {
	var encoded bytes.Buffer
	out := json.NewEncoder(&encoded)
	out.SetEscapeHTML(false)
	_ = out.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}

func walk(value any, rewrite func(string) string) any {
	switch v := value.(type) {
	case string:
		return rewrite(v)
	case []any:
		for i := range v {
			v[i] = walk(v[i], rewrite)
		}
	case map[string]any:
		rewritten := make(map[string]any, len(v))
		for key, item := range v {
			rewritten[rewrite(key)] = walk(item, rewrite)
		}
		return rewritten
	}
	return value
}
