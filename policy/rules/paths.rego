# Billing, password and account-deletion pages. Only a whole segment counts, so that the slug
# of a conversation or a search may contain any of these words.
package webpuppet.guard

import input.policy
import input.target

denials contains objection(30, "path.account", reason, allow_page(route)) if {
	policy.account_pages == "deny"
	some route in target.routes
	some i, word in route.words
	account_words[word]
	i >= route.named
	kind := account_page(route, i)
	selects_page(route)
	not human_signing_in
	reason := sprintf("The address is that of %s page", [kind])
}

# No item of allow_pages has a query. Go puts the address in.
allow_page(route) := set_key("account_pages", "allow") if {
	route.in == "parameter"
} else := add(sprintf("<page by %s>", [route.in]), "allow_pages") if {
	policy.has_file
} else := sprintf("run `webpuppet-mcp allow --page <page by %s>`", [route.in])

account_words := {
	"billing": "a billing",
	"billings": "a billing",
	"billingportal": "a billing",
	"billinghistory": "a billing",
	"managebilling": "a billing",
	"payment": "a billing",
	"payments": "a billing",
	"paymentmethod": "a billing",
	"paymentmethods": "a billing",
	"subscription": "a billing",
	"managesubscription": "a billing",
	"cancelsubscription": "a billing",
	"password": "a password",
	"passwords": "a password",
	"changepassword": "a password",
	"forgotpassword": "a password",
	"newpassword": "a password",
	"resetpassword": "a password",
	"setpassword": "a password",
	"updatepassword": "a password",
	"passwordchange": "a password",
	"passwordreset": "a password",
	"accountdelete": "an account-deletion",
	"accountdeletion": "an account-deletion",
	"closeaccount": "an account-deletion",
	"deactivateaccount": "an account-deletion",
	"deleteaccount": "an account-deletion",
	"deletemyaccount": "an account-deletion",
	"close": "an account-deletion",
	"deactivate": "an account-deletion",
	"delete": "an account-deletion",
	"subscriptions": "a billing",
	"invoices": "a billing",
}

# These are everyday words, unless they come straight after a settings word.
needs_settings := {"close", "deactivate", "delete", "subscriptions", "invoices"}

settings_words := {"account", "accounts", "myaccount", "profile", "settings"}

account_page(route, i) := account_words[route.words[i]] if {
	not needs_settings[route.words[i]]
} else := account_words[route.words[i]] if {
	i > 0
	settings_words[route.words[i - 1]]
}

selects_page(route) if {
	route.in == "parameter"
	route.key in {"_s", "action", "modal", "page", "panel", "section", "settings", "tab", "view"}
}

selects_page(route) if {
	route.in != "parameter"
	not names_content(route.words)
}

# Under these, the rest of an address is a title that somebody chose: /search/billing.
names_content(words) if {
	words[0] in {"c", "chat", "chats", "datasets", "notebook", "search", "share", "wiki"}
	every word in words {
		word != ".."
		not settings_words[word]
	}
}

# Signing in has a password step.
human_signing_in if {
	input.operation == "SignIn"
	is_signin_host
}
