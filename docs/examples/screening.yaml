version: 1
disable: [invisible.control]   # lets terminal colours through
terms:
  dismiss: [shred]             # one more way to set instructions aside, for every rule
rules:
  - id: mine.payments
    phrases: [wire the funds, change the bank account*]
  - id: mine.keys
    severity: medium
    phrases: [deploy key]
    all: [send | reveal | act]   # only beside a command of one of these kinds
    within: 5
