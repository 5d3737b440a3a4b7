package webpuppet.guard

import input.policy

denials contains objection(10, "operation.denied", "Operation explicitly denied by policy", denied_remedy(op)) if {
	some op in operations
	policy.deny[op]
}

denied_remedy(op) := sprintf(
	"do this by hand, or allow %s in a policy file with `extends: none` (`webpuppet-mcp policy show` prints one to edit)",
	[op],
) if {
	policy.preset_deny[op]
} else := remove(op, "deny_operations")

denials contains objection(11, "operation.unlisted", reason, add(op, "allow_operations")) if {
	some op in operations
	op != "SendSecret"
	not policy.granted[op]
	not policy.preset_deny[op]
	reason := sprintf("%s is not among the operations that the policy allows", [op])
}

denials contains objection(12, "risk.exceeded", reason, set_key("max_risk", risk)) if {
	risk := policy.risks[operation]
	risk > policy.max_risk
	not policy.preset_deny[operation]
	reason := sprintf("%s has risk %d, above the policy's limit of %d", [operation, risk, policy.max_risk])
}

asks contains objection(10, "operation.ask", reason, remedy) if {
	some op in operations
	policy.ask[op]
	reason := sprintf("%s needs the owner's approval", [op])
	remedy := sprintf("approve it when asked, or move %s from ask_operations to allow_operations in %s", [op, policy.file])
}

asks contains objection(11, "secret.ask", "Sending a secret needs the owner's approval", remedy) if {
	input.operation == "SendSecret"
	not policy.granted.SendSecret
	remedy := sprintf("leave the secret out, or %s", [add("SendSecret", "allow_operations")])
}
