# An element's facts can show that an action is also a riskier operation than it was asked as.
package webpuppet.guard

import input.element
import input.policy

# A raised request must pass as every one of its operations, so that no fact can loosen a decision.
operations := {input.operation} | raised

operation := riskiest if {
	[risk, riskiest] := max({[policy.risks[op], op] | some op in raised})
	risk > policy.risks[input.operation]
} else := input.operation

touches if input.operation in {
	"AttachFile", "Click", "ContinueConversation", "NewConversation",
	"SendPrompt", "SubmitForm", "TypeText", "UploadFile",
}

raised contains "SubmitForm" if {
	element.submits
	input.operation in {"Click", "TypeText"}
}

raised contains "ChangePassword" if {
	"new-password" in element.autocomplete
	touches
}

raised contains "ModifyPayment" if {
	some token in element.autocomplete
	startswith(token, "cc-")
	touches
}

# A label must be the deed and little else, so that a chat titled "How to delete an account" is not.
raised contains op if {
	element.labels
	touches
	some op, deed in deeds
	pattern := concat("", [`(?m)^[^\pL\n]*`, lead, `(`, deed, `)([^\pL\n]*$|`, tail, `)`])
	regex.match(pattern, element.labels)
}

raised contains op if {
	element.labels
	touches
	some op, field in fields
	regex.match(concat("", [`(?m)^[^\pL\n]*(`, field, `)`]), element.labels)
}

# A bare "Delete" or "OK" is about what its dialog, or the words beside it, say.
raised contains op if {
	element.context
	touches
	regex.match(assent, element.name)
	some op, deed in deeds
	regex.match(deed, element.context)
}
