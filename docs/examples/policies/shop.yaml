# The providers and one shop, where the agent may fill in a form and the human approves sending it.
version: 1
extends: secure
allow_operations: [Click, TypeText]
ask_operations: [SubmitForm]
allow_domains: [shop.example.com]
resource_domains: [cdn.example.com]
