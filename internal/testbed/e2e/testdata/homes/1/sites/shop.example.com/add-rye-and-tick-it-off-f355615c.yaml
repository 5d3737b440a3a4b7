version: 1
name: Add "${ITEM}" and tick it off
url: https://shop.example.com/
env:
  ITEM: Rye
---
- tapOn:
    id: new-item
    text: New item
- inputText: ${ITEM}
- tapOn:
    id: add
    text: Add
- tapOn:
    role: checkbox
    text: ${ITEM}
- assertPage:
    has: ${ITEM}
- assertPage:
    element:
      text: ${ITEM}
      checked: true
