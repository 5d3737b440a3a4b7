# target.domains has every list item that would match the host, the most specific first.
package webpuppet.guard

import input.address
import input.policy
import input.target

denials contains objection(20, "url.scheme", reason, "use an http or https address") if {
	input.scheme
	not usable_scheme
	reason := sprintf("Only http, https and about:blank can be opened, not %s:", [input.scheme])
}

usable_scheme if input.scheme in {"http", "https"}

usable_scheme if input.blank

usable_scheme if input.app_page

usable_scheme if {
	input.operation == "LoadResource"
	input.scheme in {"ws", "wss"}
}

denials contains objection(21, "domain.denied", reason, remove(domain, "deny_domains")) if {
	count(policy.denied) > 0
	some fact in ["target", "address"]
	some domain in input[fact].domains
	policy.denied[domain]
	reason := sprintf("%s is denied by the policy", [input[fact].host])
}

denials contains unreachable if {
	target.host
	not reachable
}

listed if policy.listed[target.domains[_]]

# The groups "public" and "loopback" are named for the networks that they open.
in_open_network if policy.sites[target.network]

reachable if {
	input.operation == "LoadResource"
	loadable
} else if {
	input.operation == "SignIn"
	signin_page
} else if {
	not input.operation in {"LoadResource", "SignIn"}
	openable
} else if {
	# A provider keeps the pictures and files of its answers on its resource hosts.
	input.operation == "Download"
	policy.resources_for[input.provider][target.domains[_]]
}

loadable if {
	in_open_network
} else if {
	listed
} else if {
	policy.resources == "any"
	target.network == "public"
}

openable if {
	in_open_network
} else if {
	policy.pages[target.domains[_]]
	not is_signin_host
}

# A sign-in host is still one when a wider domain is allowed, as auth.example.com is under example.com.
is_signin_host if {
	some i
	policy.signin[target.domains[i]]
	every domain in array.slice(target.domains, 0, i + 1) {
		not policy.pages[domain]
	}
}

# The owner's identity provider serves their web apps too; the rest are for providers' tabs.
signin_page if policy.signin_own[target.domains[_]]

signin_page if {
	input.provider != ""
	policy.signin_shared[target.domains[_]]
}

signin_page if policy.signin_for[input.provider][target.domains[_]]

signin_page if {
	input.provider != ""
	policy.challenge[target.domains[_]]
	not shares_host_with_challenge
}

signin_page if {
	input.provider != ""
	policy.challenge[target.domains[_]]
	target.routes[0].in == "path"
	target.routes[0].words[0] in {"recaptcha", "sorry"}
}

# These hosts serve much besides reCAPTCHA.
shares_host_with_challenge if target.domains[_] in {"www.google.com", "www.gstatic.com"}

unreachable := objection(22, "signin.unlisted", reason, add(item, "signin_domains")) if {
	input.operation == "SignIn"
	reason := sprintf("%s is not a sign-in host of this provider", [target.host])
} else := objection(22, "address.private", reason, allow_item) if {
	target.network != "public"
	not listed
	reason := sprintf("%s is a %s address that the policy does not name", [item, target.network])
} else := objection(22, "domain.unlisted", reason, allow_item) if {
	not listed
	reason := sprintf("%s is not among the sites that the policy allows", [target.host])
} else := objection(22, "domain.signin", reason, allow_item) if {
	is_signin_host
	reason := sprintf("%s is a sign-in host, which only the human may use", [target.host])
} else := objection(22, "domain.resource_only", reason, allow_item) if {
	reason := sprintf("Pages may load resources from %s, but it may not be opened", [item])
}

# The narrowest list item that names the target.
item := target.host if {
	target.network == "public"
} else := target.origin

allow_item := add(item, "resource_domains") if {
	input.operation == "LoadResource"
} else := add(item, "signin_domains") if {
	input.operation == "SignIn"
} else := add(item, "only_domains") if {
	policy.exclusive
} else := add(item, "allow_domains") if {
	policy.has_file
} else := sprintf("start the server with --allow-domain %s", [item]) if {
	is_signin_host
} else := sprintf("run `webpuppet-mcp allow %s`, or start the server with --allow-domain %s", [item, item])

denials contains objection(23, "url.insecure", "The policy allows only HTTPS", allow_http) if {
	policy.https_only
	unencrypted
	not named_loopback_origin
}

unencrypted if input.scheme in {"http", "ws"}

# A browser tunnels ws:// like HTTPS, and only the port tells them apart.
unencrypted if {
	input.operation == "LoadResource"
	target.port == 80
}

named_loopback_origin if {
	target.network == "loopback"
	some domain in target.domains
	startswith(domain, "http://")
	policy.listed[domain]
}

allow_http := allow_item if {
	target.network == "loopback"
} else := sprintf("use the https address or %s", [set_key("https_only", false)])

denials contains objection(24, "address.private", reason, remedy) if {
	address.network != "public"
	not expected_address
	reason := sprintf("%s leads to %s, a %s address", [target.host, address.host, address.network])
	remedy := add(concat(" and ", missing_names), "resource_domains")
}

expected_address if address.host == target.host

# A name such as localhost or wiki.internal already implies its network.
expected_address if address.network == target.network

# Otherwise both must be named: any site could point its own name at an address that is allowed.
expected_address if count(missing_names) == 0

missing_names contains target.host if not listed

missing_names contains address.host if not address_listed

address_listed if policy.listed[address.domains[_]]
