# Naming an app is what grants launching it. No list of operations does.
package webpuppet.guard

import input.policy

denials contains objection(40, "app.unlisted", "The owner has not named this app", "start the server with --allow-app PATH") if {
	input.operation == "LaunchApp"
	not names_app
}

names_app if policy.apps[input.app]

names_app if {
	input.app == ""
	count(policy.apps) > 0
}

waived(o) if {
	input.operation == "LaunchApp"
	o.rule in {"operation.unlisted", "risk.exceeded"}
}
