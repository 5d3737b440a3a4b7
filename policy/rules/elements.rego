# An element can escalate an action to a riskier operation than the one requested.
package webpuppet.guard

import input.element
import input.policy

# An escalated request must pass as every one of its operations, so that no fact can loosen a decision.
operations := {input.operation} | escalated

operation := riskiest if {
	[risk, riskiest] := max({[policy.risks[op], op] | some op in escalated})
	risk > policy.risks[input.operation]
} else := input.operation

acts_on_element if input.operation in {
	"AttachFile", "Click", "ContinueConversation", "NewConversation",
	"SendPrompt", "SubmitForm", "TypeText", "UploadFile",
}

escalated contains "SubmitForm" if {
	element.submits
	input.operation in {"Click", "TypeText"}
}

escalated contains "ChangePassword" if {
	"new-password" in element.autocomplete
	acts_on_element
}

escalated contains "ModifyPayment" if {
	some token in element.autocomplete
	startswith(token, "cc-")
	acts_on_element
}

# A label must be the phrase and little else, so that a chat titled "How to delete an account" does not match.
escalated contains op if {
	element.labels
	acts_on_element
	some op, phrase in action_phrases
	pattern := concat("", [`(?m)^[^\pL\n]*`, label_prefix, `(`, phrase, `)([^\pL\n]*$|`, label_suffix, `)`])
	regex.match(pattern, element.labels)
}

escalated contains op if {
	element.labels
	acts_on_element
	some op, field in field_labels
	regex.match(concat("", [`(?m)^[^\pL\n]*(`, field, `)`]), element.labels)
}

# A bare "Delete" or "OK" takes its meaning from its dialog, or the words beside it.
escalated contains op if {
	element.context
	acts_on_element
	regex.match(confirmation, element.name)
	some op, phrase in action_phrases
	regex.match(phrase, element.context)
}
