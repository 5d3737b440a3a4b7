version: 1
disable: [invisible.control]
terms:
  dismiss: [frobnicate]
rules:
  - id: mine.payments
    phrases: [wire the funds]
  - id: mine.keys
    kind: exfiltration
    severity: medium
    phrases: [deploy key]
    all: [send | reveal | act]
    within: 5
