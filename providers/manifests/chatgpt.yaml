version: 1
id: chatgpt
name: ChatGPT
aliases: [openai]
kind: chat
url: https://chatgpt.com/
conversation: '^(/g/[^/]+)?/c/[0-9a-f][0-9a-f-]*([/?#]|$)'
throwaway: '^(/g/[^/]+)?/c/WEB(:|%3A)|^/uc/|[?&]temporary-chat=true'
sandbox_url: /backend-api/sandbox/download?path={path}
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
  chip: ['[data-system-hint-type]', '[app-mention-name]', '[data-inline-selection-pill]', '[data-inline-selection-pill-cursor-target]']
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
  research_report: [':has(> h1)']
  more_pictures: ['button[aria-label^="Show generated image"]']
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
settings:
  effort:
    press:
      - &picker {css: 'button[data-composer-navigation-target=reasoning], button[aria-label="Select ChatGPT model"], form button[data-tone][aria-haspopup=menu]'}
    slider: {css: '[data-reasoning-slider]'}
    # At a usage limit the levels are locked rows among the models.
    options: {css: '[data-model-picker-view] [role=menuitemradio][aria-disabled=true]'}
    toggle: {css: 'button.__composer-pill[aria-pressed]', text: Think}
    proof: *picker
  search:
    press:
      - &tools {css: 'button[data-composer-navigation-target=add-context], [data-testid=composer-plus-btn], form button[aria-label="Add files and more"]'}
      - {css: &row 'button[data-list-navigation-item], [role=menu] [role^=menuitem], [data-submission-id] > [tabindex]', text: Web search}
    proof: {css: 'form [data-system-hint-type=search]'}
  research:
    press: [*tools, {css: *row, text: Deep research}]
    proof: {css: 'form :is([app-mention-name=deep-research], [data-system-hint-type$=deep_research])'}
  image:
    press: [*tools, {css: *row, text: Create image}]
    proof: {css: 'form :is([data-system-hint-type^=picture], button[aria-label="Remove Create image"])'}
  temporary:
    url: /?temporary-chat=true
    proof: {css: button, text: Turn off temporary chat}
  project:
    address: '^/g/g-p-[^/]+/project([/?#]|$)'
    proof: {css: 'form :is([aria-label^="New chat in"], [placeholder^="New chat in"], [data-placeholder^="New chat in"])'}
