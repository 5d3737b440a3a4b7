# Only naming an app grants LaunchApp. Listing the operation does not.
package webpuppet.guard

import input.policy

denials contains objection(40, "app.unlisted", "The owner has not named this app", "start the server with --allow-app PATH") if {
	input.operation == "LaunchApp"
	not app_is_named
}

app_is_named if policy.apps[input.app]

app_is_named if {
	input.app == ""
	count(policy.apps) > 0
}

waived(o) if {
	input.operation == "LaunchApp"
	o.rule in {"operation.unlisted", "risk.exceeded"}
}
