version: 1
id: gemini
name: Gemini
kind: chat
url: https://gemini.google.com/app
conversation: '^(/u/\d+)?/app/[0-9a-f]+([/?#]|$)'
answer_request: [StreamGenerate]
min_interval: 3s
stealth: true
hosts:
  pages: [gemini.google.com]
  resources: [gstatic.com, googleusercontent.com, googleapis.com, clients6.google.com, www.google.com, apis.google.com, ogs.google.com]
  signin: [accounts.google.com, consent.google.com, accounts.youtube.com]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true, citations: true}
selectors:
  composer: ['rich-textarea .ql-editor[contenteditable=true]']
  send: ['.send-button:not(.stop) button', 'button.send-button:not(.stop)', 'button[aria-label="Send message"]']
  avoid: [.ql-clipboard, immersive-panel]
  generating: [.send-button.stop, '.send-button mat-icon[fonticon=stop]', 'model-response [aria-busy=true]']
  finished:
    - .response-footer.complete
    - model-response:has(message-content .markdown[aria-busy=false]) message-actions [data-test-id=copy-button]
  user_turn: [user-query]
  turn: [model-response]
  body: [message-content .markdown]
  leave_out:
    - model-thoughts
    - thinking-overlay
    - .table-footer
    - sources-list
    - .cdk-visually-hidden
    - freemium-rag-disclaimer, freemium-file-upload-near-quota-disclaimer, freemium-file-upload-quota-exceeded-disclaimer
  code_block: [code-block]
  code_language: [.code-block-decoration > span]
  citation: [source-inline-chip, sources-carousel-inline]
  artifact_card: [immersive-entry-chip]
  artifact_panel: [immersive-panel]
  picture_download: ['button[aria-label="Download full size image"]']
  background_work: [deep-research-confirmation-widget]
  research_start: ['deep-research-confirmation-widget [data-test-id=confirm-button]', 'button[aria-label="Start research"]']
  research_working: [deep-research-processing-indicator]
  research_report: ['#extended-response-markdown-content', 'deep-research-immersive-panel message-content .markdown:not(thinking-panel *)']
  research_sources:
    - 'deep-research-source-lists :is(.used-sources, #used-sources-list) a[href]'
    - deep-research-source-lists a[href]:not(.unused-sources *)
  file_button:
    - button[aria-label="Upload & tools"]
    - button[aria-label="Open upload file menu"]
    - '[data-test-id=local-images-files-uploader-button]'
    - .hidden-local-file-upload-button
  model_picker: ['[data-test-id=bard-mode-menu-button]']
  model_option: ['gem-menu-item[data-test-id^=bard-mode-option-]', .bard-mode-list-button]
  # The account menu of a signed-in page links to the same host, but not to ServiceLogin.
  signed_out: ['a[href^="https://accounts.google.com/ServiceLogin"]:not(.conversation-container a)']
settings:
  effort:
    press:
      - &picker {css: '[data-test-id=bard-mode-menu-button]'}
      - {css: '[role^=menuitem]', text: Thinking level}
    options: {css: '[role^=menuitem]:not([data-test-id], [aria-haspopup])'}
    proof: *picker
  research:
    press:
      - &tools {css: 'button[aria-label="Upload & tools"]'}
      - &more {css: 'button, [role^=menuitem]', text: More tools}
      - {css: &tool 'toolbox-drawer-item[role], toolbox-drawer-item [role^=menuitem]', text: Deep research}
    proof: {css: 'button[aria-label^=Deselect][aria-label*=research i]'}
  image:
    press: [*tools, *more, {css: *tool, text: Create image}]
    proof: {css: 'button[aria-label^=Deselect][aria-label*=image i]'}
  temporary:
    press: [{css: 'temp-chat-button button, [data-test-id=temp-chat-button]'}]
    proof: {css: .temporary-chat-card}
