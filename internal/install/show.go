package install

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const hidden = "[hidden]"

// onlyAPort is the short form of an endpoint, as in 9222 or localhost:9222.
var onlyAPort = regexp.MustCompile(`^([\w.-]+:)?\d{1,5}$`)

// String shows the command line and the variables, without their secrets.
func (e Entry) String() string {
	words := append([]string{e.Command}, e.maskedArgs()...)
	for i, word := range words {
		if strings.ContainsAny(word, " \t\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	text := "  command: " + strings.Join(words, " ")
	if len(e.Env) > 0 {
		text += "\n  env:     " + strings.Join(slices.Sorted(maps.Keys(e.Env)), ", ")
	}
	return text
}

// HasSecret reports whether String hides anything.
func (e Entry) HasSecret() bool { return !slices.Equal(e.maskedArgs(), e.Args) }

func (e Entry) maskedArgs() []string {
	masked := slices.Clone(e.Args)
	for i, arg := range e.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(secretFlags, strings.TrimPrefix(name, "--")):
		case joined:
			masked[i] = name + "=" + mask(name, value)
		case i+1 < len(masked):
			masked[i+1] = mask(name, e.Args[i+1])
		}
	}
	return masked
}

// mask keeps only an address's scheme and host: services put their keys in every other part.
func mask(flag, value string) string {
	if flag == "--connect" && onlyAPort.MatchString(value) {
		return value
	}
	address, err := url.Parse(value)
	if flag != "--connect" || err != nil || address.Host == "" {
		return hidden
	}
	origin := address.Scheme + "://" + address.Host
	if strings.TrimSuffix(value, "/") == origin {
		return value
	}
	return origin + "/" + hidden
}
