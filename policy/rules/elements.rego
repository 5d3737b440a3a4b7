# An element's label can show that an action is a riskier operation than it was asked as.
package webpuppet.guard

import input.policy

operation := raised if {
	input.label
	input.operation in acts_on_element
	[risk, raised] := max({[policy.risks[op], op] |
		some op, pattern in labels
		regex.match(pattern, input.label)
	})
	risk > policy.risks[input.operation]
} else := input.operation

acts_on_element := {
	"AttachFile", "Click", "ContinueConversation", "NewConversation",
	"SendPrompt", "SubmitForm", "TypeText", "UploadFile",
}

# Each matches from the start of a label, so that a chat titled "How to delete an account" does not.
labels := {
	"DeleteAccount": `^\PL*(yes,? )?(permanently )?(delete|close|deactivate|terminate) (my |your |this |the )?(account|organi[sz]ation)(\PL*$| (and|for|now|permanently)\b| forever\b)`,
	"ChangePassword": `^\PL*((change|update|reset|set) (my |your |a )?(new )?|(confirm |repeat )?new )password\b`,
	"ModifyPayment": `^\PL*((add|update|change|edit|remove|delete) (a |my |your )?(new )?(payment|billing|credit card)\b|(credit )?card number\b|cv[cv]\b)`,
	"RevokeTokens": `^\PL*(revoke\b|(delete|regenerate) (api |access |secret )(key|token)|(log|sign) ?out (of )?all\b)`,
	"CancelSubscription": `^\PL*(yes,? )?(cancel|end) (my |your )?(subscription|plan|membership)\b`,
	"ExportData": `^\PL*(export|download) (all )?(my|your|account) data\b`,
	"DeleteConversation": `^\PL*(delete|clear) (all |this )?(chat|conversation|thread)s?\b`,
}
