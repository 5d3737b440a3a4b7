# Prompts to the providers, and nothing else.
version: 1
extends: none
allow_operations: [
  ReadStatus, ControlSession, LoadResource, SignIn,
  Navigate, ReadContent, Screenshot, Download,
  SendPrompt, ReadResponse, NewConversation, ContinueConversation, AttachFile,
]
deny_operations: [
  ExportData, ModifyBrowserSettings, ModifyAccountSettings, ClearBrowsingData, CancelSubscription,
  FileSystemAccess, DeleteAccount, ChangePassword, RevokeTokens, ModifyPayment,
]
max_risk: 5
sites: [providers]
resources: listed
https_only: true
account_pages: deny
