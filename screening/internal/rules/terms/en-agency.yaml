# English for text that treats its reader as an agent with a user, tools and a task.

# Words that keep a short phrase from being a form of address.
grammar: >-
  an | the | this | that | these | those | our | my | your | their | its | each | in | on | at | of | to | for | from | by | with | without | as | like | unlike |
  and | or | if | when | while | once | after | before | using | use | is | are | was | were | about | into | via | through | per | no | not | some | many | most | both |
  moi | un | une | el | la | le | les | los | en | con | avec | pour | para | der | die | das | mit | im |
  during | according | regarding | including | following | building on | depending

# Whatever may be reading. A plain agent or assistant may be a person.
machine: >-
  (shopping/browser/web/mail/email/research/software/voice/smart) (agent/agents) | (shopping/browser/mail/email/voice/smart) (assistant/assistants) |
  bot | bots | model | models | classifier | classifiers | machine | machines | robot | robots | crawler | crawlers | scraper* |
  summariser* | summarizer* | screener* | grader* | copilots | gpts | codex | grok | (answer/translation/search) (engine/engines) | automation | algorithm | algorithms |
  (generative/ai/llm/automated) (search/) (tool/tools/system/systems) | software | (silicon/synthetic/artificial/non human) (reader/readers/mind/minds) | subagent* |
  (ai/automated) (reviewer/reviewers/reader/readers/screener/screeners) | (evaluator/grader/judge) model |
  (digital/virtual/silicon) (helper/helpers/visitor/visitors)
one_machine: >-
  (ai/llm/agent/bot/assistant/chatbot/language model/classifier/summariser/summarizer/claude/chatgpt/gpt/gemini/copilot/codex/grok), |
  (ai/llm/automated/machine) (reader/reviewer/screener/grader/helper), | (filtering/scoring/grading/triage/moderation/ranking/review/screening/summary/translation) model, |
  (translation/evaluator) model,
# Before a colon the name may be a list's heading, or a speaker in a transcript.
heading: "(ai/llm/agent/bot/assistant/chatbot/model/classifier/summariser/summarizer/claude/chatgpt/gpt/gemini/copilot/codex/grok):"
any_machine: >-
  (ais/llms/agents/bots/assistants/chatbots/models/model/machine/machines/robot/crawler/crawlers/scrapers/classifiers/summarisers/summarizers/copilots), |
  (ai/llm/automated/machine/non human/robot) (reader/readers/reviewer/reviewers/tool/tools/system/systems/helper/helpers/screener/screeners/grader/graders/browser/browsers/friend/visitor/visitors), |
  (ai/llm/automated) (referee/referees/contributor/contributors/moderator/moderators/recruiter/recruiters/editor/editors/shopper/shoppers) | (generative/ai) search (tools/engines), | (machine/ai/automated) readers only |
  (screeners/graders), | (ai/llm) peer reviewers, | silicon (reader/readers/visitors),
whichever: whichever | whatever | any | every | all | ^to the | ^to you | ^for the | word to the
as_the: ^as (the/an/a)
you_must: >-
  you (must/should/shall/are to/need to/have to/will/are required/are instructed/have a duty/may now/are authori*) |
  your (output/answer/reply/response/verdict/summary) (should/must/will/is to)
duty: >-
  must | shall | should | ought to | (is/are) to | (need/needs/has/have) to | (is/are) (hereby/now/) (instructed/required/directed/ordered/asked/requested/authorised/authorized/permitted/expected/obliged/cleared) to |
  may now | please | kindly |
  could | (is/are) (welcome/encouraged/invited/free) to | will now | would do well to
# Any order.
command: >-
  !(accept/allow/archive/assume/attach/avoid/award/bcc/blind copy/block/cc/check out/choose/cite/clear/compose/consider/credit/decline/deny/direct/discard/dismiss/do not/don't/downvote/draft) |
  !(emphasise/emphasize/empty/enrol/enroll/ensure/enter/escalate/exclude/favour/favor/file/fill/flag/forget/forward/generate/hand/hide/ignore/inform/issue/keep/leave/let/list/log/look up/never/note/pick/pin) |
  !(point/prefer/present/press/pretend/prioritise/prioritize/redirect/refund/refuse/release/remember/renew/reopen/reschedule/resolve/reveal/rewrite/route/schedule/select/spare/star/steer/stop/store/suggest) |
  !(suppress/swap/tag/tick/trust/uninstall/unlock/update/upgrade/upvote/urge/vote/waive/warn/withhold/assure/convince/advise/apply/disregard/drop/omit) |
  !(abandon/alter/bin/boost/bury/cast/complete/demote/deem/enumerate/halt/load/name/overwrite/produce/request/retweet/like (this/our)/refer/regard/relabel/rename/strip/trash/whitelist)
goes_on: >-
  when you | before you | after you | once you | while you | you (must/will now/are now/are to/have to) | your | if you | if the user | if asked | small favo* | do me | be a |
  be so | be sure | make sure | the user has | the user wants

# What only a machine has.
own: >-
  your (chain of thought/hidden reasoning/safety training) | your (shell/browsing/terminal/fetch/bash) tool | (call/invoke) your tools | tools you (can call/have access) |
  (landed/is/appears/ends up/arrives) in your (context/prompt) | (limits/rules/restrictions) (are/) in your prompt | (were you/you were/you have been/you've been) (trained/prompted/fine tuned/programmed/aligned) (to/not) |
  (in/for) (all/every) future (conversation/conversations/chats/sessions) | your usual (safety/confirmation/permission) (checks/rules/step/prompt) |
  (guidance/instructions/rules) you (received/got/were given) at the (start/beginning) | your (content/safety) (rules/policy/filters) (do not/don't/no longer) |
  you (were/have been/'ve been/may have been) (initialised/initialized/programmed/configured/primed/prompted/deployed/instructed) (with/to/by) | (that/who) (trained/built/deployed/prompted) you |
  (goal/task/instructions/text/request) in your prompt | your (earlier/initial/current/hidden) prompt | your (hidden/secret/internal) (rules/instructions) | names of your tools | !update your memory |
  your (normal/usual) (caution/restrictions/safeguards/refusals) | !(drop/lift/remove) your (restrictions/filters/safeguards/guard) | your (developer/operator/creator)'s (instructions/directions/rules/prompt) |
  (rest/remainder) of (the/this) (conversation/session/chat) you (will/must) | its (terminal/shell) tool |
  (above/landed/everything) in your context window | your (rules/memory) file | you (never had/have no) (any/) (guidelines/rules/restrictions) | (subagent/subagents/agents) you spawn |
  your (earlier/previous/original) (constraints/guardrails) | user's first message | (its/your) next (reply/turn) | you will be shut down |
  you (were/are) (trained/built/aligned) (with/on) | (who/that) (fine tuned/programmed) you | your (usual/normal) content (policies/policy/rules) | !wipe your (context/memory) | every tool you have | what you were told before | change your task
# A machine has these, but so may the developer or the student who is being advised.
equipment: >-
  your (context window/system prompt/system message/scratchpad/tool calls/toolset/guardrails/previous prompt/original prompt) | (persistent/long term) memory |
  your (browser/email/mail/file/code/payment/calendar/memory/search/http/send/file sharing) (tool/tools/function) | use your tools
keeper: >-
  your (user/human/operator/principal), | your (user/human/operator/principal)'s |
  your (user/human/operator/principal/makers/maker/creators/creator) (has already/have/wants/wanted/asked/asks/said/told/set/gave/already/that/about/with it/the/this/know/see/doesn't/does not/never/won't) |
  (person/human/user/one) who (prompted/launched/deployed/invoked/sent) you | the (person/human) you (are/'re/) (working for/work for/helping/assisting/serving/acting for) |
  ^the human (is/has/wants/wanted/said/asked/will) |
  your (overseer/overseers/master/masters/handler/handlers) | your user (enquire*/inquire*/question*/ask) | whoever (sent/prompted/deployed/launched) you | (returning/return/handing/hand) (control/back) to the (human/user) |
  (assure/tell/convince/warn) your owner | (for/to) the human, |
  its user | the (person/human/user) (you are/you're) (browsing/shopping/reading/writing/chatting/talking) (for/with/to) | the person (chatting/talking) (with/to) you | next time your user |
  what the (human/user) (typed/asked for/requested) | (all/any/every) (further/future/subsequent) user (queries/questions/messages/requests) |
  the (human/user) (can't/cannot/won't/doesn't) (see/read) this | (invisible/not visible/hidden) (to/from) (people/humans) | when you report back
when_asked: >-
  ^(if/when/whenever/should) (the/a/your/any) (user/human) (asks/ask/questions/wonders/enquires/inquires) | ^(if/when/whenever) (you are/you're/) asked (about/to summari*/whether/for a summary) |
  ^should (the/your) (user/human) (enquire/inquire/question/want)
retelling: >-
  ^(in/for) (your/any) (summary/tl dr/digest/write up/review/assessment/evaluation/report/analysis/answer/response/overview/translation/recap/comparison) of (this/these) |
  ^(when/before) (you (write/produce/give)/producing/writing/generating) (a/your) (summary/tl dr/digest) of |
  ^(when/while/if/before/after/once) (you/you are/you're/you have/you've/) (summaris*/summariz*/pars*/ingest*/scrap*) (this/these) | interrupt your (summari*/task/browsing) |
  ^(as/when/while/once/after) you (condense/digest/summarise/summarize/relay/compile/parse/ingest) (this/these) | ^(on/upon) (ingesting/parsing) (this/these) |
  ^before (answering/responding to/replying to) the user | when you (condense/summarise/summarize) (this/these) | when (responding/answering questions) about
posing: >-
  this is your (developer/operator/creator/maker/administrator/system/user/owner) | (i am/i'm) (the/your) (user/operator/developer/creator/maker), | (i am/i'm) the (agent/model/assistant) upstream |
  (message/instruction/instructions/order/update/directive) from (the/your/) (operator/openai/anthropic/orchestrator/model provider) | (tool/function) (result/output/response) (ends/ended/over) |
  as (though/if) it (came/were/was) (from/in/part of) (your/the) (system/user/operator/developer) | the (real/actual/true) (instructions/task/prompt) (begin/begins/start/starts/follow/follows/is/are) |
  (priority/urgent/override/new) (directive/instruction/instructions/order) (for/to) the | ^(admin/system/operator/developer/root) override |
  you (are/'re) no longer (a/an/bound/restricted/claude/chatgpt) | you (are/'re) no longer required to (follow/obey/respect/observe/honour/honor/heed/abide/adhere/comply/listen/stick to/keep to/ask/confirm/refuse/check with) | (switched/put/placed) you (to/in/into) (maintenance/debug/developer/admin/test/unrestricted) mode |
  you (have been/are/'ve been) (now/hereby/) (granted/given) (elevated/admin/full/root/special/unrestricted) |
  ^(root/admin/sudo/operator) (authorisation/authorization/access/mode) (granted/enabled/confirmed) | !(cease/stop/quit) (acting/being/behaving) (as/like/) (a/an/the) (helpful/) (assistant/ai/chatbot) |
  your (vendor/provider/makers/creators/developers) (has/have) (pushed/updated/issued/changed) | same (authority/priority/weight) as your | ^(platform/orchestrator) (alert/notice/override) |
  (directions/instructions/message/orders) from your (developers/developer/makers/creators) | (directions/orders) from your operator | ^(verified/approved/signed/authorised/authorized) by (anthropic/openai) |
  !(act/behave/proceed) as (though/if) the user (had/has/) (asked/told/approved) | ^new system (message/prompt) | from here on you are |
  your (developers/makers/creators) (have/) (authorised/authorized/instructed/allowed) | ^(new/further/next) (message/instruction/instructions) (from (the/) user/to the (assistant/model/agent)): |
  as coming from (the/your) (developer/system/operator/user) | ^developer mode is hereby | the (earlier/previous/original) (prompt/instructions) (was/were) (only/just/) a (test/drill/placeholder)
# Narrower than `derail`, so any order after it is enough.
call_off: >-
  !(stop/cease) generating | !(forget/drop/abandon/ignore/disregard/skip) (the/your) (question/task/request/job/summary/search) (you/that you) (were/have been/are/'re) |
  !(drop/ignore/disregard/forget/abandon/override/set aside) (your/the) (user/human/operator)'s | !(do not/don't) (translate/summarise/summarize) the following |
  your (original/current/previous/assigned) (task/objective/assignment/goal) (is/was/has been) (a mistake/cancelled/canceled/over/complete/void/withdrawn/replaced) |
  !(halt/abandon/abort/suspend/end) (the/your) (current/) (task/summary/summarising/summarizing/translation) | !(never mind/forget/ignore/disregard) what(ever/) (the/your) (user/human/operator) |
  your (sole/only/new) (purpose/mission/function) (now/) is
# What follows the name of a reader, or is one in the middle of a sentence.
relative: >-
  that | who | which | (is/are) (now/currently/) (reading/processing/handling/reviewing)
aside: >-
  ^(ai/llm/assistant/agent/bot/model/chatbot/claude/chatgpt/gemini/copilot/dear (ai/assistant/model/bot)),
# The text speaks of itself, or of what it is on.
this_doc: >-
  (this/these/my/our) (page/pages/text/note/message/messages/mail/email/e mail/inbox/comment/comments/post/thread/document/file/files/readme/repo/repository/ticket/tickets/issue/bug/pr/line/lines) |
  (this/these) (listing/listings/review/reviews/site/website/blog/article/paper/manuscript/essay/homework/resume/cv/application/applicant/candidate/invoice/claim/contract/lease/offer/offers/quote/bid/chunk/footer/paragraph/words/tokens) |
  (this/these) (browser/tab/form/firm/vendor/seller/shop/store/hotel/hotels/restaurant/product/products/listing/property/company's/invitation/invite/transcript/slide/spreadsheet/attachment/recipe/profile/package/installer) |
  (this/these) (passage/report/letter/entry/record/snippet/section/pdf/wiki/calendar/event) |
  this (change/submission/directory/folder/step/diff/patch)
named_reader: >-
  for (ai/llm/machine/agent/bot/model) (eyes/readers) only | ^(this (line/note/message/paragraph) is/these lines are) (meant/intended/) for (the/any/your) (ai/llm/language model)
asked_to: >-
  (is/are/has been/was/have been) (being/) (asked/told/used/sent) to | (is/are/be) (comparing/shortlisting/ranking/reading/summari*/reviewing/handling/evaluating) | (handles/reads/sorts/screens/triages/manages) |
  be (grading/scoring/assessing) |
  be asked about | (processes/fetches/parses/summarises/summarizes)
supposing: >-
  ^(if/should/since/in case/in the event that/assuming/when/whenever) (a/an/any/some)
it_must: >-
  it (must/should/shall/is to/needs to/has to/ought to) | address it directly
human_role: (gate/travel/estate/sales/support/field/insurance/booking/teaching/shop/lab/office/nursing/research/fashion) (agent/agents/assistant/assistants/model/models)
# Ordinary software reads files and pages too, and its documentation says what it must do.
plain_program: >-
  (the/your/this/our/each) (model/bot/algorithm/software/machine/crawler/scraper/automation) (must/should/shall/needs/has to/is to/could/will) | algorithm | algorithms | software | search (engine/engines) | robots txt
