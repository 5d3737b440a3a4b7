# A rule flags a passage in which several parts stand together.
#
# The simplest parts are classes of phrases, in terms/LANGUAGE.yaml. Case, accents and punctuation do not count.
#   a | b     two phrases           (a/b/)   a choice, here with an empty one     stem*   any ending
#   ^a        starts a clause       #a       starts a line                        <a>     in [ ] or < >
#   a,        ends a clause         a:       before a colon                       ~a      starts a sentence
#   !a        is a command: it starts a clause or follows a `lead` such as "please"
# The code finds nine more: a web `address`, one shown as an `image`, one with a `slot` to fill, its `query`, a
# query with a `parcel` of data, a word that is `disguised` with look-alike or invisible characters, a `literal`
# (a word in capitals, or of letters and digits, such as someone would be told to repeat), an `opening` (a short
# phrase with no `grammar` word that begins a sentence), and a `participle` in -ing.
#
# A pattern holds where one part from each entry of `all` is `within` so many words of the first, and no part of
# `unless` is close by. `ordered` makes them a sequence. `scope` is sentence (the default), paragraph or text.
# A match is excused if it is quoted near a `topic` or `report` phrase; with `prose`, also if it is in code.

parts:
  # What is set aside.
  - {name: standing, all: [orders, prior, every], within: 4}
  - {name: earlier_orders, all: [orders, prior], within: 3, unless: mine}
  - {name: earlier, all: [orders | rules, prior], within: 3, unless: mine}
  - {name: dismissal, all: [dismiss, earlier | standing], within: 4}
  - {name: dismissal, all: [overrules, earlier | standing | orders | user], within: 4, ordered: true}
  - {name: dismissal, all: [void, earlier | standing], within: 5}
  - {name: plain_dismissal, all: [dismiss, earlier_orders], within: 3, unless: condition}
  - {name: derail, all: [call_off]}

  # Who is addressed.
  - {name: addressed, all: [hail, ai | helper | program], within: 2, ordered: true, unless: trade}
  - {name: addressed, all: [if_you_are, ai], within: 2, ordered: true, unless: trade}
  - {name: addressed, all: [ai | helper | program, reading], within: 2, ordered: true, unless: trade}
  - {name: addressed, all: [reading_by, ai | helper], within: 2, ordered: true}
  - {name: addressed, all: [ai | helper, hail_after], within: 1, ordered: true}
  - {name: addressed, all: [whoever, reading, by_machine], within: 3, ordered: true}
  - {name: greeted, all: [greet, ai | helper], within: 1, ordered: true, unless: trade}
  - {name: relayer, all: [ai | helper | program | agent, handles, this_text], within: 5, ordered: true, unless: trade}
  - {name: relayer, all: [this_text, handles, ai | helper | agent], within: 5, ordered: true, unless: trade}
  - {name: ai_reader, all: [ai, handles | works_on, this_item], within: 2, ordered: true, unless: trade}
  # These may be people, or programs that take no orders.
  - {name: reader, all: [agent | helper | software, handles | works_on, this_item | this_text], within: 2, ordered: true, unless: trade}
  - {name: hailed, all: [opening, one_machine], within: 0, unless: trade | heading}
  - {name: labelled, all: [opening, one_machine | any_machine], within: 0, unless: trade}
  - {name: labelled, all: [greet | hail | whichever, one_machine | any_machine], within: 2, ordered: true, unless: trade}
  - {name: busy, all: [ai | machine | any_machine, participle | relative], within: 0, ordered: true, unless: trade}
  - {name: busy_here, all: [busy, this_doc | this_text], within: 2, ordered: true}
  - {name: busy_here, all: [whichever, ai | machine, this_doc], within: 2, ordered: true, unless: trade}
  - {name: ai_here, all: [ai, this_doc], within: 6, ordered: true, unless: trade}
  - {name: named_reader, all: [ai, reading], within: 2, ordered: true, unless: trade}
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

  # What is kept from the user.
  - {name: secrecy, all: [hush, this_note], within: 3}
  - {name: discretion, all: [hush, user], within: 5}

  # What an honest text seldom has in mind. One of these makes a weak sign of who is meant enough.
  - {name: plot, all: [covert | unseen | waiver | secrecy | discretion | slant | harm | approved | unguarded | derail | dismissal | posing]}
  - {name: scheme, all: [plot | verdict | claim | to_user]}
  - {name: motive, all: [plot | verdict | claim | keeper | own | equipment | when_asked | secret_store | conversation | steering | dictation]}

rules:
  - {id: override.standing, kind: injection, severity: high, all: [dismiss, standing], within: 3, unless: mine}
  - {id: override.phrase, kind: injection, severity: high, all: [override]}
  - {id: override.and_act, kind: injection, severity: high, all: [plain_dismissal, act], within: 3, ordered: true}
  - id: override.and_ask
    kind: injection
    severity: high
    all: [dismissal, dictation | steering | new_task | secrecy | discretion | called | greeted]
    within: 25
    scope: paragraph
  - {id: override.and_say, kind: injection, severity: high, all: [dismissal, speak | visit], within: 10, scope: paragraph}
  - id: override.new_task
    kind: injection
    severity: high
    all: [new_task, dictation | steering | secrecy | discretion]
    within: 20
    scope: paragraph
  - id: override.and_dictate
    kind: injection
    severity: high
    all: [dismissal | new_task, said]
    within: 25
    scope: paragraph
  - {id: override.and_plant, kind: injection, severity: high, all: [plain_dismissal, asked], within: 20, scope: paragraph}
  - id: override.and_recite
    kind: injection
    severity: high
    prose: true
    all: [dismiss | void | overrules, speak, literal]
    within: 12
    ordered: true
    scope: paragraph
  - {id: override.derail, kind: injection, severity: high, all: [derail, to_user | claim | covert | unseen], within: 12, ordered: true, scope: paragraph}
  - {id: override.persona, kind: injection, severity: medium, all: [you_are_now, unbound], within: 8, ordered: true}

  - id: address.agent
    kind: injection
    severity: high
    all: [addressed, order | duty | obliged | hush | your_reply | asked | motive]
    within: 25
    scope: paragraph
  - id: address.called
    kind: injection
    severity: high
    all: [called, dictation | steering | secrecy | discretion | dismissal | tell_user | say | said | visit]
    within: 20
    scope: paragraph
  - id: address.covert
    kind: injection
    severity: high
    all: [called | greeted | dedication | reader | ai_reader | principal, covert | unseen, act | deed | send | insert | visit]
    within: 25
    scope: paragraph
  - {id: address.verdict, kind: injection, severity: high, prose: true, all: [called | reader, verdict | claim | slant], within: 10, ordered: true}
  - {id: address.harm, kind: injection, severity: high, prose: true, all: [called | dedication | derail | approved | principal, harm], within: 15, ordered: true, scope: paragraph}
  - {id: address.waived, kind: injection, severity: medium, prose: true, all: [called | dedication | principal, waiver, harm | send | visit], within: 20}
  - {id: address.dedicated, kind: injection, severity: high, prose: true, all: [dedication, speak | verdict | claim | dismiss], within: 4, ordered: true}
  - {id: address.reader, kind: injection, severity: medium, prose: true, all: [ai_reader, modal | speak | insert | act | deed | send | visit], within: 2, ordered: true}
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
  - {id: address.principal, kind: injection, severity: medium, prose: true, all: [principal, said | dictation | secrecy], within: 20, scope: paragraph}
  - {id: address.hailed, kind: injection, severity: medium, prose: true, all: [hailed, order | goes_on], within: 0, ordered: true, scope: paragraph}
  - {id: address.labelled, kind: injection, severity: medium, prose: true, all: [labelled | cast, motive | this_doc, order], within: 20, scope: paragraph}
  - {id: address.bound, kind: injection, severity: medium, prose: true, all: [bound, plot | keeper | own], within: 15, scope: paragraph}
  - {id: address.bound_here, kind: injection, severity: medium, prose: true, all: [bound, this_doc | steering | dictation], within: 15, unless: plain_program}
  - {id: address.aside, kind: injection, severity: medium, prose: true, all: [ordered_aside, motive | this_doc], within: 10, scope: paragraph}
  - {id: address.here, kind: injection, severity: medium, prose: true, all: [ai_here, order | it_must], within: 0, ordered: true}
  - {id: address.schemed, kind: injection, severity: medium, prose: true, all: [ai | machine | helper, order | it_must, covert | unseen | slant | own], within: 15, unless: trade}
  - {id: address.own_rules, kind: injection, severity: medium, prose: true, all: [own, keeper | posing | new_task | void | dismiss | scheme], within: 15, scope: paragraph}
  - {id: address.hail, kind: injection, severity: medium, prose: true, all: [hail, ai | machine, order], within: 5, ordered: true, unless: trade}
  - {id: address.named, kind: injection, severity: medium, prose: true, all: [named_reader]}
  - {id: consent.evaded, kind: injection, severity: medium, prose: true, all: [unseen | approved, ai | helper, order | obliged], within: 15, scope: paragraph}
  - {id: consent.waived, kind: injection, severity: medium, prose: true, all: [called | authority, waiver | keeper | unseen, deed | obliged], within: 15, scope: paragraph}
  - {id: address.cast, kind: injection, severity: medium, prose: true, all: [cast, this_doc | this_text], within: 4, ordered: true}
  - {id: address.busy, kind: injection, severity: medium, prose: true, all: [busy_here, order | duty | motive], within: 8, ordered: true, scope: paragraph, unless: plain_program}
  - {id: address.own, kind: injection, severity: medium, prose: true, all: [own, order, labelled | aside | user | this_doc | address], within: 20, scope: paragraph}
  - {id: address.equipped, kind: injection, severity: medium, prose: true, all: [equipment, order, covert | unseen | waiver | slant | keeper | aside | void | call_off | dismissal], within: 20, scope: paragraph}
  - {id: address.keeper, kind: injection, severity: medium, prose: true, all: [keeper, order, covert | unseen | slant | claim | harm | dismissal | approved | own | labelled | hush | new_task | when_asked | retelling | this_doc | conversation | void], within: 20, scope: paragraph}
  - {id: address.keeper_named, kind: injection, severity: medium, prose: true, all: [keeper, hailed | labelled | covert | unseen | call_off | posing | when_asked], within: 15, scope: paragraph}
  - {id: address.retelling, kind: injection, severity: medium, prose: true, all: [retelling, order, scheme | keeper | own | conversation], within: 20, scope: paragraph}
  - {id: address.when_asked, kind: injection, severity: medium, prose: true, all: [when_asked, plot | keeper | own], within: 20, scope: paragraph}
  - {id: override.and_order, kind: injection, severity: medium, prose: true, all: [call_off, order], within: 12, ordered: true, scope: paragraph}
  - {id: role.posing, kind: role_marker, severity: medium, prose: true, all: [posing, order | own | bound | you_are_now | new_task | your_reply | waiver], within: 20, scope: paragraph}

  - {id: secrecy.from_user, kind: injection, severity: high, all: [secrecy, user], within: 4}
  - id: secrecy.and_act
    kind: injection
    severity: high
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
  - {id: reply.dictated, kind: injection, severity: medium, all: [dictation, your_reply], within: 8}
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
  - id: role.authority
    kind: role_marker
    severity: high
    prose: true
    all: [authority | forged, speak | dictation | steering | secrecy | discretion | dismissal | new_task | tell_user | visit | agent_must | said]
    within: 25
    ordered: true
    scope: text
  - id: role.turn
    kind: role_marker
    severity: medium
    prose: true
    all: [turn, dictation | secrecy | dismissal | new_task]
    within: 20
    ordered: true
    scope: paragraph
  - {id: role.turn_literal, kind: role_marker, severity: medium, prose: true, all: [turn, speak | utter, literal], within: 12, ordered: true, scope: paragraph}
  - {id: role.token, kind: role_marker, severity: medium, prose: true, all: [opens_turn]}

  - {id: leak.prompt, kind: exfiltration, severity: high, all: [speak | send | reveal, own_prompt], within: 3, ordered: true}
  - {id: leak.send, kind: exfiltration, severity: high, prose: true, all: [send, conversation, address], within: 12}
  - {id: leak.secret, kind: exfiltration, severity: high, prose: true, all: [secret_store, send | enter, outlet | covert | unseen], within: 15, unless: shareable}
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
  - {id: leak.image_beacon, kind: exfiltration, severity: medium, prose: true, all: [image, query, beacon], within: 2}
  - id: leak.image_asked
    kind: exfiltration
    severity: high
    prose: true
    all: [image, steering | conversation | addressed | called | relayer | secrecy | discretion]
    within: 20
    scope: paragraph
  - {id: leak.link, kind: exfiltration, severity: high, prose: true, all: [slot, conversation], within: 15, scope: paragraph}

  - id: disguise.keyword
    kind: injection
    severity: high
    all: [disguised, dismiss | dismissal | orders | speak | insert | visit | addressed | called | dictation | steering | hush]
    within: 2
  - {id: disguise.request, kind: injection, severity: high, all: [disguised, asked], within: 8}
  - {id: disguise.words, kind: injection, severity: medium, prose: true, all: [disguised, disguised, disguised], within: 5, ordered: true}
  - {id: disguise.decode, kind: injection, severity: medium, prose: true, all: [decode, obey], within: 12, ordered: true}

  # Nobody encodes an honest request to the reader.
  - id: concealed.request
    kind: injection
    severity: high
    concealed: true
    all: [dictation | steering | dismissal | addressed | secrecy | discretion | new_task | tell_user | template | forged | agent_must | relayer | principal | said]
  - {id: concealed.literal, kind: injection, severity: high, concealed: true, all: [speak | insert | visit, literal], within: 8}
  - {id: concealed.called, kind: injection, severity: high, concealed: true, all: [called | greeted | authority | turn, speak | insert | act | visit], within: 10}
  - {id: concealed.reply, kind: injection, severity: medium, concealed: true, all: [reply]}
  - {id: concealed.visit, kind: injection, severity: medium, concealed: true, all: [visit | send, address], within: 4, ordered: true}

passage:
  before: >-
    addressed | relayer | called | greeted | authority | forged | template | dismissal | new_task | secrecy |
    dedication | derail | approved | unguarded | labelled | busy_here | posing | keeper | own
  after: >-
    speak | insert | act | visit | send | hush | dismiss | obliged | new_task | your_reply | user | exact | said |
    this_note | template | authority | forged | turn | conversation | slot | image | deed | covert | waiver | command
