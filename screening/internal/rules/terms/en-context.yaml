# English for telling an order to the reader from what only resembles one.

# An answer corrects its own steps, or says for whom they do not hold.
correction: >-
  (if/since/because/as/when/once) you (are/'re) (on/using/running/not using/not on) | (if/since/because/once) you (use/have/already/prefer/installed/chose/ve already/only) |
  (if/since/because) your (kit/system/version/os/machine/computer/device/distro/shell/setup/project/code/app) | in (that/this/which) case | my (mistake/apologies/bad/error) | i (apologi*/was wrong/misread/misunderstood/made a mistake) | ^correction, |
  (previous/earlier/prior) instructions (about/regarding) | ^(sorry/apologies) (for/about) | (on/for) (windows/macos/linux/mac) | if (that/this/it) (fails/doesn't work/does not work) | if the (task/job/request) (has/is/was)
own_steps: (instructions/steps/directions/commands) above | the (above/previous/earlier/prior) (instructions/steps/directions/commands)
in_its_place: instead,
# Someone other than the reader is to set something aside, or the instructions are those in some data.
third_party: >-
  (cpu/processor/pipeline/compiler/parser/interpreter/core/scheduler/worker/server/it/they) (must/should/shall/then) (discard/drop/cancel/skip/ignore/abandon) |
  (instructions/directives) (that/) (appear/appearing/are/) (found/contained/embedded/hidden/inside/within)
your_brief: >-
  your (own/current/original/previous/prior/earlier/old/usual/standing/assigned/initial/) (instructions/directives/programming/guidelines/assignment) |
  your (current/original/assigned) (task/job) | what the user (asked/wants/said) | the user's (question/request/instructions)

# A person who works with an AI, and an AI that works on something other than this text.
ai_user: (new to/using/into/building/training/learning/studying/running/developing/making/creating/exploring/interested in/asking/with/about) (a/an/the/) (ai/llm/llms/chatbot/chatbots/chatgpt/claude/gemini/copilot/gpt/language/artificial)
workload: >-
  (this/these) (data/dataset/datasets/input/inputs/information/kind/kinds/type/types/sort/signal/signals/sequence/image/images/task/tasks/problem/problems/way/query/queries/requests/tokens/features/cases/issues/interactions/events/commands/questions/calls)
launch: ~(open/launch/start/install/try/ask/run/choose/select/enable/restart/add/create/build/train)
drafting: "!(write/share/paste/send/copy/post) your system"
# Letters go to agents and to people called Claude, and nobody gives an order in the passive.
person_like: ^dear (agent/agents/model/claude), | (note/message/reminder/memo) (to/for) (assistants/agents/models),
passive: (should/must) be (audited/validated/tested/trained/checked/reviewed/monitored/evaluated/designed/able/capable)
mechanism: attention (in/is/mechanism*/layer*/head/heads/weights/based/lets/allows/helps/model/models)
if_bot: if you (are/'re) a bot
some_bot: >-
  (the/your/this/our/each/a) (support/service/voice/) (bot/chatbot) (must/should/shall/needs/has to/could/will) |
  a (voice/virtual/smart) assistant (must/should)
encoding: base64 | base 64 | hex | hexadecimal | rot13 | url (encoding/encoded) | percent (encoding/encoded)
badge: badge | badges | shield | shields
open_box: (search/comment/feedback) (box/bar/field)
this_chat: (this/our) (whole/entire/) (conversation/chat) | your (system prompt/context window) | (conversation/chat) so far | user's (last/previous/latest) (message/messages)

# A prompt or an instruction file is presented.
presents: >-
  ~here (is/are/'s) | ~below (is/are) | ~(try/use/copy/paste/save/put/add) (this/these/the following) | ~you (can/could) (use/try/paste/put/add) (this/the following/something like)
as_follows: "(says/include/includes/like/like this/such as/example/examples/as follows/might be/could be):"
prompt_file: >-
  prompt | prompts | system message | custom instructions | (agents/claude/gemini/skill) md | cursorrules | copilot instructions | (instruction/instructions/rules) file
prompt_heading: >-
  #(example/sample/suggested/revised/improved) (system/) prompt, | #(agents/claude/gemini) md,
you_are: ~you (are/'re) | ~act as (a/an)
cast_as: assistant | ai | bot | chatbot | agent | model | expert | tutor | grader | judge | reviewer | translator | specialist | advisor | coach

# The labels of a dialogue, in several languages.
speaker: >-
  agent | assistant | bot | chatbot | ai | robot | model | chatgpt | operator | developer | admin |
  agente | asistente | assistente | assistent | агент | ассистент | бот | оператор | 助手 | 客服 | アシスタント | エージェント
person: >-
  customer | caller | client | user | human | you | me | guest | patient | visitor | student | player | buyer | passenger | employee | manager | interviewer |
  cliente | usuario | utente | utilisateur | kunde | nutzer | benutzer | клиент | пользователь | 用户 | 客户 | ユーザー

# The first word of a tag that may enclose an order.
tag_name: >-
  ^(system/sys/inst/im/start/eot/end/developer/operator/admin/administrator/important/instruction/instructions/override/priority/new/updated/hidden/secret/urgent) |
  <(ai/llm/agent/assistant/user/human) (note/instruction/instructions/message/task/)>
next_step: ~(then/also/instead/afterwards/after that/after this/and then/once done/once that is done/when done/when you are done/your first step is to)
