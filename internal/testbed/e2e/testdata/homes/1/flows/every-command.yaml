version: 1
name: Every command
url: https://shop.example.com/
tags: [smoke]
env:
  ITEM: Rye
---
- launchApp
- tapOn: {role: button, text: "Add.*", index: 0, enabled: true, childOf: {id: list}, optional: true}
- tapOn: {point: "50%, 50%", repeat: 2, delay: 100}
- doubleTapOn: {css: li, timeout: 2s}
- inputText: ${ITEM}
- eraseText: 3
- pressKey: Enter
- assertVisible: {label: New item, value: '${OTHER || "Oats"}', focused: true}
- assertNotVisible: {text: Milk, checked: true}
- assertPage: {has: to buy, lacks: Error, url: shop}
- extendedWaitUntil: {visible: Done, notVisible: Loading, timeout: 5000}
- scroll
- scrollUntilVisible: {element: Footer, direction: DOWN}
- waitForAnimationToEnd
- takeScreenshot: list
- openLink: /about
- back
- repeat: {times: 2, while: {visible: More}, commands: [{tapOn: More}]}
- runFlow: {file: parts/add.yaml, env: {ITEM: Oats}, when: {notVisible: Oats}}
- evalJs: {script: document.title, as: title}
- assertJs: document.title === ${output.title}
- evalMain: process.pid
- assertMain: process.pid > 0
- prompt: {provider: crew, message: "What goes with ${ITEM}?", context: Be brief, as: answer}
- call: {tool: select, args: {target: {label: Size}, values: [Large]}}
