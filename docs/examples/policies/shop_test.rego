package webpuppet.custom_test

import data.webpuppet.custom

test_admin_is_denied if {
	count(custom.deny) == 1 with input as {"url": {"host": "shop.example.com", "path": "/Admin/users"}}
}

test_catalogue_is_not_denied if {
	count(custom.deny) == 0 with input as {"url": {"host": "shop.example.com", "path": "/shoes"}}
}

test_buying_asks if {
	count(custom.ask) == 1 with input as {"operation": "Click", "element": {"role": "button", "name": "Buy now"}}
}
