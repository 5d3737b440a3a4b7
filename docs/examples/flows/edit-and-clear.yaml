version: 1
name: Edit a to-do, then remove them all
url: http://127.0.0.1:8080/
---
- repeat:
    times: 2
    commands:
      - runFlow: {file: parts/add.yaml, env: {TODO: Walk the dog}}
- doubleTapOn: {text: Walk the dog, index: 1}
- eraseText: 3
- inputText: cat
- pressKey: Enter
- assertVisible: Walk the cat
- repeat:
    while: {visible: {role: listitem, text: Walk the .*}, timeout: 200}
    commands:
      - tapOn: {css: .destroy, index: 0}
- assertNotVisible: .* left
