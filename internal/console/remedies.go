package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/policy"
)

// remedy is one thing that was refused, with the command that allows it or else words that say how.
type remedy struct{ What, Command, Words string }

func (c *Console) remediesOf(call audit.Call) (all []remedy) {
	provider := ""
	add := func(r remedy) {
		if !slices.Contains(all, r) && len(all) < 20 {
			all = append(all, r)
		}
	}
	allow := func(what string, blocked guard.Blocked) bool {
		blocked.Provider = provider
		hosts, commands := blocked.Commands()
		for i, host := range hosts {
			add(remedy{What: host + " was " + what, Command: c.inHome(commands[i])})
		}
		return len(hosts) > 0
	}
	for _, e := range call.Entries {
		provider = cmp.Or(e.Provider, provider)
		allow("blocked", guard.Blocked{Hosts: blockedHosts(e)})
		if e.Decision != audit.Denied || strings.HasPrefix(e.Rule, "approval.") || e.Rule == "call.paused" {
			continue
		}
		// The allow command cannot add to a policy that lists its only sites.
		unlisted := slices.Contains([]string{"domain.unlisted", "domain.resource_only", "address.private", "signin.unlisted"}, e.Rule) && !strings.Contains(e.Detail["remedy"], "only_domains")
		switch page, err := policy.ParsePage(strings.Split(e.URL, "?")[0]); {
		case unlisted && allow("denied", guard.Blocked{Pages: []string{e.URL}, SigningIn: e.Operation == string(policy.SignIn)}):
		// The logged remedy has the page only if its path is the cause, and is safe in a shell.
		case e.Rule == "path.account" && err == nil && slices.Contains(strings.Fields(strings.ReplaceAll(e.Detail["remedy"], "`", " ")), page):
			add(remedy{What: "An account page was denied", Command: c.inHome("webpuppet-mcp allow --page " + page)})
		default:
			add(remedy{What: e.Reason, Words: e.Detail["remedy"]})
		}
	}
	return all
}

// blockedHosts reads the hosts that the network gate refused out of an entry.
func blockedHosts(e audit.Entry) (hosts []string) {
	if e.Event == "connections_refused" {
		for _, host := range slices.Sorted(maps.Keys(e.Detail)) {
			if host != "background" {
				hosts = append(hosts, strings.TrimSuffix(host, ":443"))
			}
		}
	}
	for counted := range strings.SplitSeq(e.Detail["blocked"], ", ") {
		if host, _, found := strings.Cut(counted, " ("); found {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

var plainPath = lazy.Regexp(`^[\w/\\:.-]+$`)

// inHome makes a command act on the home that the console shows.
func (c *Console) inHome(command string) string {
	switch home := c.paths.Data; {
	case c.settings.Home == "":
		return command
	case plainPath().MatchString(home):
		return command + " --home " + home
	default:
		return command + " --home '" + strings.ReplaceAll(home, "'", `'\''`) + "'"
	}
}
