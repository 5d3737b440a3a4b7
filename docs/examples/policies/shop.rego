package webpuppet.custom

deny contains "The shop's admin pages are off limits" if {
	input.url.host == "shop.example.com"
	startswith(lower(input.url.path), "/admin")
}

ask contains "This looks like a purchase" if {
	input.operation == "Click"
	regex.match(`(?i)\b(buy|pay|place order)\b`, input.element.name)
}
