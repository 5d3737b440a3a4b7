package webpuppet.guard_test

import data.webpuppet.guard

policy := {
	"file": "p.yaml",
	"risks": {
		"Navigate": 1, "SignIn": 1, "LoadResource": 0, "ReadContent": 0, "Click": 3, "SendSecret": 3, "TypeText": 4, "SubmitForm": 5,
		"DeleteConversation": 6, "ExportData": 7, "CancelSubscription": 9,
		"DeleteAccount": 10, "ChangePassword": 10, "ModifyPayment": 10, "RevokeTokens": 10,
	},
	"granted": {"Navigate", "SignIn", "LoadResource", "ReadContent", "Click", "SubmitForm", "DeleteConversation", "DeleteAccount"},
	"ask": {"SubmitForm"},
	"deny": {"DeleteAccount"},
	"preset_deny": {"DeleteAccount"},
	"max_risk": 5,
	"sites": {"providers"},
	"resources": "listed",
	"https_only": true,
	"account_pages": "deny",
	"listed": {"chat.test", "cdn.test", "auth.chat.test"},
	"pages": {"chat.test"},
	"denied": {"old.chat.test"},
	"signin": {"auth.chat.test"},
	"signin_for": {"chat": {"auth.chat.test"}},
	"signin_shared": set(),
	"challenge": set(),
}

judge(request) := v if {
	v := guard.verdict with input as object.union({"policy": policy, "provider": "chat"}, request)
}

rules(request) := {d.rule | some d in v.denials} if v := judge(request)

at(op, domains, words) := {"operation": op, "scheme": "https", "target": {
	"host": domains[0], "port": 443, "origin": "", "network": "public", "domains": domains,
	"routes": [{"in": "path", "key": "", "words": words, "named": 0}],
}}

home := at("Navigate", ["chat.test"], [])

test_listed_page_is_allowed if rules(home) == set()

test_deny_beats_allow if rules({"operation": "DeleteAccount"}) == {"operation.denied"}

test_unlisted_operation if rules({"operation": "TypeText"}) == {"operation.unlisted"}

test_risk_limit if rules({"operation": "DeleteConversation"}) == {"risk.exceeded"}

test_ask if {
	v := judge({"operation": "SubmitForm"})
	count(v.denials) == 0
	count(v.asks) == 1
}

test_denied_subdomain if rules(at("Navigate", ["old.chat.test", "chat.test"], [])) == {"domain.denied"}

test_resource_host_is_not_a_page if {
	rules(at("LoadResource", ["cdn.test"], [])) == set()
	rules(at("Navigate", ["cdn.test"], [])) == {"domain.resource_only"}
}

test_signin_host_is_for_the_human if {
	rules(at("SignIn", ["auth.chat.test", "chat.test"], ["password"])) == set()
	rules(at("ReadContent", ["auth.chat.test", "chat.test"], [])) == {"domain.signin"}
}

test_signin_host_belongs_to_one_provider if {
	rules(object.union(at("SignIn", ["auth.chat.test"], []), {"provider": "other"})) == {"signin.unlisted"}
}

test_plain_http if rules(object.union(home, {"scheme": "http"})) == {"url.insecure"}

test_other_scheme if rules({"operation": "Navigate", "scheme": "file", "blank": false}) == {"url.scheme"}

test_public_name_with_private_address if {
	address := {"host": "10.0.0.1", "network": "private", "domains": ["10.0.0.1"]}
	rules(object.union(home, {"address": address})) == {"address.private"}
}

test_account_pages if {
	rules(at("Navigate", ["chat.test"], ["settings", "billing"])) == {"path.account"}
	rules(at("Navigate", ["chat.test"], ["search", "billing"])) == set()
}

test_labels_raise_a_click if {
	every label, op in {
		"delete account": "DeleteAccount",
		"🗑 permanently delete my account": "DeleteAccount",
		"new password": "ChangePassword",
		"card number": "ModifyPayment",
		"log out of all devices": "RevokeTokens",
		"cancel plan": "CancelSubscription",
		"export my data": "ExportData",
		"delete all chats": "DeleteConversation",
		"delete": "Click",
		"how to delete my account": "Click",
		"close account menu": "Click",
	} {
		judge({"operation": "Click", "element": {"labels": label}}).operation == op
	}
}

test_reading_a_label_raises_nothing if {
	judge({"operation": "ReadContent", "element": {"labels": "delete account"}}).operation == "ReadContent"
}

test_an_unlisted_secret_asks if {
	v := judge({"operation": "SendSecret"})
	count(v.denials) == 0
	{a.rule | some a in v.asks} == {"secret.ask"}
}
