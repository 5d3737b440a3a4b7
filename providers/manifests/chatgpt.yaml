version: 1
id: chatgpt
name: ChatGPT
aliases: [openai]
kind: chat
url: https://chatgpt.com/
conversation: '^(/g/[^/]+)?/c/[0-9a-f][0-9a-f-]*([/?#]|$)'
throwaway: '^(/g/[^/]+)?/c/WEB(:|%3A)|^/uc/'
answer_request: [/backend-api/f/conversation]
min_interval: 3s
stealth: true
hosts:
  pages: [chatgpt.com]
  resources: [openai.com, oaistatic.com, oaiusercontent.com, oaistatsig.com, cdn.workos.com, images.workoscdn.com]
  signin: [auth.openai.com, forwarder.workos.com, setup.workos.com]
signin_paths: [/auth/]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true, citations: true}
# The layout of September 2026 comes first, then the earlier one.
selectors:
  composer:
    - form[data-chatgpt-composer] [data-composer-markdown][role=textbox]
    - textarea#mobile-composer-prompt
    - 'form #prompt-textarea'
    - form textarea[name=prompt]
  send:
    - '[data-chatgpt-composer] button[type=submit]:not([aria-label^=Stop])'
    - button[data-composer-submit]
    - '[data-testid=send-button]'
    - '#composer-submit-button:not([data-testid=stop-button])'
  mode_switch: ['[aria-label="Composer mode"] [aria-pressed]']
  avoid: ['[data-testid=chatgpt-writing-block]']
  generating:
    - '[data-chatgpt-composer] button[aria-label^=Stop]:not([aria-label*=dictat i])'
    - '[data-testid=stop-button]'
  finished:
    - '[data-talvt-turn-state=complete]'
    - button[aria-label="Regenerate response"]
    - li[data-message-role=assistant][data-message-complete]:not([data-message-complete=false])
    - '[data-turn=assistant] [data-testid=copy-turn-action-button]'
    - '[data-testid=good-response-turn-action-button]'
  user_turn: ['[data-user-message-bubble]', '[data-message-author-role=user]', 'li[data-message-role=user]']
  turn:
    - '[data-content-search-unit-key$=":assistant"]'
    - '[data-chatgpt-search-unit-key$=":assistant"]'
    - '[data-testid^=conversation-turn-][data-turn=assistant]'
    - '[data-testid^=conversation-turn-]:has([data-message-author-role=assistant])'
    - li[data-message-role=assistant]
  body: ['[data-markdown-text-style]', '[data-message-author-role=assistant] .markdown']
  leave_out: ['h4[data-conversation-role]', '[data-markdown-copy=exclude]', .sr-only]
  # Its commentary is styled like an answer, and stands outside the answer's unit.
  thinking: ['[data-markdown-text-tone]:not([data-content-search-unit-key$=":assistant"] *, [data-chatgpt-search-unit-key$=":assistant"] *)']
  code_block: ['[data-markdown-copy=code-block]', 'pre:has(.cm-content)']
  code_language: ['[data-markdown-copy=exclude] > :first-child:not(button)', '.sticky div.font-medium']
  citation: ['[data-testid=webpage-citation-pill]']
  background_work: ['iframe[title="internal://deep-research"]']
  file_input:
    - '[data-chatgpt-composer] input[type=file][aria-label="Attach files"]'
    - input#upload-files
    - '[data-chatgpt-composer] input[type=file]:not([accept^=image])'
  uploading: ['[data-composer-attachments] :is([aria-busy=true], [role=progressbar])']
  model_picker:
    - button[data-composer-navigation-target=reasoning]
    - button[aria-label="Select ChatGPT model"]
    - button.__composer-pill[aria-haspopup=menu]
    - '[data-testid=model-switcher-dropdown-button]'
  model_option:
    - '[data-testid^=model-switcher-]:not([aria-haspopup], [data-testid$=dropdown-button])'
    - '[role=menu] :is([role=menuitemradio], [role=menuitem]):not([data-reasoning-slider])'
  model_submenu: ['[data-model-picker-view=simple] [data-model-picker-view-toggle]', '[data-model-picker-view-toggle]:not([data-model-picker-view=advanced] *)']
  signed_out: ['[data-testid=login-button]', '#modal-no-auth-login', '#modal-expired-session']
  limit: ['#modal-no-auth-soft-rate-limit-inline-auth']
