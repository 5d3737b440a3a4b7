version: 1
id: copilot
name: Microsoft Copilot
kind: chat
url: https://copilot.microsoft.com/
conversation: '^/chats/[\w-]+([/?#]|$)'
min_interval: 3s
hosts:
  pages: [copilot.microsoft.com, copilot.com]
  resources: [bing.com]
  signin: [login.live.com, login.microsoftonline.com]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true}
selectors:
  composer: [textarea#userInput, '[data-testid=composer-input]']
  send: ['[data-testid=submit-button]']
  generating: ['[data-testid=stop-button]']
  finished: ['[data-testid=copy-ai-message-button]']
  user_turn: ['[data-content=user-message]']
  turn: ['[data-testid=ai-message]']
  body: ['[class~="group/ai-message-item"]']
  leave_out: ['[data-copy=false]']
  code_block: ['div:has(> .rounded-t-xl):has(pre)']
  code_language: ['.rounded-t-xl span.capitalize']
  file_input: ['[data-testid=composer-file-input]']
