# A request is allowed when no rule objects to it. The input is built in builtin.go.
package webpuppet.guard

verdict := {"operation": operation, "operations": operations, "denials": unwaived(denials), "asks": unwaived(asks)}

unwaived(objections) := {o | some o in objections; not waived(o)}

# Naming a browser with --connect grants attaching to it, unless that is explicitly denied.
waived(o) if {
	input.operation == "AttachBrowser"
	input.policy.browser != ""
	object.get(input, ["target", "origin"], input.policy.browser) == input.policy.browser
	not o.rule in {"operation.denied", "domain.denied", "url.scheme"}
}

# Naming a model's endpoint allows it for prompts and their contents, and nothing else.
waived(o) if {
	input.operation in {"SendPrompt", "SendSecret", "AttachFile"}
	input.provider == ""
	input.target.origin == input.policy.model
	o.rule in {"domain.unlisted", "domain.resource_only", "address.private", "url.insecure"}
}

# The agent does not open a frame, and its connection is checked as LoadResource. Only its path is checked here.
waived(o) if {
	input.frame
	o.rule in {
		"operation.denied", "operation.unlisted", "operation.ask", "risk.exceeded",
		"domain.denied", "domain.unlisted", "domain.resource_only", "domain.signin", "address.private", "url.insecure",
	}
}

# A browser itself stops a web page from framing other schemes, but an app might not.
waived(o) if {
	input.frame
	input.app == ""
	o.rule == "url.scheme"
}

# Signing in has a password step, which may be in a frame.
waived(o) if {
	input.frame
	o.rule == "path.account"
	is_signin_host
}

objection(rank, rule, reason, remedy) := {"rank": rank, "rule": rule, "reason": reason, "remedy": remedy}

# The remedy that adds an item to a list of the policy file.
add(item, key) := sprintf("add %s to %s in %s", [item, key, input.policy.file])

remove(item, key) := sprintf("remove %s from %s in %s", [item, key, input.policy.file])

set_key(key, value) := sprintf("set `%s: %v` in %s", [key, value, input.policy.file])
