version: 1
id: mistral
name: Mistral Le Chat
kind: chat
url: https://chat.mistral.ai/chat
conversation: '^/(chat|work)/[0-9a-f][0-9a-f-]*([/?#]|$)'
min_interval: 3s
stealth: true
hosts:
  pages: [chat.mistral.ai]
  resources: [mistral.ai, static-assets.mistralai.com]
  signin: [auth.mistral.ai]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true}
selectors:
  composer: ['form div.ProseMirror[contenteditable=true]', 'div.ProseMirror[contenteditable=true]']
  send: ['form:has(.ProseMirror) button[type=submit]:not(:empty, [aria-label^=Stop])']
  generating: ['form button[aria-label^=Stop]:not([aria-label*=record i])']
  finished: ['[data-message-author-role=assistant] button:is([aria-label=Rewrite], [aria-label=Like])']
  user_turn: ['[data-message-author-role=user]']
  turn: ['[data-message-author-role=assistant]']
  body: ['[data-message-part-type=answer]']
  leave_out: ['[id^=collapsible-content-]', '[id^=collapsible-trigger-]', .rich-table-title-bar]
  code_block: ['pre:has([data-testid=code-block])', '[data-testid=code-block]:not(pre *)']
  code_language: ['.sticky span.font-medium']
  file_input: ['input[name=file-upload]']
