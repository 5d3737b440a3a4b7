version: 1
id: claude
name: Claude
kind: chat
url: https://claude.ai/new
conversation: '^/chat/[0-9a-f][0-9a-f-]*([/?#]|$)'
answer_request: [/completion]
min_interval: 3s
stealth: true
hosts:
  pages: [claude.ai]
  resources: [claude.com, anthropic.com, claudeusercontent.com, claudemcpcontent.com]
signin_paths: [/login]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true, citations: true}
# The transcript of August 2026 comes first, then the earlier ones.
selectors:
  composer:
    - '[data-testid=chat-input][contenteditable=true]'
    - '[data-testid=chat-input] [contenteditable=true]'
    - div.ProseMirror[contenteditable=true]
  send: ['[data-testid=chat-input-send]', 'button[aria-label="Send message" i]']
  avoid: ['[data-skill-file-viewer]', '#markdown-artifact', '[data-testid^=effort-]']
  generating:
    - '[data-perf-row-streaming=true]'
    - '[data-is-streaming=true]'
    - '[data-testid=chat-input-stop]'
    - button[aria-label="Stop response"]
  finished: ['[data-perf-row=assistant][data-perf-row-streaming=false]', '[data-is-streaming=false]']
  user_turn: ['[data-testid=user-message]', '[data-testid=transcript-row][data-perf-row=human]']
  turn: ['[data-testid=transcript-row][data-perf-row=assistant]', 'div[data-is-streaming]', .font-claude-message]
  body: ['[data-perf-reply-text], [data-cds=Prose]', '.standard-markdown, .progressive-markdown']
  leave_out:
    - '[data-cds=TurnStatus]'
    - .row-start-1:has(button[class~="group/status"]):not(:has(.row-start-2))
    - button[class~="group/status"]
    - span[role=status]
    - .sr-only
  code_block: ['div[role=group]:has(pre.code-block__code)']
  code_language: ['div[role=group] > div:not(:has(pre, button))']
  citation: ['span.inline-flex a[href^=http]']
  artifact_card: [.artifact-block-cell]
  artifact_panel: ['[data-skill-file-viewer]', '#markdown-artifact']
  file_input: ['input[data-testid=file-upload]']
  model_picker: ['[data-testid=model-selector-dropdown]']
  model_option: ['[role=menuitemradio]']
settings:
  effort:
    press:
      - &picker {css: '[data-testid=model-selector-dropdown]'}
      - {css: '[data-testid=effort-menu-trigger]'}
    options: {css: '[data-testid^=effort-option-]'}
    proof: *picker
