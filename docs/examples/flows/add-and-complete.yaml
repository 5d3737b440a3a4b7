version: 1
name: Add three to-dos and complete one
url: http://127.0.0.1:8080/
env:
  FIRST: Buy milk
---
- runFlow: {file: parts/add.yaml, env: {TODO: "${FIRST}"}}
- runFlow: {file: parts/add.yaml, env: {TODO: Walk the dog}}
- runFlow: {file: parts/add.yaml, env: {TODO: Pay rent}}
- assertVisible: 3 items left
- tapOn:
    role: checkbox
    childOf: {role: listitem, text: "${FIRST}.*"}
- assertVisible: 2 items left
- tapOn: {role: link, text: Active}
- assertNotVisible: ${FIRST}
- takeScreenshot: todos-active
