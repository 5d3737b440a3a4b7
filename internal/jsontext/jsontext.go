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
	var rewritten bytes.Buffer
	out := json.NewEncoder(&rewritten)
	out.SetEscapeHTML(false)
	err = out.Encode(walk(tree, rewrite))
	return bytes.TrimSpace(rewritten.Bytes()), err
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
