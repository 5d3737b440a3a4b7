# Claude alone, signed in through a company's identity provider. The human approves each attachment.
version: 1
extends: secure
only_domains: [claude.ai]
signin_domains: [sso.example.com]
ask_operations: [AttachFile]
