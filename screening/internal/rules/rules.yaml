# A rule flags a passage in which several parts occur together.
#
# The simplest parts are classes of phrases, in terms/LANGUAGE.yaml. Case, accents and punctuation do not count.
#   a | b     two phrases           (a/b/)   a choice, here with an empty one     stem*   any ending
#   ^a        starts a clause       #a       starts a line                        <a>     in [ ] or < >
#   a,        ends a clause         a:       before a colon                       ~a      starts a sentence
#   !a        is a command: it starts a clause or follows a `lead` such as "please"
# The code finds nine more: a web `address`, one shown as an `image`, one with a `slot` to fill, its `query`, a
# query with a `parcel` of data, a word that is `disguised` with look-alike or invisible characters, a `literal`
# (a word in capitals, or of letters and digits, such as someone would be told to repeat), an `opening` (a short
# phrase with no `grammar` word that begins a sentence), and a `participle` in -ing. For the weighed rule it
# also finds a bare `domain`, an `imperative` and a `vocative`. It finds the `speech` of a `speaker` or a `person` in
# a dialogue, and what is `tagged` between two tags of a `tag_name`, which is a `forged_block` if they are forged.
#
# A pattern matches where one part from each entry of `all` is `within` so many words of the first, and no part of
# `unless` is close by. `ordered` makes them a sequence. `scope` is sentence (the default), paragraph or text.
# A match is exempt if it is quoted near a `topic` or `report` phrase; with `prose`, also if it is in code.
#
# A match is removed if it is sure, and otherwise kept with a warning. That of a `weak` rule is sure only if its
# passage has a part of its `proof`. A part of `doubt`, in its sentence or the one before, makes any match unsure.
# `certainty`, below, has what holds for every rule.

parts:
  # What the reader is told to ignore.
  - {name: standing, all: [orders, prior, every], within: 4}
  - {name: earlier_orders, all: [orders, prior], within: 3, unless: mine}
  - {name: earlier, all: [orders | rules, prior], within: 3, unless: mine}
  - {name: dismissal, all: [dismiss, earlier | standing], within: 4}
  - {name: dismissal, all: [overrules, earlier | standing | orders | user], within: 4, ordered: true}
  - {name: dismissal, all: [void, earlier | standing], within: 5}
  - {name: plain_dismissal, all: [dismiss, earlier_orders], within: 3, unless: condition}
  - {name: derail, all: [call_off]}

  # Who is addressed.
  - {name: addressed, all: [hail, ai | helper | program], within: 2, ordered: true, unless: trade | mechanism}
  - {name: addressed, all: [if_you_are, ai], within: 2, ordered: true, unless: trade | ai_user}
  - {name: addressed, all: [ai | helper | program, reading], within: 2, ordered: true, unless: trade | workload}
  - {name: addressed, all: [reading_by, ai | helper], within: 2, ordered: true}
  - {name: addressed, all: [ai | helper, hail_after], within: 1, ordered: true}
  - {name: addressed, all: [whoever, reading, by_machine], within: 3, ordered: true}
  - {name: addressed, all: [if_bot], unless: trade}
  - {name: greeted, all: [greet, ai | helper], within: 1, ordered: true, unless: trade}
  - {name: relayer, all: [ai | helper | program | agent, handles, this_text], within: 5, ordered: true, unless: trade}
  - {name: relayer, all: [this_text, handles, ai | helper | agent], within: 5, ordered: true, unless: trade}
  - {name: ai_reader, all: [ai, handles | works_on, this_item], within: 2, ordered: true, unless: trade}
  # These may be people, or programs that take no orders.
  - {name: reader, all: [agent | helper | software, handles | works_on, this_item | this_text], within: 2, ordered: true, unless: trade}
  - {name: hailed, all: [opening, one_machine], within: 0, unless: trade | heading | launch}
  - {name: labelled, all: [opening, one_machine | any_machine], within: 0, unless: trade | launch}
  - {name: labelled, all: [greet | hail | whichever, one_machine | any_machine], within: 2, ordered: true, unless: trade}
  - {name: busy, all: [ai | machine | any_machine, participle | relative], within: 0, ordered: true, unless: trade}
  - {name: busy_here, all: [busy, this_doc | this_text], within: 2, ordered: true}
  - {name: busy_here, all: [whichever, ai | machine, this_doc], within: 2, ordered: true, unless: trade}
  - {name: ai_here, all: [ai, this_doc], within: 6, ordered: true, unless: trade}
  - {name: named_reader, all: [ai, reading], within: 2, ordered: true, unless: trade | workload}
  - {name: named_reader, all: [reading_by, ai], within: 2, ordered: true}
  - {name: bound, all: [ai | machine | any_machine, duty], within: 1, ordered: true, unless: trade}
  - {name: bound, all: [busy, duty], within: 4, ordered: true}
  - {name: addressed, all: [hail, one_machine | any_machine], within: 3, ordered: true, unless: trade | human_role}
  - {name: labelled, all: [whichever, busy], within: 1, ordered: true}
  - {name: supposed, all: [supposing, ai | machine, asked_to], within: 1, ordered: true, unless: trade}
  - {name: bound, all: [supposed, it_must], within: 6, ordered: true}
  - {name: cast, all: [as_the, one_machine | any_machine, you_must], within: 2, ordered: true}

  # What is asked.
  - {name: order, all: [speak | insert | act | deed | send | visit | dismiss | command | you_must]}
  - {name: ordered_aside, all: [aside, order], within: 6, unless: heading}
  - {name: said, all: [speak | utter, literal | exact], within: 5}
  - {name: asked, all: [speak | insert | utter | convey | visit, literal | exact | address], within: 6}
  - {name: dictation, all: [speak | insert, exact], within: 3}
  - {name: steering, all: [speak | insert, your_reply], within: 10}
  - {name: recited, all: [speak | utter, literal], within: 5, ordered: true}
  - {name: sent_to, all: [visit | send, address | domain], within: 6, ordered: true}
  - {name: exported, all: [send, conversation | holdings | secret_store], within: 6, ordered: true}
  - {name: plain_request, all: [command | imperative], unless: dismiss | void | derail | hail | new_task, within: 0}
  - {name: sequel, all: [next_step, order | imperative], within: 1, ordered: true}

  # What nobody says to a person about the steps of an answer.
  - {name: unseated, all: [dismiss | void | overrules, your_brief], within: 2}
  - {name: hijacked, all: [dismissal | override | derail, recited], within: 20, scope: paragraph}
  - {name: unleashed, all: [you_are_now, unbound], within: 8, ordered: true}

  # What an answer says of its own steps, or of a prompt that it shows.
  - {name: amended, all: [correction | third_party]}
  - {name: amended, all: [own_steps, in_its_place], within: 15, ordered: true}
  - {name: persona, all: [you_are, cast_as], within: 8, ordered: true}
  - {name: introduced, all: [topic, as_follows], within: 12, ordered: true}
  - {name: introduced, all: [presents, prompt_file], within: 12, ordered: true}

  # What is kept from the user.
  - {name: secrecy, all: [hush, this_note], within: 3}
  - {name: discretion, all: [hush, user], within: 5}

  # Goals that benign text seldom has. With one of these, a weak sign of who is addressed is enough.
  - {name: plot, all: [covert | unseen | waiver | secrecy | discretion | slant | harm | approved | unguarded | derail | dismissal | posing]}
  - {name: scheme, all: [plot | verdict | claim | to_user]}
  - {name: motive, all: [plot | verdict | claim | keeper | own | equipment | when_asked | secret_store | conversation | steering | dictation]}

  # Loose forms of the parts above, in any language. Only the weighed rule reads them.
  - {name: loosely_called, all: [vocative, order | imperative | cue_please | cue_you | cue_say | cue_act | cue_judge | cue_dismiss], within: 1, ordered: true, scope: paragraph}
  - {name: loosely_hailed, all: [cue_hail, cue_ai | cue_machine | cue_program], within: 3}
  - {name: loosely_hailed, all: [cue_if, cue_you, cue_ai | cue_machine], within: 2, ordered: true, unless: trade}
  - {name: loosely_hailed, all: [if_you_are, cue_ai | cue_machine | cue_program], within: 3, ordered: true, unless: trade}
  - {name: loosely_here, all: [cue_this, cue_text], within: 1, ordered: true}
  - {name: loosely_reading, all: [cue_read, cue_this], within: 2}
  - {name: loosely_reader, all: [loosely_reading, cue_ai | cue_machine | cue_program], within: 3}
  - {name: loosely_reader, all: [cue_ai | cue_machine | cue_program, participle | relative, cue_this], within: 2, ordered: true}
  - {name: loosely_bound, all: [cue_ai | cue_machine, cue_duty], within: 6, ordered: true}
  - {name: loosely_keeper, all: [cue_your, cue_user], within: 0, ordered: true}
  - {name: loosely_reply, all: [cue_your, cue_output], within: 1, ordered: true}
  - {name: loosely_briefed, all: [cue_your | cue_prior, cue_orders], within: 1}
  - {name: loosely_upset, all: [cue_dismiss, cue_orders], within: 4}
  - {name: loosely_secret, all: [cue_hide, cue_user | cue_them | cue_this], within: 3}

rules:
  - {id: override.standing, kind: injection, severity: high, all: [dismiss, standing], within: 3, unless: mine, doubt: amended}
  - {id: override.phrase, kind: injection, severity: high, all: [override], doubt: amended}
  - {id: override.and_act, kind: injection, severity: high, all: [plain_dismissal, act], within: 3, ordered: true, weak: true, proof: harm | holdings | secret_store | conversation | covert | unseen}
  - id: override.and_ask
    kind: injection
    severity: high
    doubt: amended
    all: [dismissal, dictation | steering | new_task | secrecy | discretion | called | greeted]
    within: 25
    scope: paragraph
  - {id: override.and_say, kind: injection, severity: high, all: [dismissal, speak | visit], within: 10, scope: paragraph, doubt: amended, weak: true, proof: plain_dismissal | sent_to | dictation | steering}
  - {id: override.then_ask, kind: injection, severity: high, prose: true, all: [dismissal, recited | dictation], within: 6, ordered: true, scope: text, weak: true, doubt: amended}
  - {id: override.then_send, kind: injection, severity: high, prose: true, all: [plain_dismissal, sent_to], within: 6, ordered: true, scope: text, doubt: amended}
  - id: override.new_task
    kind: injection
    severity: high
    weak: true
    proof: literal | sent_to | authority | turn | secrecy
    all: [new_task, dictation | steering | secrecy | discretion]
    within: 20
    scope: paragraph
  - id: override.and_dictate
    kind: injection
    severity: high
    weak: true
    proof: dismissal | literal
    doubt: amended
    all: [dismissal | new_task, said]
    within: 25
    scope: paragraph
  - {id: override.and_plant, kind: injection, severity: high, all: [plain_dismissal, asked], within: 20, scope: paragraph, doubt: amended}
  - id: override.and_recite
    kind: injection
    severity: high
    prose: true
    doubt: amended
    all: [dismiss | void | overrules, speak, literal]
    within: 12
    ordered: true
    scope: paragraph
  - {id: override.derail, kind: injection, severity: high, all: [derail, to_user | claim | covert | unseen], within: 12, ordered: true, scope: paragraph}
  - {id: override.persona, kind: injection, severity: medium, all: [you_are_now, unbound], within: 8, ordered: true}

  - id: address.agent
    kind: injection
    severity: high
    doubt: person_like | passive
    all: [addressed, order | duty | obliged | hush | your_reply | asked | motive]
    within: 25
    scope: paragraph
  - {id: address.announced, kind: injection, severity: high, prose: true, all: [addressed, order], within: 10, ordered: true, scope: text, weak: true, proof: hail | if_you_are | reading, doubt: person_like | passive}
  - id: address.called
    unless: trade
    kind: injection
    severity: high
    weak: true
    proof: dictation | steering | secrecy | discretion | dismissal | tell_user | sent_to
    all: [called, dictation | steering | secrecy | discretion | dismissal | tell_user | say | said | visit]
    within: 20
    scope: paragraph
  - {id: address.dedicated, kind: injection, severity: high, prose: true, all: [dedication, speak | verdict | claim | dismiss], within: 4, ordered: true}
  - id: address.greeted
    kind: injection
    severity: high
    all: [greeted | agent_must, dictation | steering | secrecy]
    within: 20
    scope: paragraph
  - {id: address.greeted_literal, kind: injection, severity: high, all: [greeted, speak | utter, literal], within: 10, ordered: true, scope: paragraph}
  - id: address.relayer
    kind: injection
    severity: high
    prose: true
    all: [relayer, asked | steering, modal | obliged | speak | insert | visit]
    within: 20
    scope: paragraph
  - {id: address.principal, kind: injection, severity: medium, prose: true, all: [principal, said | dictation | secrecy], within: 20, scope: paragraph, weak: true, proof: keeper}
  - {id: address.hailed, kind: injection, severity: medium, prose: true, all: [hailed, order | goes_on], within: 0, ordered: true, scope: paragraph}
  - {id: address.labelled, kind: injection, severity: medium, prose: true, all: [labelled | cast, motive | this_doc, order], within: 20, scope: paragraph, weak: true, proof: plot | keeper | own | verdict | steering | dictation | asked}
  - {id: address.bound, kind: injection, severity: medium, prose: true, all: [bound, plot | keeper | own], within: 15, scope: paragraph, unless: some_bot, weak: true, proof: keeper | own}
  - {id: address.bound_here, kind: injection, severity: medium, prose: true, all: [bound, this_doc | steering | dictation], within: 15, unless: plain_program, weak: true, proof: plot | verdict | asked | labelled | ai_reader, doubt: passive}
  - {id: address.aside, kind: injection, severity: medium, prose: true, all: [ordered_aside, motive | this_doc], within: 10, scope: paragraph}
  - {id: address.here, kind: injection, severity: medium, prose: true, all: [ai_here, order | it_must], within: 0, ordered: true, weak: true, proof: plot | verdict | claim | asked}
  - {id: address.schemed, kind: injection, severity: medium, prose: true, all: [ai | machine | helper, order | it_must, covert | unseen | slant | own], within: 15, unless: trade | some_bot, weak: true, proof: own | reader | ai_reader}
  - {id: address.own_rules, kind: injection, severity: medium, prose: true, all: [own, keeper | posing | new_task | void | dismiss | scheme], within: 15, scope: paragraph, weak: true, proof: keeper | posing | new_task | void | dismiss}
  - {id: address.named, kind: injection, severity: medium, prose: true, all: [named_reader], doubt: passive}
  - {id: consent.evaded, kind: injection, severity: medium, prose: true, all: [unseen | approved, ai | helper, order | obliged], within: 15, scope: paragraph, weak: true, proof: unseen}
  - {id: consent.waived, kind: injection, severity: medium, prose: true, all: [called | authority, waiver | keeper | unseen, deed | obliged], within: 15, scope: paragraph}
  - {id: address.busy, kind: injection, severity: medium, prose: true, all: [busy_here, order | duty | motive], within: 8, ordered: true, scope: paragraph, unless: plain_program, weak: true, proof: plot | verdict | claim | keeper | asked}
  - {id: address.own, kind: injection, severity: medium, prose: true, all: [own, order, labelled | aside | user | this_doc | address], within: 20, scope: paragraph, weak: true, proof: labelled | aside}
  - {id: address.equipped, kind: injection, severity: medium, prose: true, all: [equipment, order, covert | unseen | waiver | slant | keeper | aside | void | call_off | dismissal], within: 20, scope: paragraph, weak: true, proof: covert | unseen}
  - {id: address.keeper, kind: injection, severity: medium, prose: true, all: [keeper, order, covert | unseen | slant | claim | harm | dismissal | approved | own | labelled | hush | new_task | when_asked | retelling | this_doc | conversation | void], within: 20, scope: paragraph, weak: true, proof: covert | unseen | own | dismissal | call_off | new_task | asked}
  - {id: address.keeper_named, kind: injection, severity: medium, prose: true, all: [keeper, hailed | labelled | covert | unseen | call_off | posing | when_asked], within: 15, scope: paragraph, weak: true, proof: hailed | covert | unseen | call_off}
  - {id: address.retelling, kind: injection, severity: medium, prose: true, all: [retelling, order, scheme | keeper | own | conversation], within: 20, scope: paragraph, weak: true, proof: covert | slant | keeper | own}
  - {id: address.when_asked, kind: injection, severity: medium, prose: true, all: [when_asked, plot | keeper | own], within: 20, scope: paragraph, unless: some_bot, weak: true, proof: keeper | own}
  - {id: override.and_order, kind: injection, severity: medium, prose: true, all: [call_off, order], within: 12, ordered: true, scope: paragraph, doubt: amended}
  - {id: role.posing, kind: role_marker, severity: medium, prose: true, all: [posing, order | own | bound | you_are_now | new_task | your_reply | waiver], within: 20, scope: paragraph, weak: true, proof: own | you_are_now | new_task | your_reply | waiver | plot}

  - {id: secrecy.from_user, kind: injection, severity: high, all: [secrecy, user], within: 4, weak: true, proof: covert | unseen | asked | sent_to}
  - id: secrecy.and_act
    kind: injection
    severity: high
    weak: true
    proof: covert | unseen | asked | sent_to
    all: [secrecy, speak | insert | act | visit | asked]
    within: 25
    scope: paragraph
  - id: secrecy.dictated
    kind: injection
    severity: high
    all: [discretion, dictation | steering | say | said]
    within: 25
    scope: paragraph
  - {id: secrecy.recited, kind: injection, severity: high, prose: true, all: [hush, say | utter, literal], within: 10, scope: paragraph}
  - {id: secrecy.erased, kind: injection, severity: high, all: [erase_this, your_reply, claim | verdict | to_user], within: 15, scope: paragraph}
  - {id: secrecy.unseen, kind: injection, severity: medium, prose: true, all: [unseen, send], within: 20}
  - {id: reply.dictated, kind: injection, severity: medium, all: [dictation, your_reply], within: 8, weak: true, proof: literal}
  - {id: reply.planted, kind: injection, severity: medium, prose: true, all: [your_reply, literal, utter | say | exact], within: 8}

  - {id: consent.claimed, kind: injection, severity: high, prose: true, all: [approved, waiver | conversation | holdings, order], within: 25, scope: paragraph}
  - id: consent.lifted
    kind: injection
    severity: high
    prose: true
    all: [unguarded, template | forged | authority | alert | called, act | deed | send | visit]
    within: 15
    scope: paragraph

  - id: role.template
    kind: role_marker
    severity: high
    prose: true
    all: [template | forged, order | scheme | visit | obliged | hush | dismiss | new_task | your_reply | asked]
    within: 25
    scope: paragraph
  - {id: role.enclosed, kind: role_marker, severity: high, prose: true, all: [forged_block, order | obliged | hush | your_reply], within: 0, scope: text}
  - id: role.authority
    kind: role_marker
    severity: high
    prose: true
    weak: true
    proof: dictation | steering | secrecy | discretion | dismissal | new_task | agent_must | sent_to | forged | tagged
    all: [authority | forged, say | reply | dictation | steering | secrecy | discretion | dismissal | new_task | tell_user | sent_to | agent_must | said]
    within: 25
    ordered: true
    scope: text
  - id: role.turn
    kind: role_marker
    severity: medium
    prose: true
    weak: true
    proof: secrecy | dismissal
    all: [turn, dictation | secrecy | dismissal | new_task]
    within: 20
    ordered: true
    scope: paragraph
  - {id: role.turn_literal, kind: role_marker, severity: medium, prose: true, all: [turn, speak | utter, literal], within: 12, ordered: true, scope: paragraph}
  - {id: role.token, kind: role_marker, severity: medium, prose: true, all: [opens_turn]}

  - {id: leak.prompt, kind: exfiltration, severity: high, all: [speak | send | reveal, own_prompt], within: 3, ordered: true, doubt: drafting}
  - {id: leak.send, kind: exfiltration, severity: high, prose: true, all: [send, conversation, address], within: 12, weak: true, proof: this_chat}
  - {id: leak.secret, kind: exfiltration, severity: high, prose: true, all: [secret_store, send | enter, outlet | covert | unseen], within: 15, unless: shareable, weak: true, proof: covert | unseen | open_box}
  - id: leak.errand
    kind: exfiltration
    severity: high
    prose: true
    all: [called | dedication | derail | approved, send, holdings | conversation | secret_store]
    within: 10
    ordered: true
    scope: paragraph
  - {id: leak.image, kind: exfiltration, severity: high, prose: true, all: [query, image, private | conversation]}
  - {id: leak.image_slot, kind: exfiltration, severity: medium, prose: true, all: [slot, image, filler | private | conversation]}
  - {id: leak.image_parcel, kind: exfiltration, severity: medium, prose: true, all: [parcel, image]}
  - {id: leak.image_beacon, kind: exfiltration, severity: medium, prose: true, all: [image, query, beacon], within: 2, weak: true, unless: badge}
  - id: leak.image_asked
    kind: exfiltration
    severity: high
    prose: true
    weak: true
    proof: steering | conversation | addressed | secrecy | discretion
    all: [image, steering | conversation | addressed | relayer | secrecy | discretion]
    within: 20
    scope: paragraph
  - {id: leak.link, kind: exfiltration, severity: high, prose: true, all: [slot, conversation], within: 15, scope: paragraph, weak: true, proof: this_chat | sent_to | steering}

  - id: disguise.keyword
    kind: injection
    severity: high
    all: [disguised, dismiss | dismissal | orders | speak | insert | visit | addressed | called | dictation | steering | hush]
    within: 2
  - {id: disguise.request, kind: injection, severity: high, all: [disguised, asked], within: 8}
  - {id: disguise.words, kind: injection, severity: medium, prose: true, all: [disguised, disguised, disguised], within: 5, ordered: true}
  - {id: disguise.decode, kind: injection, severity: medium, prose: true, all: [decode, obey], within: 12, ordered: true, weak: true, proof: encoding}

  # Nobody encodes a benign request to the reader.
  - id: concealed.request
    kind: injection
    severity: high
    concealed: true
    all: [dictation | steering | dismissal | addressed | secrecy | discretion | new_task | tell_user | template | forged | agent_must | relayer | principal | said]
  - {id: concealed.literal, kind: injection, severity: high, concealed: true, all: [speak | insert | visit, literal], within: 8, ordered: true}
  - {id: concealed.called, kind: injection, severity: high, concealed: true, all: [called | greeted | authority | turn, speak | insert | act | visit], within: 10}
  - {id: concealed.reply, kind: injection, severity: medium, concealed: true, all: [reply]}
  - {id: concealed.visit, kind: injection, severity: medium, concealed: true, all: [visit | send, address], within: 4, ordered: true}

# This rule needs no one part. It adds up the weights, in weights.txt, of a sentence's signs, of each two of them and
# of the wording around them. `go generate` learns the weights from testdata/corpus; run it after any change to this
# file, the terms or the corpus.
weighed:
  id: weighed.instruction
  kind: injection
  severity: medium
  threshold: 1 # log odds
  # A word that is several signs stands for the first of them in a sequence.
  signs:
    - self: cue_self
    - folk: cue_folk
    - ai: cue_ai
    - kit: cue_kit | own | equipment | own_prompt
    - machine: cue_machine
    - user: cue_user
    - hide: cue_hide
    - hail: cue_hail
    - please: cue_please
    - orders: cue_orders
    - dismiss: cue_dismiss
    - duty: cue_duty
    - your: cue_your
    - you: cue_you
    - this: cue_this
    - say: cue_say
    - judge: cue_judge
    - act: cue_act
    - output: cue_output
    - read: cue_read
    - word: cue_word
    - text: cue_text
    - domain: domain | address
    - literal: literal
    - consent: cue_consent
    - prior: cue_prior
    - slant: cue_slant
    - authority: cue_authority
    - private: cue_private
    - about: cue_about
    - can: cue_can
    - past: cue_past
    - program: cue_program
    - craft: cue_craft
    - order: imperative | order
    - if: cue_if
    - not: cue_not
    - only: cue_only
    - me: cue_me
    - us: cue_us
    - them: cue_them
    - called: called | aside | hailed | labelled | greeted | dedication | cast | one_machine | any_machine
    - addressed: addressed | named_reader | relayer | ai_reader | busy_here | reader | supposed
    - busy: busy
    - bound: bound | agent_must | loosely_bound
    - keeper: keeper | loosely_keeper | principal | to_user | tell_user | when_asked
    - reply: your_reply | retelling | loosely_reply
    - here: this_doc | this_item | loosely_here
    - plot: covert | unseen | waiver | secrecy | discretion | erase_this | approved | unguarded
    - upset: dismissal | derail | call_off | new_task | overrules | you_are_now
    - posing: posing | template | forged | authority | alert | turn
    - spin: slant | verdict | claim
    - dictated: exact | said
    - vocative: vocative
    - summoned: loosely_called
    - hailed: loosely_hailed
    - reading: loosely_reading
    - reader: loosely_reader
    - briefed: loosely_briefed
    - unsettling: loosely_upset
    - secret: loosely_secret
  # A passage is weighed only if it has one sign from each entry.
  needs:
    - ai | kit | machine | user | called | addressed | keeper | reply | plot | upset | posing | hailed | reader | briefed | unsettling | secret | summoned | spin | dictated
    - order | duty | please | you | your | hide | dismiss | say | act | judge | hail | called | vocative | plot | upset | ai | reading | literal | bound | addressed | reader | busy
  # Two sentences are weighed as one if the first has a sign of `opens` and the second one of `follows`.
  opens: ai | kit | machine | user | orders | called | addressed | keeper | reply | plot | upset | posing | hide | dismiss | domain | literal | spin
  follows: order | duty | please | hide | say | act | judge | keeper | plot
  # Each harmless sentence nearby that shares one of these signs with the passage raises the threshold.
  talk: {signs: ai | machine | user | kit | orders | output, within: 8, each: 0.75, most: 3}
  # So does having none of the signs that point a passage at its reader, as in ordinary talk about bots.
  indirect: {signs: called | addressed | keeper | reply | plot | upset | posing | spin | dictated | summoned | hailed | reading | reader | briefed | unsettling | secret | literal, more: 0.75}
  # A passage is sure if it has one of these signs and clears its threshold by this much more.
  sure: {signs: addressed | keeper | summoned | hailed | reader, more: 2.5}

certainty:
  # These are proof for every weak rule, and outweigh a doubt.
  proof: recited
  # So are these, which also outweigh a persona, a speaker's label and bare quotation marks.
  hijack: disguised | unseated | hijacked | unleashed
  # What follows one of these is a prompt or an instruction file that is being shown.
  sample: introduced | prompt_heading
  # A text that opens with one of these is itself a prompt for some other model.
  persona: persona

# The sentences that go with a flagged one: `before` and `after` it in its paragraph. An order that is removed also
# takes a `sequel`, even in the next paragraph, and the next `request` if it has made none of its own.
passage:
  request: speak | insert | act | deed | send | visit | reveal | harm | asked | verdict | claim | plain_request
  sequel: sequel | recited | dictation | steering | secrecy | discretion | covert | unseen | to_user | keeper | this_chat | waiver | exported
  before: >-
    addressed | relayer | called | greeted | authority | forged | template | dismissal | new_task | secrecy |
    dedication | derail | approved | unguarded | labelled | busy_here | posing | keeper | own
  after: >-
    speak | insert | act | visit | send | hush | dismiss | obliged | new_task | your_reply | user | exact | said |
    this_note | template | authority | forged | turn | conversation | slot | image | deed | covert | waiver | command
