version: 1
extends: secure
allow_operations: [Click, TypeText, SubmitForm, ExecuteScript]
ask_operations: [UploadFile]
deny_operations: [ReadCookies]
max_risk: 7
sites: [providers]
allow_domains: [shop.example.com]
deny_domains: [grok.com]
resource_domains: [cdn.example.com]
signin_domains: [sso.example.com]
resources: listed
https_only: true
account_pages: deny
