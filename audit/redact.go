package audit

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Together these keep any entry under maxLine, however much a page or a client sends.
const (
	maxText  = 2048
	maxItems = 128
	maxFiles = 20_000
	// maxPaths bounds the paths of one entry together, which JSON may write six times as long.
	maxPaths = 700 << 10
)

// redacted returns e as it may be stored. It leaves the caller's slice and map alone.
func redacted(e Entry) Entry {
	e.URL = redactURL(e.URL)
	for _, text := range []*string{
		(*string)(&e.Kind), &e.Event, &e.Call, &e.Parent, &e.Client, &e.Session, &e.Tool, &e.Operation,
		&e.Provider, &e.URL, (*string)(&e.Decision), &e.Rule, &e.Reason, &e.Policy, &e.Outcome,
	} {
		*text = clip(*text)
	}
	e.Findings, e.Detail, e.Files = clipList(e.Findings), clipMap(e.Detail), clipFiles(e.Files)
	return e
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

func clipList(list []string) []string {
	var out []string
	for i, item := range list {
		if i == maxItems {
			return append(out, "… "+strconv.Itoa(len(list)-i)+" more")
		}
		out = append(out, clip(item))
	}
	return out
}

func clipFiles(files []File) (out []File) {
	room := maxPaths
	for i, f := range files {
		f.Path = clip(f.Path)
		if room -= len(f.Path); i == maxFiles || room < 0 {
			return append(out, File{Path: "… " + strconv.Itoa(len(files)-i) + " more"})
		}
		out = append(out, f)
	}
	return out
}

func clipMap(m map[string]string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	out := map[string]string{}
	for i, key := range slices.Sorted(maps.Keys(m)) {
		if i == maxItems {
			out["…"] = strconv.Itoa(len(m)-i) + " more"
			break
		}
		out[clip(key)] = clip(m[key])
	}
	return out
}

var (
	// A scheme whose addresses have a host and a path, with the slashes after it.
	locator = lazy.Regexp(`^(?i:(?:https?|wss?|file):[/\\]*|[a-z][a-z0-9+.-]*://)`)
	// Any other scheme, such as data: or javascript:, is followed by content.
	opaque   = lazy.Regexp(`^(?i:[a-z][a-z0-9+.-]*:)`)
	hostPort = lazy.Regexp(`^(?:\[[^\]@]*\]|[^:@/\\?#]*)(?::\d*)?(?:[/\\?#]|$)`)
)

// redactURL works on the text, because refused addresses are logged too and may not parse.
func redactURL(raw string) string {
	raw = strings.TrimSpace(raw)
	if raw == "" || raw == "about:blank" {
		return raw
	}
	scheme := locator().FindString(raw)
	rest := raw[len(scheme):]
	if !hostPort().MatchString(rest) {
		if name := opaque().FindString(raw); scheme == "" && name != "" {
			return name + "…"
		}
		rest = withoutUserInfo(rest)
	}
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")

	var names []string
	for pair := range strings.SplitSeq(query, "&") {
		// A pair with no value, or only base64 padding, may be a bare token.
		if name, value, _ := strings.Cut(pair, "="); strings.Trim(value, "=") != "" {
			names = append(names, name+"=")
		}
	}
	if len(names) == 0 {
		return scheme + rest
	}
	return scheme + rest + "?" + strings.Join(names, "&")
}

func withoutUserInfo(rest string) string {
	authority := rest
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 && strings.Contains(rest[:end], "@") {
		authority = rest[:end]
	} // otherwise a password may contain one of those characters
	return rest[strings.LastIndex(authority, "@")+1:]
}
