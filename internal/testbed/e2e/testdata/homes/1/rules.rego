package webpuppet.custom

deny contains "The shop's admin pages are off limits" if {
	input.url.scheme == "https"
	input.url.host == "shop.example.com"
	startswith(input.url.path, "/admin")
}

ask contains "This looks like a purchase" if {
	input.operation == "Click"
	input.risk == 3
	input.tool == "webpuppet_click"
	input.element.role == "button"
	input.element.name == "Take it"
}
