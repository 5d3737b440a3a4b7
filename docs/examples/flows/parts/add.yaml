# Adds the to-do that TODO names.
- tapOn: What needs to be done?
- inputText: ${TODO}
- pressKey: Enter
- assertVisible: ${TODO}
