package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

// remoteKeys belong to an entry for an HTTP server. A client refuses them beside a command.
var remoteKeys = []string{"url", "headers", "oauth", "bearer_token_env_var", "http_headers", "env_http_headers"}

// Register returns the change that puts the entry in the client's config. Where there is one already,
// the keys and variables that the entry does not name are kept.
func (c Client) Register(e Entry) (*Change, error) {
	return c.change(func(text string) (string, error) { return c.register(text, e) })
}

// Unregister returns the change that takes the entry out.
func (c Client) Unregister() (*Change, error) {
	return c.change(func(text string) (string, error) {
		without, err := c.unregister(text)
		if err != nil || without == text {
			return text, err
		}
		return c.preferBackup(without), nil
	})
}

func (c Client) change(edit func(string) (string, error)) (*Change, error) {
	change, err := readChange(c.Config)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(change.before, byteOrderMark)
	edited, err := edit(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; the file is left as it is", c.Config, err)
	}
	change.after = strings.TrimSuffix(change.before, text) + edited
	return change, nil
}

// decode also checks that there are objects wherever an edit has to go inside.
func (c Client) decode(text string) (map[string]any, error) {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, fmt.Errorf("line %d: the text is not UTF-8, and may be UTF-16; save it as UTF-8", lineOf(text, at))
	}
	tree, err := c.format.decode(text)
	if err != nil {
		return nil, err
	}
	for _, path := range [][]string{{c.serversKey}, c.entryPath(), c.entryPath("env")} {
		switch lookup(tree, path...).(type) {
		case nil, map[string]any:
		default:
			return nil, fmt.Errorf("line %d: %s does not hold keys with values", lineOf(text, c.format.offset(text, path)), strings.Join(path, "."))
		}
	}
	return tree, nil
}

// entryPath returns the path of a key in our entry.
func (c Client) entryPath(keys ...string) []string {
	return append([]string{c.serversKey, entryName}, keys...)
}

func (c Client) register(text string, e Entry) (string, error) {
	tree, err := c.decode(text)
	if err != nil {
		return "", err
	}
	old, _ := lookup(tree, c.entryPath()...).(map[string]any)
	wanted := object{{c.serversKey, object{{entryName, c.members(e, old)}}}}
	edited := c.merge(text, tree, nil, wanted)
	for _, key := range remoteKeys {
		edited = c.format.remove(edited, c.entryPath(key))
	}
	after, err := c.checkOthers(tree, edited)
	if err == nil && c.merge(edited, after, nil, wanted) != edited {
		err = errUnsafeEdit
	}
	return edited, err
}

func (c Client) members(e Entry, old map[string]any) (members object) {
	if c.typed || old["type"] != nil {
		members = object{{"type", "stdio"}}
	}
	var args []any
	for _, arg := range e.Args {
		args = append(args, arg)
	}
	members = append(members, member{"command", e.Command}, member{"args", args})
	var env object
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		value := e.Env[name]
		forwarded, _ := old[c.forwardKey].([]any)
		switch {
		case !changesAtLogin(name, value):
		case c.reference != "":
			value = fmt.Sprintf(c.reference, name)
		case c.forwardKey != "" && slices.Contains(forwarded, any(name)):
			continue
		case c.forwardKey != "" && len(stringItems(forwarded)) == len(forwarded) && lookup(old, "env", name) == nil:
			members = append(members, member{c.forwardKey, append(slices.Clip(forwarded), name)})
			continue
		}
		env = append(env, member{name, value})
	}
	if len(env) > 0 {
		members = append(members, member{"env", env})
	}
	return members
}

// merge sets only what differs, so that a value that is right keeps its spelling and its comments.
func (c Client) merge(text string, tree map[string]any, parent []string, wanted object) string {
	for _, m := range wanted {
		path := append(slices.Clip(parent), m.key)
		old := lookup(tree, path...)
		if inner, isObject := m.value.(object); isObject && old != nil {
			text = c.merge(text, tree, path, inner)
		} else if !reflect.DeepEqual(old, m.value) {
			text = c.format.set(text, path, m.value)
		}
	}
	return text
}

func (c Client) unregister(text string) (string, error) {
	tree, err := c.decode(text)
	if err != nil || lookup(tree, c.entryPath()...) == nil {
		return text, err
	}
	edited := c.format.remove(text, c.entryPath())
	_, err = c.checkOthers(tree, edited)
	return edited, err
}

// preferBackup returns the backup if text differs from it only by what registering left behind, and otherwise text.
func (c Client) preferBackup(text string) string {
	data, missing := os.ReadFile(c.Config + backupSuffix)
	backup := strings.TrimPrefix(string(data), byteOrderMark)
	if tree, err := c.decode(backup); missing != nil || err != nil || lookup(tree, c.entryPath()...) != nil {
		return text
	}
	with, _ := c.register(backup, Entry{Args: []string{""}})
	if without, err := c.unregister(with); err == nil && without == text {
		return backup
	}
	return text
}

var errUnsafeEdit = errors.New("the entry is in a form that cannot be edited safely; remove it by hand and run this again")

// checkOthers decodes an edited text, and fails if anything but our entry has changed.
func (c Client) checkOthers(before map[string]any, edited string) (map[string]any, error) {
	others := func(tree map[string]any) string {
		servers, _ := tree[c.serversKey].(map[string]any)
		tree, servers = maps.Clone(tree), maps.Clone(servers)
		delete(tree, c.serversKey)
		delete(servers, entryName)
		return fmt.Sprint(tree, servers) // as text, since TOML's nan equals nothing
	}
	after, err := c.decode(edited)
	if err != nil || others(after) != others(before) {
		return nil, errUnsafeEdit
	}
	return after, nil
}

func stringItems(list any) (found []string) {
	items, _ := list.([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
