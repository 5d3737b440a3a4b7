version: 1
id: copilot
name: Microsoft Copilot
kind: chat
url: https://copilot.microsoft.com/
conversation: '^/(chats|chat/conversation)/[\w-]+([/?#]|$)'
min_interval: 3s
stealth: true
hosts:
  pages: [copilot.microsoft.com, copilot.com, copilot.cloud.microsoft]
  resources: [bing.com, substrate.office.com, res.public.onecdn.static.microsoft, svc.cloud.microsoft]
  signin: [login.live.com, login.microsoftonline.com]
capabilities: {conversations: true, files: true, vision: true, search: true, code: true, models: true}
# The Microsoft 365 chat app, to which the site now leads, comes first.
selectors:
  composer: ['#m365-chat-editor-target-element', textarea#userInput, '[data-testid=composer-input]']
  send: ['[data-testid=submit-button]']
  generating: ['[data-testid=stop-button]']
  finished: ['[data-testid=CopyButtonTestId]', '[data-testid=copy-ai-message-button]']
  user_turn: [.fai-UserMessage, '[data-content=user-message]']
  turn: ['[data-testid=copilot-message-div]', .fai-CopilotMessage, '[data-testid=ai-message]']
  body: ['[data-testid=markdown-reply]', '[class~="group/ai-message-item"]']
  leave_out: ['[data-copy=false]']
  code_block: ['div:has(> .rounded-t-xl):has(pre)']
  code_language: ['.rounded-t-xl span.capitalize']
  file_input: ['[data-testid=composer-file-input]']
