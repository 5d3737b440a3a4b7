version: 1
id: deepseek
name: DeepSeek
kind: chat
url: https://chat.deepseek.com/
conversation: '^/a/chat/s/[0-9a-f][0-9a-f-]*([/?#]|$)'
min_interval: 3s
stealth: true
hosts:
  pages: [chat.deepseek.com]
  resources: [deepseek.com]
signin_paths: [/sign_in]
capabilities: {conversations: true, files: true, search: true, code: true, models: true}
# Send, Stop and Attach have no labels, and Stop differs from Send by its icon alone.
selectors:
  composer: ['textarea[placeholder*=DeepSeek]']
  send:
    - div[role=button].ds-button--primary
    - div:has(> .ds-toggle-button) + div > div:last-child > .ds-icon-button[role=button]
  finished: ['.ds-message:has(.ds-markdown) ~ .ds-flex:has([role=button])']
  user_turn: ['.ds-message:not(:empty, :has(.ds-markdown, .ds-think-content))']
  turn:
    - '[data-virtual-list-item-key]:has(.ds-markdown, .ds-think-content)'
    - .ds-message:has(.ds-markdown, .ds-think-content)
  body: [.ds-assistant-message-main-content, '.ds-markdown:not(.ds-think-content *)']
  leave_out: [.ds-think-content]
  code_block: [.md-code-block]
  code_language: ['.md-code-block-banner span:not(button *, [role=button] *)']
  file_input: ['input[type=file]']
settings:
  effort:
    toggle: &think {css: .ds-toggle-button, text: DeepThink}
    proof: *think
  search:
    press: [{css: .ds-toggle-button, text: Search}]
    proof: {css: .ds-toggle-button--selected, text: Search}
