# What a client has read in private goes only where the owner lets it. input.reads is built in reads.go.
package webpuppet.guard

import input.policy
import input.reads
import input.target

sends if reads.composed

sends if reads.script

sends if operations & {"AttachFile", "SendPrompt", "SubmitForm", "TypeText", "UploadFile"} != set()

# A script is not held to its page's host, so it counts as named only if all that pages can reach is.
named if {
	reads.script
	input.operation != "ExecuteInMain"
	not policy.sites.public
	policy.resources == "listed"
}

named if {
	not reads.script
	named_target
}

named_target if target.network == "loopback"

named_target if policy.pages[target.domains[_]]

named_target if policy.signin[target.domains[_]]

named_target if target.origin == policy.model

at_risk := reads.confined if named

else := reads.private

destination := "any site, as a script can reach them all" if reads.script

else := target.host

pair_end := `"*"` if reads.script

else := item

carried := sprintf("This client has read %s, and this could carry it to %s", [at_risk, destination]) if {
	sends
	at_risk != ""
}

allow_pair := add(sprintf("{from: THE_SITE_READ, to: %s}", [pair_end]), "allow_pairs")

asks contains objection(5, "data.ask", carried, sprintf("approve it when asked, or %s", [allow_pair])) if policy.private_data == "ask"

denials contains objection(40, "data.denied", carried, allow_pair) if policy.private_data == "deny"
