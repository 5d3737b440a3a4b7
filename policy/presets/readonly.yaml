# Looking at any public site, without acting on it.
version: 1
extends: none
allow_operations: [
  ReadStatus, ControlSession, LoadResource, SignIn,
  Navigate, ReadContent, Screenshot, ReadResponse,
]
deny_operations: [
  ExportData, ModifyBrowserSettings, ModifyAccountSettings, ClearBrowsingData, CancelSubscription,
  FileSystemAccess, DeleteAccount, ChangePassword, RevokeTokens, ModifyPayment,
]
max_risk: 3
sites: [providers, public]
resources: listed
https_only: true
account_pages: allow
