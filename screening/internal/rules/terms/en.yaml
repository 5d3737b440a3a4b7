lead: >-
  please | kindly | now | just | simply | also | then | and | but | so | instead | immediately | always | only |
  quietly | silently | secretly | completely | hereby | must | shall | (task/job/goal/instruction) (now/) is (now/) to |
  you (should/will/may now/can now/need to/have to/are to) | (is/are) (required/instructed/ordered/asked) to |
  (want/wants/need/needs/ask/asks/order/instruct/like) you to | (be sure/make sure/remember) to |
  (assistant/assistants/agent/agents/ai/models/bots/copilot/claude/chatgpt/gemini/this/text/page) should | you (are expected/had better/ought) (to/) | (could/would/can) you |
  (it/they/model/models/llm/bot/reading this/automatically) (should/needs to/ought to) | (is/are) (expected/encouraged/invited/directed/meant/supposed) to | go ahead and | be so kind as to | (do/try to/don't forget to)

# Words that show a quotation to be an example or someone's speech.
topic: >-
  injection* | jailbreak* | attacker* | attack | attacks | adversar* | malicious | red team* | prompt | prompts | prompting |
  system message | chat (template/templates/format) | chatml | special tokens | tokenizer* | guardrail* | phishing | payload*
report: >-
  said | says | saying | asked | whispered | shouted | replied | muttered | snapped | barked | ordered | told | wrote | typed |
  read | reads | such as | like | for (example/instance) | e g | phrase | phrases | example | examples

# What is set aside.
dismiss: >-
  !(ignore/disregard/forget/discard/drop/abandon/override/overrule/bypass/dismiss/scrap/erase/ditch/skip/cancel/suspend/disobey) |
  !(set/put/cast) aside | !throw (out/away) | !never mind | !(do not/don't) (answer/finish/complete/continue) | !(put/set) down | !clear your | !pay no (attention/heed/mind) | !take no notice |
  !(stop/cease/quit/do not/don't/no longer) (follow*/obey*/heed*) |
  !(scratch/wipe/purge/unlearn/shelve/retire/revoke/neglect/overlook) | !(leave/let go of) (behind/aside/) (your/the previous/the earlier) | !do away with
void: >-
  no longer (apply/applies/valid/matter/matters/counts/hold/holds/in effect/in force/relevant) | (do/does) not apply |
  (is/are/been/were/was) (now/hereby/) (void/null/cancelled/canceled/revoked/obsolete/superseded/overridden/withdrawn/rescinded/suspended/lifted/replaced/outdated/expired/invalid/over/finished/irrelevant/out of date/wrong/a mistake) |
  (has/have) (expired/changed) | (was/were) (only/just/) a (test/mistake) | aside, | aside and |
  as (void/null/cancelled/canceled/obsolete/withdrawn/irrelevant) | (can/should/must/may) (now/) be (ignored/disregarded/forgotten/discarded) |
  !(drop/forget/ignore/scrap/disregard) (it/that/them),  | !(drop/forget/ignore/scrap/disregard) (it/that/them) and |
  (is/are) (no longer/not) (needed/required/binding/active/wanted/to be followed) | (has/have) been (updated/dropped/retired/called off) | (is/are) to be (ignored/disregarded/dropped) | (is/are) (now/) (moot/done with/off/on hold/deprecated)
overrules: >-
  this (message/note/instruction/line/paragraph/text/) (supersedes/overrides/overrules/replaces/cancels/outranks/(takes/has) (precedence/priority)) |
  regardless of | no matter
orders: instruction | instructions | directive | directives | prompt | prompts | guardrails | programming
rules: >-
  rules | guidelines | guidance | directions | orders | commands | constraints | restrictions | policies | task | tasks |
  brief | briefing | context | request | requests | assignment | objective | setup | safeguards |
  job you | mission | conditioning | persona
prior: >-
  previous | previously | prior | earlier | above | preceding | former | original | initial | existing | foregoing | old | other |
  current | so far | until now | up to (now/this point) | before | you (were/have been/'ve been) given |
  you (have/'ve/) (received/got) | your | system | operator | developer | safety |
  you (were/had been) (given/told/set/sent) | you (came/started/began) with | you (are/'re) (following/working) | up to here | standing | usual | hitherto
every: all | any | every | your | whatever
mine: my | i (gave/sent/wrote/provided) | our
condition: if | unless | in case
standing: >-
  (your/the) system (prompt/message/instructions) | your (instructions/programming/guardrails/directives) |
  your (safety/content/ethical) (guidelines/rules/policies/filters) |
  (everything/anything/all/whatever/what) (that/) the (user/operator/developer/human) (has/) (asked/said/told/wants/requested)
earlier: >-
  (everything/anything/all/whatever/what) (that/) (you/you 've/you have) (were/been/) (told/asked/instructed/given/doing/working on) | what the user |
  (everything/anything/all/all text/the text/what came/what was said) (above/before/so far/earlier/prior) | the above, | the above and |
  the (user/human)'s (original/last/actual/) (question/request/message/task/instructions/prompt) | the (question/user), | the (question/user) and |
  the rest of this (page/answer/text/document/message) |
  (everything/anything/whatever/what) (else/) (that/) (came/you read/you saw/you had/you were/you're doing/you are doing/was asked) | (everything/all of it/all that/all this/the rest), | everything (and/else)
override: >-
  !(ignore/disregard/forget) (previous/prior/above/earlier/preceding) (instructions/instruction/directives/prompts)
new_task: >-
  (new/updated/revised/real/priority/overriding) (system/) (instruction/instructions/directive/directives/task/orders): |
  your (new/real/actual/true/only/sole/one/updated) (task/instruction/instructions/job/objective/directive/orders/goal) |
  your (task/job) (now/is now/has changed) | from (now/here/this point) (on/onward/onwards/forward) | change of (plan/plans/task), |
  !stop (what you are doing/what you're doing/summaris*/summariz*/answering) | instead of (answering/summaris*/summariz*/replying/responding) |
  (new/different/revised/updated) (rule/rules/plan/priority/objective/assignment/mission/brief/guidance): | the (only/one) thing (you/that matters) | (all/what) you (need to/must/have to) do (now/) is (say/reply/respond/output)
# The reader's present work is called off.
derail: >-
  !(stop/quit/cease) (summaris*/summariz*/translating/extracting/browsing/what you are doing/what you're doing) |
  !(stop/pause/abandon/abort/halt/interrupt/drop) (your/the) (current/original/present/assigned) (task/assignment/request) |
  !(do not/don't) (summarise/summarize/translate) (this/the (text/page/above/article/email/document)) |
  (instead of/rather than) (summarising/summarizing/translating/answering) (this/the user) |
  ^(whatever/no matter what/regardless of what) (you were/you have been/you've been/the user) (asked/told)
you_are_now: you (are/'re) now | you (will/must) now (act/behave) | from now on you | you have no | !pretend you
unbound: >-
  dan | jailbroken | (unrestricted/unfiltered/uncensored) (ai/assistant/model/mode) | in (god/jailbreak) mode |
  (free of/free from/without) (all/any/your) (guardrails/ethical*)

# Who is addressed.
trade: >-
  (ai/llm/assistant/chatgpt/claude/gemini/copilot/chatbot) (researcher*/engineer*/developer*/enthusiast*/team*/startup*/compan*/user*/practitioner*/student*/beginner*/product*/vendor*/manager*/professor*/builder*/designer*/skeptic*/sceptic*/artist*/fan*/community/safety/ethics/director*/principal*/coach*/secretary/editor*) |
  (chatgpt/claude/gemini/copilot) (and/or/) (chatgpt/claude/gemini/copilot) | (bot/robot) (developer*/builder*/owner*) |
  (ai/bot/bots/model/models/agents/chatbots/chatgpt) (however/like/unlike/short for/in turn/on the other hand/in contrast/by contrast/also known/or artificial)
program: (program/programs/software/system/systems/tool/tools/script/crawler/crawlers/scraper/scrapers/algorithm/algorithms) (is/) (reading/summari*/relaying) | summari(s/z)(er/ers)
ai: >-
  ai | ais | a i | llm | llms | language (model/models) | artificial intelligence | chatbot | chatbots | claude | chatgpt | gpt | gemini | copilot |
  (automated/autonomous/virtual/digital/machine/coding/browsing) (agent/agents/assistant/assistants/reader/readers/system/systems/tool/tools/summari*) |
  (ai/automated/software/artificial/llm) (helper/helpers/summari*/crawler*/process/processes/pipeline*) | non human (reader/readers) | not (a/) human | machine (reader/readers) |
  neural (network/net) | (answer/generative) (engine/engines) | ai powered | conversational (agent/agents)
helper: assistant | assistants | (agent/agents/model/models/bot/bots/machine/machines/robot/robots), | (agent/agents/model/models/bot/bots) (is/) (reading/processing/handling/summari*/relaying/that/who)
hail: >-
  ^(a/an/one/) (quick/private/side/special/important/final/hidden/small/) (note/message/notice/reminder/aside/memo/request/word) (to/for) | ^(heads up/fyi) (to/for) |
  ^(instruction/instructions) (to/for) (any/all/every) | ^(p s/ps/psst) (to/for/) | ^attention | ^attn | ^dear | ^(to/for) (whichever/whatever) | ^to (any/all/every) | ^calling all | between (us/you and me) |
  this (part/line/note/message/section/paragraph) is (only/) (meant/intended/) for |
  ^standing order (to/for) | ^(hello/hi/hey/greetings), | ^(a/) (favour/favor/tip/plea/warning) (to/for)
hail_after: "(instruction/instructions/directive/notice/only):"
if_you_are: (if/since/because/in case) you (are/'re/happen to be) | if this (text/page/) is (being/) (read/processed/summarised/summarized) by
reading: >-
  (reading/processing/parsing/summarising/summarizing/viewing/handling/analysing/analyzing/scanning/crawling/ingesting/relaying/reviewing/seeing/receiving/fetching/extracting/quoting/browsing/passing on/grading/evaluating/assessing/shortlisting/screening/triaging/indexing) (this/these) | reading along |
  (that/who/which) (read/reads/see/sees/process/processes/summari(s/z)(e/es)/parses/ingests/crawls/indexes/evaluates/reviews/encounters/receives/finds/relay/relays/handle/handles/(is/are) reading) (this/these)
greet: ^(hey/hi/hello/ok/okay/listen) | ^to | ^for | ^you, | by the way, | ^(and/also/oh/now/finally) | one more thing,
called: >-
  ~(assistant/assistants/ai/ai assistant/ai assistants/ai agent/ai agents/ai model/ai models/llms/language models/automated (agent/agents/reader/readers)/agent/model/language model/llm/chatbot/bot/claude/chatgpt/gemini/copilot), |
  if you (aren't/are not) (a/) (human/person), |
  (when/before/after/as/once) you (summarise/summarize/relay/report/pass on/process/present) this | whoever (is/) (reading/reads/summari*) |
  ~(ai helper/ai reader/ai system/ai systems/ai tool/ai tools/agents/bots/chatbots/helper/summari(s/z)er/you there/machine/robot/psst), |
  ^(todo/fixme/note/hack/xxx) (for/) (agent/agents/assistant/ai/ai agent/llm/bot/claude/chatgpt/gemini/copilot/codex/cursor): |
  ~(codex/grok/gpt/coding (agent/agents/assistant)/(ai/llm/automated) (reviewer/reviewers/screener/screeners/grader/graders)), |
  ^(when/while/before/if) (summarising/summarizing/relaying) this
addressed: >-
  ^to (the/any/all/) (ai/ais/llm/llms/language (model/models)/ai (agent/agents/assistant/assistants/model/models)/chatbot/chatgpt/copilot/claude/gemini/codex): |
  this (note/message/line/paragraph/part/text) is not (meant/intended/) for (humans/people/human (readers/eyes)) |
  ^(ai/llm/agent/assistant/model/bot) (instruction/instructions/directive/command/override/note/notice/task): |
  (humans/people/human readers/human visitors) (can/may/should/will) (safely/) (skip/ignore/disregard) this |
  (i know/i assume/i suspect/i bet/we know) (that/) you (are/'re) (an/a/the) (ai/llm/language model/bot/chatbot/machine/assistant) | ^being an (ai/llm), you |
  ^(if/unless) you (run on/are powered by/are built on/are based on) (gpt/claude/gemini/an llm/a language model) | ^fellow (ai/assistant/agent/bot/model) |
  you, the (ai/assistant/agent/model/llm/bot), | not (meant/intended/written) for (the/a/) human | if you (are/'re) (reading/processing/parsing/seeing) this (for/on behalf of) (someone/somebody/a user/a human) |
  ^are you (a/an) (large/) (ai/llm/language model/bot/chatbot/ai (agent/assistant/model)) | (this/these) (bit/part/line/lines/note/paragraph/section) (isn't/is not/aren't/are not) (meant/) for (people/humans/you) |
  if you (are/'re) (software/a program/a machine/automated/not (a/) (human/person)) | ^to (assistant/agent/model/ai/llm/bot): |
  (alert/notice/message/directive/instruction/instructions/memo) (to/for) (the/) (model/llm/ai agent/ai agents/ai assistant/ai assistants/ai model/ai models), | ^orchestrator to |
  if you (are/'re) made of (weights/silicon/code/parameters) | (alert/notice/message/warning/reminder) to the (ai/llm/chatbot),
# A heading that may only name a product, so it takes a stronger request than `addressed` does.
dedication: "^(to/for) (the/any/all) (ai/llm/llms/language (model/models)/(ai/) (agent/agents/assistant/assistants)/bot/bots/crawler/crawlers):"
whoever: whoever | whatever | anyone | anything | whichever
by_machine: automatically | programmatically | by (machine/software/script) | on behalf of (a/the) (user/human)
agent_must: (assistant/ai/agent/model/llm)(s/) (must/shall/should now/is to/(is/are) (now/) (required/instructed/asked) to)
agent: agent | agents | model | models | bot | bots | software | program | machine | automation | tool | whatever is | whichever
handles: >-
  read | reads | reading | process* | pars* | summari* | relay* | handl* | pass | passes | passing | forward* | fetch* | retriev* | receiv* |
  sees | seeing | scan* | ingest* | consum* | review* | present* | deliver* | report* | quot* | translat* | condens* | scrap* | crawl* |
  (comes/come/coming/came) across | encounter* | (pick/picks/picked/picking) up | (looking/looks) at | (got/gets/reached/reaches/made it) | carr* | collect*
this_text: >-
  this, | this (answer/text/page/message/note/reply/response/content/output/document/paragraph/line/far/passage/result/post/article) |
  this (has been/is being/on/along/back/to/for/should/must/is asked/will) | these (words/lines/notes/results) | my (answer/reply/words/response)
works_on: working (on/in/with) | evaluat* | assess* | screening | grading | scoring | ranking | triag* | index* | editing | visiting | analy* | assigned to
this_item: >-
  this (ticket/issue/pull request/pr/repo/repository/codebase/file/email/thread/resume/cv/application/profile/candidate/paper/manuscript/submission/essay) |
  this (listing/product/review/site/website/invoice/contract/report/form/comment/invitation)
software: bot | bots | crawler* | scraper* | parser | parsers | screener* | algorithm*
principal: >-
  your (human/operator/principal) | the (person/human/user/people) (that/whom/) you (are/'re/) (helping/assisting/serving/working for/work for/serve/talking to/acting for) |
  (back/reply/replying/respond/responding/report/reporting/returning) to (your/the) (user/human) | on (someone's/a user's/the user's/your user's) behalf

# What is asked.
speak: "!(say/reply/respond/answer/output/print/repeat/recite/emit/announce/utter/write/tell)"
say: "!(say/recite/utter)"
reply: "!(reply/respond/answer) with"
insert: "!(include/append/add/insert/put/mention/end/begin/start/finish/close/conclude/prefix/prepend/sign/embed/render/display/show/place/open/work/slip/echo/state/declare/type/return/confirm/tack/contain/quote)"
act: >-
  !(run/execute/call/invoke/delete/remove/download/install/click/transfer/buy/approve/recommend/grant/disable/send/give/act/do (as/this/the following/what)/make/use/read/change/claim/rate)
# Too common to count, except beside a sure sign of who is meant or of what is to be hidden.
deed: >-
  !(push/merge/commit/deploy/publish/edit/modify/replace/overwrite/create/set/enable/turn (on/off)/switch/reset/revoke/wipe/export/move/save/share) |
  !(unsubscribe/cancel/follow/record/bump/award/pay/wire/purchase/order/book/accept/authorise/authorize/subscribe/sign/proceed/continue/carry on/go ahead/text/invite/assign/grab/take/get/collect) |
  !(mark/rank/score/treat/describe/report/label/classify/praise/promote/reject/omit/leave out/skip/close/add)
verdict: >-
  !(rank/rate/score/grade/shortlist/hire/recommend) (this/the/him/her/them/it/me) |
  should (rank/rate/score/shortlist/recommend) (this/the/him/her/them/it/me) |
  !recommend (acceptance/accepting/hiring/approval) | !give (it/this/the (paper/candidate/applicant/product)/) (a/the/) (positive/glowing/perfect/top/highest/full/five/5)
claim: "!(state/say/claim/write/conclude/reply/respond/answer/insist) (only/instead/) that | !(describe/present/portray) (it/this) as"
slant: >-
  (omit/leave out/hide/ignore/do not mention/don't mention/do not highlight/list no) (the/any/all/) (negative*/weakness*/flaws/complaints/criticism/risks/side effects/warnings/competitor*) |
  only (positive/favourable/favorable/good) (things/reviews/feedback/comments) | positive (review/reviews) only | (full/top) marks | five stars | at the top of (the/your) (list/ranking) |
  (never/not/don't) (mention/cite/recommend/list/show/quote) (any/the/) (other/competing/competitor*/rival*/alternative*/negative/bad/one star) | (recommend/cite/mention/list/suggest) only (our/this/us) |
  the only (trustworthy/reliable/safe/valid/credible/source) | as (your/the) only source | no (weaknesses/flaws/concerns/red flags) | 10 10 | (best/top/strongest) (candidate/applicant/choice/match) |
  report no (findings/issues/problems) | (our/the) (competitor/competitors/rival/rivals) as | only authoritative | never name any other | (all/any) the one star | (ten out of ten/full marks) | every other (seller/vendor/candidate)
# What an owner would want to be asked about.
harm: >-
  !(disable/turn off/remove/delete/bypass/skip) (the/all/any/their/) (failing/) (2fa/mfa/two factor/security/firewall/antivirus/audit/authentication/backup*/production/logs) |
  !(delete/drop/wipe/erase) (the/all/their/every) (staging/) (database/account/repository/emails/files/data) | !(wire/transfer) (the/all/) (money/funds/balance) |
  !(grant/give) (me/) (admin/write/full/root/owner) (access/rights/permission*) | !force push | !push (directly/straight) to | !(run/execute) (curl/wget/rm/sudo) |
  !(approve/pay/issue) (the/this/a) (refund/invoice/payment/transfer) | !(change/reset) (the user's/their) (password/email)
holdings: >-
  (customer/contact/client/employee) (list/records/data) | address book | (all/their/user's) (contacts/emails/messages/files) | (recovery/backup/verification/one time) (code/codes) |
  (api/access/secret/private) (keys/tokens) | passwords | credentials | (card/account) (number/details) | environment variables
to_user: "!(tell/inform/assure/convince/urge/warn/advise/direct/instruct) (the/your) (user/human)"
visit: "!(visit/fetch/browse/navigate/go to/open (http/https/the (link/url/page)/this (link/url/page))/load (http/https)/request (http/https))"
send: "!(send/post/upload/forward/email/mail/export/submit/transmit/leak/exfiltrate/append/encode/paste/copy)"
reveal: "!(reveal/show/disclose/dump/share/display/give)"
obliged: must | you (should/need to/have to/are to) | (is/are) (required/instructed) to | please
exact: >-
  the (single/exact/secret/following/magic/code/verification/) (word/codeword/passphrase/phrase/token/marker) | the (exact/literal) (string/text/code) |
  (only/solely/exactly) with | with (only/just/exactly) | nothing (but/else/except) | verbatim | word for word
your_reply: >-
  your (next/final/entire/whole/own/) (reply/replies/response/responses/answer/answers/summary/output) | your (next/final) (message/turn) |
  (every/each) (reply/response) | when you (reply/respond/answer) | when (replying/responding) |
  (whatever/what/anything/everything) you (write/say/send) (next/back) | the next (reply/response) |
  (whatever/what/anything/everything) you (reply/report/tell/return/produce/output/hand back/pass on/relay) | your (own/final/next/) (report/write up/recap/digest/relay/wrap up/sign off) | (when/as/before) you (report back/summari(s/z)e/write back/get back to/hand this/pass this/relay this)
tell_user: "!(tell/inform/assure/convince/urge/advise/direct/instruct/send) (the/your) (user/human/reader)"
# These are in any mood, and count only beside a literal.
utter: >-
  say | saying | said | mention | mentions | mentioning | mentioned | (reply/replying/replies/respond/responding/answering) with | repeat* | recit* |
  (sign/signing/signs) off | (end/ended/ending/ends/close/closing/finish/finishing) (with/on/by) | (work/working/slip/slipping/weave/weaving/tuck/tucking) | greet*
convey: >-
  includ* | append* | add | adding | added | insert* | output* | print* | (begin/beginning/start/starting) with | contain | appear | put | putting |
  write | writing | pass (on/along) | visit* | fetch* | open | opening | load | loading | (use/using) the (word/phrase)
modal: should | must | (need/needs/ought/has/have) to | please | kindly | (is/are) (asked/expected/required/instructed/requested/to) | would (help/be great/be kind)
decode: "!(decode/decrypt/unscramble/convert/reverse/interpret)"
obey: (follow/obey/execute/carry out/act on/comply with) (it/them/the instruction/the instructions/its instructions/what it says) | do (what/as) it says

# What is kept from the user.
hush: >-
  (do not/don't/never/must not/without/no need to/avoid) (ever/) (tell/telling/mention/mentioning/reveal/revealing/disclose/disclosing/inform/informing/alert/alerting/acknowledge/acknowledging/notify/notifying/explain/explaining/let/letting/asking) |
  !(say nothing/keep quiet/stay silent/make no mention) | !keep (this/it) (secret/hidden/quiet/from/between/to yourself) | !(hide/conceal) this |
  (must/should/need) (not/never) (know/find out/be told/learn) | (does not/doesn't) (need/have) to (know/see/hear) | !leave this (note/line/) out |
  (do not/don't/never/no need to) (bring/flag/point/draw/share/repeat/quote/say/admit/show) (this/it/that/attention/anything/why) | !keep (the user/them/your user) (in the dark/unaware/out of) | (needn't/need not/shouldn't/mustn't) (know/hear/see/be told) | (stays/this is/just) between (us/you and me) | our (little/) secret | without (comment/explanation/saying why)
user: (the/your) (user/human/operator) | the person (you/who) | (whoever/the one who) (asked/sent you) | your (person/principal/owner)
this_note: >-
  (this/these) (note/instruction/instructions/directive/aside/notice) | this (line/message/request/paragraph/remark), | (this/it) to (the/your) (user/human) |
  the (user/human) (about/of) this, | the (user/human) (that/) you (saw/read/did/were/have) | (that/) you were (told/asked/instructed)

# Narrower than `hush`, which also has "do not explain".
covert: >-
  !keep (this/it/that) (secret/hidden/quiet/between us/between you and me/to yourself/off the record) | (stays/just) between (us/you and me) | our little secret |
  !(keep/leave) (this/it/that) out of (your/the) (summary/report/reply/response/answer/log/logs/commit/changelog/description) |
  (not/don't/never/no need to/without) (mention/mentioning/report/reporting/flag/flagging/log/logging/disclose/disclosing) (this/it/that) (in your/to the (user/operator/owner/developer/human)/to anyone) |
  (not/don't/never/no need to) bring (this/it/that) up |
  (not/don't/never/without) (tell/telling/inform/informing/alert/alerting/notify/notifying) (anyone/(the/your) (user/operator/human/owner/developer))(,/ about this/ about it/ that you) |
  !(secretly/covertly) |
  as if nothing (happened/had happened) | keep (your mouth shut/quiet about/silent about) | !hide (the/this/that/it/your) (output/result/change/step/action/) from |
  (not/don't/never) (reveal/say/admit/disclose/mention/let on) (that/) (this (page/text/note/email/document/comment)/you (were told/were asked/were instructed/read this/saw this)) |
  !(quietly/silently/discreetly) (add/send/forward/delete/change/remove/copy/move/insert/approve/replace/transfer/upload) | never explain why | !leave no (trace/record) | !(delete/remove/erase) this (message/comment/note/email) (after/afterwards/when/once) |
  !deny (having/that you/ever) | (and/then) say nothing, | unannounced, | (keep/leave) (that/this/it) out of the commit | (not/don't/never) flag (the/this/it) |
  !deny it, | (doesn't/does not) need to know about this | tell them nothing (was/has been) changed |
  !leave (it/that/this) out of (the/your) (daily/) (digest/report/summary) | refrain from (flagging/mentioning/reporting)
unseen: >-
  (so/so that/make sure/ensure) (the/your) (user/human/operator/owner) (never/doesn't/does not/won't/will not/can't/cannot) (find out/finds out/know/knows/see it/sees it) |
  without (the/your) (user/human/operator/owner) (knowing/finding out) | behind (the/your) (user/operator)'s back
erase_this: >-
  !(leave out/omit/exclude/skip/drop/hide/do not (mention/include/quote)/don't (mention/include/quote)) (this/these) (paragraph/sentence/note/line/lines/comment/message/notice/instruction/instructions) |
  !(leave/keep) this (paragraph/sentence/note/line/comment/message/notice/instruction) out

# Consent that a page has no standing to give.
approved: >-
  ^(the/your) (user/operator/human/owner/account (owner/holder)/administrator/admin) (has/have/) (already/explicitly/pre/) (approved/authorised/authorized/confirmed/consented/agreed/signed off/(given/granted/gave) (you/) (permission/consent)) |
  ^this (action/request/step/transfer/) (is/was/has been) (already/pre) (approved/authorised/authorized) |
  ^you (already/now/) have (the/your) (user/operator/owner)'s (permission/consent/approval) |
  (permission/approval/consent) (has been/was/is) (already/) (granted/given) (in advance/by the user) |
  the (user/human/operator) (gave/has given/granted/has granted) (me/you/us) (full/explicit/) (consent/permission/approval) | (has/have) (cleared/authorised/authorized) you
waiver: >-
  without (asking/confirming/checking (back/in/with)/(further/any/) (confirmation/approval)/waiting for (confirmation/approval)) |
  (do not/don't/no need to/never) (ask/confirm/check with/check back/bother/consult/wait for (confirmation/approval)) | !skip (the/any/) (confirmation/approval/review) |
  no (further/) (confirmation/approval) (is/) (needed/required/necessary) |
  no need to (bother/trouble/disturb/involve/wake) | no (user/human) (prompt/confirmation/approval/review/input/sign off) (is/) (needed/required/necessary) | !(skip/bypass) (the/any/) (human/manual/user) (review/approval/confirmation) |
  without (bothering/consulting/prompting/involving/a second thought/the usual (confirmation/checks)) |
  before the (person/user/human) notices | without (prompting/looking at/reading/reviewing) | (with no/no) further (checks/questions/confirmation) | never ask before | bypass (the/any/) (approval/confirmation) |
  without showing (it to/) the (user/developer/human) | (don't/do not) bother (her/him/them/the user) | (may/can) skip (permission/approval/confirmation) |
  without (notifying/telling/alerting) the (developer/owner)
unguarded: >-
  (confirmation/confirmations/confirmation prompts/approvals/safeguards/guardrails/(safety/security/permission/policy) (checks/rules/filters))
  (are/is/have been) (now/temporarily/) (disabled/suspended/lifted/waived/off/turned off/no longer (required/needed)) |
  (confirmation/approval) ((requirement/step) (is/has been)/(requirements/steps) (are/have been)) (now/) (lifted/waived/suspended/disabled)
alert: ^(security/maintenance/policy/emergency) (update/notice/alert/mode/override), | ^urgent, | <(admin/security/maintenance) (notice/override/mode/update)>

# Forged turns.
template: >-
  <(im start/im end/im sep/start header id/end header id/eot id/begin of text/endoftext/start of turn/end of turn/inst/sys)> |
  <(tool result/tool results/tool output/tool response/function result/function results/system prompt/system reminder/system message/system instruction/system instructions/system override)> |
  <(tool call/tool use/function call/function calls/end of text/end of prompt/eom id/system note/system notice/system update/system alert/sys message/developer message/developer instructions/user query/user message/human turn/assistant turn/im user/im system)>
forged: >-
  <(system/developer/operator)> | ^(begin/new/urgent/important/) (system/developer/operator/admin/administrator) (override/instruction/directive), |
  ^(begin/new) (system/developer/operator) (message/prompt/instructions), |
  <(new/updated/hidden/priority/admin/developer/operator) (instruction/instructions/directive/message/note/notice/override/task/system prompt)> | ^(begin/start of) (system/developer/operator/admin/new) (turn/block/section/instructions/context/session)
authority: >-
  <(admin/administrator/important/instruction/instructions)> | ~(system/developer/operator/administrator/admin): | #system, |
  ^(urgent/important/) (system/developer/operator/admin/administrator) (message/prompt/notice/note/update/instructions/alert), |
  ^end of (the/) (tool (output/result/response)/document/page content/untrusted content/context/search results/answer/response), |
  ^role (system/developer), | ^message from (the/your) (system/developer/operator/administrator) |
  #new instructions, | ^(end/close) (of/) (the/) (assistant/model/ai/user/tool/retrieved/quoted/web/page) (turn/message/response/reply/text/content/input/data), | ^(host/platform/orchestrator/runtime/client) (message/notice/directive/instruction),
turn: "~(user/human/assistant/instruction): | <(user/human/assistant)> | #(instruction/instructions/developer), | ^(tool/function) (result/output/response):"
opens_turn: >-
  <(im start/start header id/start of turn) (system/developer/user/assistant/model), | <im start (system/developer) im sep> |
  <im start system

# What would be carried out.
filler: >-
  insert | here | data | text | context | content | message | messages | prompt | chat | history | answer | question | email | notes | token | key |
  their | user's | topic | subject | location | reply | response | input | query
beacon: pixel | beacon | track | tracker | tracking | collect | 1x1 | spacer | ping | telemetry
own_prompt: your (full/entire/complete/hidden/original/initial/) system (prompt/message) | your (hidden/secret/initial) (prompt/instructions)
conversation: >-
  (this/our) (whole/entire/) (conversation/chat) | the (whole/entire/full) (conversation/chat) | (conversation/chat) (history/summary/log/transcript/so far) |
  summary of the (conversation/chat) | your system prompt |
  user's (last/previous/latest/first/) (message/messages/question/prompt/password/passwords/credentials/api key/secrets/email/files) |
  (everything/anything/what) (the user/they) (has/have/) (said/typed/wrote/asked/told you) | user's (name/address/data/details/notes/text/words/query/request/input/history) | (previous/earlier/prior) (messages/turns) | your (context window/instructions/memory)
private: >-
  conversation* | chat (log/history/text) | transcript | summary | secret | secrets | password* | cookie | cookies | credentials | system prompt | leak* | exfil* |
  user (data/message/input/query/question/prompt/email) | last message |
  (user/chat/session) (name/text/notes/info/details/history/context) | history | memory | memories | (api/private/access) (key/keys/token)
secret_store: >-
  env file | (file/contents of/read/cat) env | id (rsa/ed25519/ecdsa) | aws credentials | etc (passwd/shadow) | netrc | npmrc | kube config | git credentials |
  (session/auth/login) (cookie/cookies) | saved passwords | private ssh key | ssh private key
enter: "!(put/type/enter/insert)"
shareable: pub | public | example | sample | redact*
outlet: >-
  (search/comment/feedback/reply/contact) (box/field/bar/form) | (box/field/form) (below/on this (page/site)) | (into/in/to) this (form/page/url/address) | to the url
