version: 1
id: team
name: Team chat
aliases: [crew]
kind: chat
url: https://chat.example.com/new
conversation: '^/c/\w+'
needs_conversation: false
answer_request: [/api/answer]
min_interval: 2s
hosts:
  pages: [chat.example.com]
  resources: [static.example.net]
  signin: [login.example.net]
signin_paths: [/login]
capabilities: {conversations: true, files: true, vision: false, search: false, code: true, models: true, citations: true}
selectors:
  composer: ['#prompt']
  send: ['button[type=submit]']
  turn: [.answer]
  citation: [a.source]
  file_input: ['input[type=file]']
  model_picker: ['#model']
  model_option: ['[role=option]']
