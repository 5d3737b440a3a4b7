# A request is allowed when no rule objects to it. The input is built in builtin.go.
package webpuppet.guard

verdict := {"operation": operation, "operations": operations, "denials": denials, "asks": asks}

objection(rank, rule, reason, remedy) := {"rank": rank, "rule": rule, "reason": reason, "remedy": remedy}

# The remedy that adds an item to a list of the policy file.
add(item, key) := sprintf("add %s to %s in %s", [item, key, input.policy.file])

remove(item, key) := sprintf("remove %s from %s in %s", [item, key, input.policy.file])

set_key(key, value) := sprintf("set `%s: %v` in %s", [key, value, input.policy.file])
