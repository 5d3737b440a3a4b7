// Package jsontext rewrites all the text in a value on its way to becoming JSON.
package jsontext

import "encoding/json"

// Marshal encodes data with every string in it, keys too, passed through rewrite.
func Marshal(data any, rewrite func(string) string) (json.RawMessage, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := json.Unmarshal(encoded, &tree); err != nil {
		return nil, err
	}
	return json.Marshal(walk(tree, rewrite))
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
