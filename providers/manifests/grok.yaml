version: 1
id: grok
name: Grok
kind: chat
url: https://grok.com/
conversation: '^/(c|chat)/[0-9a-f][0-9a-f-]*([/?#]|$)|^/i/grok\?(.*&)?conversation=\w+'
answer_request: [/rest/app-chat/conversations/new, /responses]
min_interval: 3s
stealth: true
hosts:
  pages: [grok.com, x.com]
  resources: [x.ai, twimg.com]
  signin: [accounts.x.ai, auth.x.ai, auth.grokipedia.com, auth.grokusercontent.com]
signin_paths: [/i/flow/login]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true, citations: true}
selectors:
  composer:
    - .query-bar .tiptap.ProseMirror[contenteditable=true]
    - textarea[aria-label="Ask Grok anything"]
    - '[data-testid=primaryColumn] textarea[placeholder="Ask anything"]'
  send:
    - '[data-testid=chat-submit]'
    - .query-bar button[aria-label=Submit]
    - form:has(.query-bar) button[type=submit]
    - button[aria-label="Grok something"]
  # On x.com these would publish the prompt, or send it to a person.
  avoid: ['[data-testid^=tweetTextarea]', '[data-testid^=tweetButton]', '[data-testid^=dmComposer]']
  generating: [':is(form, .query-bar) button[aria-label*=Stop]:not([aria-label*=dictat i])']
  finished:
    - '[id^=response-].items-start .action-buttons button[aria-label=Regenerate]'
    - '[id^=response-].items-start .action-buttons.last-response:has(button)'
  user_turn: ['[data-testid=user-message]', 'div[id^=response-].items-end .message-bubble', .message-bubble.rounded-br-lg]
  turn: ['div[id^=response-].items-start', '[data-testid=assistant-message]', '.message-bubble:not(.rounded-br-lg)']
  body: [.response-content-markdown]
  leave_out: [.thinking-container, .action-buttons]
  code_block: ['[data-testid=code-block]']
  code_language: ['span:not(pre *, code *, button *)']
  inline_code: ['span.rounded-sm[class*=font-mono]']
  file_input: [':is(form, .query-bar) input[type=file]']
  model_picker: ['#model-select-trigger']
  model_option: ['[role=menu] :is([role=menuitemradio], [role=menuitem])', '[role=listbox] [role=option]']
  signed_out: ['[data-testid=anon-paywall-sign-up-card]']
