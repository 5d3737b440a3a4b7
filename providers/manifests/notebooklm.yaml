version: 1
id: notebooklm
name: NotebookLM
aliases: [notebook]
kind: chat
url: https://notebook.google.com/
conversation: '^(/[^?#]*)?/notebook/[0-9a-f][0-9a-f-]*([/?#]|$)'
needs_conversation: true
min_interval: 3s
stealth: true
hosts:
  pages: [notebook.google.com, notebooklm.google.com, notebook.cloud.google.com, notebooklm.cloud.google.com]
  resources: [gstatic.com, googleusercontent.com, googleapis.com, clients6.google.com, www.google.com, apis.google.com, ogs.google.com]
  signin: [accounts.google.com, consent.google.com, accounts.youtube.com]
capabilities: {conversations: true, files: true, citations: true}
selectors:
  composer: [textarea.query-box-input, chat-panel query-box textarea]
  send: ['button.submit-button:not(.actions-enter-button)']
  avoid: [.actions-enter-button, button.add-source-button]
  generating: [div.thinking-message]
  finished: [.to-user-container .message-actions button.xap-copy-to-clipboard]
  user_turn: [.from-user-container]
  turn: [.to-user-container]
  body: [.message-text-content]
  leave_out: [thinking-chain-view, .thinking-chain, .thinking-message, mat-icon, .notebook-summary]
  citation: [button.citation-marker]
settings:
  source:
    press: [{css: button.add-source-button}, {css: button.drop-zone-icon-button, text: upload}]
    proof: {css: .single-source-container}
