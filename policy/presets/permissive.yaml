# Everything that is not destructive, on any public site and on this machine.
version: 1
extends: none
allow_operations: [
  ReadStatus, ControlSession, LoadResource, SignIn,
  Navigate, ReadContent, Screenshot, Download, OpenTab, CloseTab,
  SendPrompt, ReadResponse, NewConversation, ContinueConversation, AttachFile, DeleteConversation,
  Click, TypeText, SubmitForm, UploadFile,
  ReadCookies, ReadStorage, ClipboardAccess, MediaAccess, InterceptTraffic, ExecuteScript, RawCDP, AccessExtensions,
]
deny_operations: [
  ExportData, ModifyBrowserSettings, ModifyAccountSettings, ClearBrowsingData, CancelSubscription,
  FileSystemAccess, DeleteAccount, ChangePassword, RevokeTokens, ModifyPayment,
]
max_risk: 7
sites: [providers, public, loopback]
resources: listed
https_only: false
account_pages: allow
