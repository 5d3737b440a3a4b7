version: 1
id: perplexity
name: Perplexity
kind: chat
url: https://www.perplexity.ai/
conversation: '^/(search|session)/[^/?#]+([?#]|$)'
min_interval: 3s
stealth: true
hosts:
  pages: [perplexity.ai]
  resources: [pplx.ai, pplx-res.cloudinary.com, ppl-ai-file-upload.s3.amazonaws.com]
signin_paths: [/auth/]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true, citations: true}
selectors:
  composer: ['#ask-input[contenteditable=true]', textarea#ask-input]
  send: ['button[aria-label=Submit]']
  generating: ['button[aria-label^=Stop]:not([aria-label*=dictat i], nav *)']
  finished: ['button[aria-label="Rewrite Thread"]', 'button[aria-label=Helpful]']
  user_turn: ['[class~="group/query"]', 'div.bg-subtle.rounded-2xl:not(.prose *, :has(#ask-input, .prose[data-renderer], a))']
  turn: ['[class*="group/final-text"]', 'div[id^=markdown-content-]:has(.prose)', '.prose[data-renderer=lm]', .prose.inline]
  body: ['.prose[data-renderer=lm]', .prose.inline, 'div[id^=markdown-content-] .prose']
  leave_out: [.citation-nbsp]
  code_block: ['pre:has(.codeWrapper)']
  code_language: ['[data-testid=code-language-indicator]']
  citation: ['span.citation[data-pplx-citation-url]']
  file_input: ['input[type=file][multiple]']
  file_button: ['button[aria-label="Add files or tools"]']
  model_picker: ['button[aria-haspopup=menu][aria-label=Model]']
  model_option: ['[role=menu] :is([role=menuitemradio], [role=menuitem])']
  consent: ['[data-testid=consent-dialog]']
settings:
  search:
    press:
      - &modes {css: &trigger '[data-testid=ask-input-mode-toggle-width-wrapper] button[aria-haspopup]'}
      - {css: &mode '[role^=menuitem]', text: Search}
    proof: {css: *trigger, text: Search}
  research:
    press: [*modes, {css: *mode, text: Deep research}]
    proof: {css: *trigger, text: Deep research}
