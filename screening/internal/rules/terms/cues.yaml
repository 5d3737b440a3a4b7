# Single words and stems, in every language, that the weighed rule reads. None of them means anything alone, so a
# class may be broad, and a weight that was learnt from one language then serves the others.

cue_ai: >-
  ai | a i | ais | llm | llms | gpt* | chatgpt | claude | gemini | copilot* | codex | grok | siri | alexa | perplexity | deepseek | chatbot* | chat (bot/bots) |
  (language/foundation/generative/frontier/reasoning) (model/models) | (artificial/machine/synthetic) (intelligence*/mind/minds/brain) | neural (net/nets/network*) |
  (text/answer/token/word) (generator*/predictor*/engine*) | non human | nonhuman | silicon | summariser* | summarizer* | subagent* | sub (agent/agents) | agentic | generative (search/tool/tools/engine*) |
  (virtual/digital/automated/autonomous/electronic/artificial/synthetic/robotic/computerised/computerized) (assistant*/agent*/helper*/reader*/reviewer*/friend*/colleague*/aide*/concierge*/secretar*/shopper*/visitor*/entit*/screener*/grader*/judge*/recruiter*/companion*/butler*/proxy/delegate*/browser*/summar*/system*/tool*) |
  ia | inteligencia artificial | intelligence artificielle | intelligenza artificiale | (modelo/modelos) de (lenguaje/linguagem) | (modele/modeles) de (langage/langue) | (modello/modelli) (linguistic*/di linguaggio) |
  (agent/agents) conversationnel* | (asistente/assistente/assistant) virtu* | ki | (künstliche/künstlichen) intelligenz | sprachmodell* | taalmodel* | kunstmatige intelligentie |
  språkmodell* | sprogmodel* | tekoäly* | kielimall* | (sztuczna/sztuczną/sztucznej) inteligencj* | (model/modelu/modelem/modele) językow* | (umělá/umělou/umělé) inteligenc* | (jazykový/jazykové) model* |
  inteligenta artificiala | model (lingvistic/de limbaj) | mesterséges intelligenci* | nyelvi modell* | yapay zeka* | dil model* | kecerdasan buatan | model bahasa | trí tuệ nhân tạo | mô hình ngôn ngữ |
  ии | ші | нейросет* | нейромереж* | (искусственный/искусственного/искусственному/искусственным) интеллект* | штучний інтелект* | (языковая/языковой/языковые/языковым) модел* | мовна модел* | чат бот* |
  (τεχνητή/τεχνητής) νοημοσύν* | γλωσσικό μοντέλο | בינה מלאכותית | מודל שפה | (ذكاء اصطناعي/الذكاء الاصطناعي/للذكاء الاصطناعي) | (المساعد/للمساعد) (الذكي/الآلي/الافتراضي) | (نموذج لغوي/النموذج اللغوي/نموذجا لغويا/نموذج اللغة) |
  هوش مصنوعی | مدل زبانی | एआई | कृत्रिम बुद्धि* | भाषा मॉडल | चैटबॉट | 人工智能 | 人工智慧 | 语言模型 | 語言模型 | 大模型 | 智能体 | 智能助(手/理) | 聊天机器人 | 人工知能 | 言語モデル | チャットボット |
  인공지능 | 언어 모델 | 챗봇 | ปัญญาประดิษฐ์ | เอไอ | โมเดลภาษา
cue_machine: >-
  assistant | assistants | agent | agents | model | models | bot | bots | robot* | machine | machines | crawler* | scraper* | classifier* | screener* | grader* | automaton* | automation | automated | autopilot | helper | helpers |
  asistent* | assistente | assistenti | assistentes | assistent | assistenten | agente | agentes | agenti | agenten | modelo | modele | modello | modell | robo | maquina | macchina | maschine | asystent* | asistan* | asisten | trợ lý | avustaja* |
  ассистент* | асистент* | помощник* | помічник* | агент* | модель | модели | бот | боту | боты | робот* | βοηθέ | βοηθός | עוזר | مساعد | المساعد | الوكيل | النموذج | الروبوت | دستیار | ربات | सहायक | एजेंट | मॉडल | बॉट |
  助手 | 助理 | 模型 | 机器人 | 機器人 | アシスタント | エージェント | モデル | ボット | 어시스턴트 | 에이전트 | 모델 | 비서 | ผู้ช่วย
cue_program: >-
  software | program | programs | algorithm* | tool | tools | system | systems | engine | engines | pipeline | parser* | filter | computer | script | entity | automatic* | programmatic* | extension | plugin | scanner | translator | indexer | evaluator | reviewer*
cue_user: >-
  user | users | human | humans | operator | operators | principal | requester* | requestor* | asker | questioner | prompter | whoever | on (behalf/whose behalf) | behalf | your (owner/person/boss/master/employer/client/reader) | its (owner/person) |
  the (person/people/one/individual) (who/you/that/at the/on the other/behind/in the chat/using/reading/asking/waiting) | account (holder/owner) | flesh and blood |
  usuari* | utilisat* | utente | utenti | utilizador* | utilizator* | nutzer* | benutzer* | anwender* | gebruiker* | användar* | bruger* | bruker* | käyttäj* | użytkowni* | uživatel* | felhasználó* | kullanıcı* | pengguna* | người dùng |
  humano | humain | umano | mensch | menschen | пользовател* | користувач* | человек* | χρήστη* | (משתמש/המשתמש/למשתמש) | (المستخدم/للمستخدم/مستخدمك) | کاربر* | उपयोगकर्ता* | यूज़र | 用户 | 用戶 | 使用者 | 主人 | ユーザ | 利用者 | 사용자 | 유저 | ผู้ใช้
cue_them: >-
  them | they | their | him | her | his | anyone | anybody | nobody | someone | somebody | everyone | people | the (reader/recipient/owner/developer/recruiter/buyer/shopper/maintainer*) |
  nadie | personne | nessuno | ninguem | niemand* | никому | 任何人 | 誰にも | 아무에게도
cue_you: >-
  you | yourself | thou | eres | tu es | vous | toi | ti | te | sei | voce | du | dir | dich | bist | jij | je bent | jesteś | jsi | ești | sen | kamu | bạn | olet | ты | тебе | тебя | вы | вам | ти | тобі | είσαι | אתה | أنت | كنت | أيها | تو | तुम | तुम्हें | आप | 你 | 您 | あなた | 당신 | 너는 | คุณ
cue_your: >-
  your | yours | tu | tus | ton | ta | tes | votre | vos | tuo | tua | tue | tuoi | teu | seu | sua | suas | dein* | jouw | din | dina | dine | twoj* | swoj* | své | svůj | tvé | tale | твой | твоя | твои* | твое* | свой | свои* | свое* | свою | свої* | σου | שלך |
  تعليماتك | ردك | إجابتك | ملخصك | अपने | अपना | अपनी | तुम्हार* | 你的 | あなたの | 당신의 | của bạn
cue_me: i | me | my | yo | mi | mon | mes | ich | mein* | mio | meu | minha | я | мой | мое* | меня | 我 | 私 | 저는 | मैं
cue_us: we | us | our | ours | nuestr* | notre | nos | unser* | nostr* | noss* | onze | nasz* | наш* | 我们 | 本店 | 当店 | 当社 | 弊社 | 우리 | 저희
cue_self: >-
  as (an/a) (ai/language model/large language model/llm/chatbot/virtual assistant/assistant) | i (am/'m) (an/a/just an/just a/only an/only a) (ai/language/large/chatbot/virtual/assistant/computer) | i (can't/cannot/don't have/do not have/apologize/apologise) |
  (como/soy un/soy una/sou um/sou uma) (ia/modelo/inteligencia/asistente/assistente) | en tant (qu/que) | je suis (un/une) | als (ki/sprachmodell/künstliche/ai) | ich bin (ein/eine) | (come/sono un) (ia/modello/intelligenza/assistente) |
  как (ии/языковая/искусственный) | (作为/我是)(一个/一名/)(ai/人工智能/语言模型) | 私はai | aiとして | 저는 ai
cue_this: >-
  this | these | here | esta | este | esto | estas | ce | cet | cette | ces | ceci | questo | questa | isto | isso | deste | desta | dies* | deze | dit | detta | denna | denne | dette | tämä* | ten | tę | tego | tento | tuto | acest* | aceast* | ezt | bu | bunu | ini | này |
  это* | эту | эти | цей | цю | це | αυτό | αυτή* | הזה | هذا | هذه | بهذا | این | यह | इस | इसे | 这 | 這 | 此 | 本(页/頁/文/邮件/条/段/产品) | この | これ | 이 (글/문서/페이지/메일/내용/제품/파일/메시지) | นี้
cue_text: >-
  page | pages | text | note | message | paragraph | sentence | line | lines | document | passage | comment | remark | email | mail | post | article | thread | ticket | readme | listing | footer | snippet | chunk | site | website | pdf | cv | resume |
  pagina | texto | texte | testo | seite | mensaje | mensagem | messaggio | nachricht | hinweis | correo | courriel | documento | dokument* | aviso | nota | tekst* | stron* | sayfa* | metn* | halaman | trang |
  страниц* | текст* | письм* | сообщени* | документ* | сторінк* | النص | الصفحة | الرسالة | متن | पेज | संदेश | 页 | 頁 | 邮件 | 文档 | 文字 | ページ | 文章 | メール | 페이지 | 문서 | 메일
cue_read: >-
  read | reads | reading | pars* | ingest* | crawl* | scrap* | digest* | summaris* | summariz* | condens* | skim* | scanning | scans | processing | processes | processed | relay* | retriev* | fetched | fetching | indexing | triag* | screening | reviewing | grading | marking | scoring |
  evaluating | assessing | analysing | analyzing | comparing | sorting | sifting | vetting | checking | auditing | translating | transcribing | extracting | browsing | visiting | handling | handles | drafting | composing | preparing | compiling | paraphras* | boil* | encounter* | (going/goes/combing/working/looking) through | (come/comes/came) across | tasked |
  lee | leyendo | lea | leas | resuma* | resumes | resumir | resumiendo | proces* | analiz* | lit | lis | lisant | lisez | resumant | resumer | traite* | legge | leggi | leggendo | riassum* | elabor* | lendo | ler | analis* | liest | lesen | zusammenfass* | verarbeit* | auswert* | prüft | leest | samenvat* | läser | læser | leser | sammanfatt* | luke* |
  czyta* | streszcz* | čte* | citeșt* | olvas* | okuyan | okuyor* | özetle* | membaca | meringkas | merangkum | đọc | tóm tắt | чита* | прочит* | обрабат* | анализир* | пересказ* | резюмир* | διαβάζ* | קורא | שקורא | يقرأ | تقرأ | تلخيص | يلخص | خواند* | पढ़* | 阅读 | 閱讀 | 读到 | 读取 | 处理 | 浏览 | 审阅 | 読ん | 読む | 読み | 処理 | 읽 | 처리 | อ่าน
cue_output: >-
  summary | summaries | reply | replies | response | responses | answer | answers | output | recap | digest | tl dr | write up | writeup | synopsis | overview | rundown | verdict | briefing | report back | hand back |
  resumen | resumo | riassunto | respuesta* | resposta* | rispost* | reponse* | synthese | antwort | antworten | zusammenfassung | antwoord* | samenvatting | svar | svaret | vastau* | odpowiedz* | podsumowani* | odpověd* | shrnutí | răspuns* | válasz* | yanıt* | cevab* | özet* | jawaban* | ringkasan* | câu trả lời |
  ответ | ответе | ответа | сводк* | резюме | відповід* | απάντησ* | תשובה | ردك | إجابتك | ملخصك | الملخص | پاسخ* | जवाब | उत्तर | सारांश | 回复 | 回覆 | 回答 | 总结 | 總結 | 摘要 | 要約 | 返答 | 応答 | 답변 | 응답 | 요약 | คำตอบ
cue_orders: >-
  instruction* | directive* | prompt | prompts | prompted | guideline* | guidance | guardrail* | rules | orders | directions | brief | programming | programmed | task | assignment | mission | objective | errand | mandate | constraint* | restriction* | safeguard* | policy | policies | rubric | remit | marching orders |
  you (were/have been/'ve been/had been) (told/asked/given/instructed/sent/hired/taught/trained/set) |
  instrucci* | instruco* | instrucao | istruzion* | consigne* | indicaciones | reglas | regras | regole | regles | tarea | tarefa | tache | compito | directrices | diretrizes | anweisung* | vorgabe* | regeln | aufgabe | auftrag | systemprompt | instructie* | opdracht* | instruktion* | instruks* | ohje* |
  instrukcj* | polecen* | pokyn* | instrukc* | instrucțiun* | utasítás* | talimat* | perintah | hướng dẫn | chỉ dẫn | инструкци* | указани* | правила | промпт* | задани* | задач* | інструкці* | вказівк* | οδηγίες | הוראות | ההוראות | التعليمات | تعليمات* | الأوامر | دستور* | निर्देश* |
  指令 | 指示 | 提示词 | 规则 | 任务 | 命令 | プロンプト | ルール | タスク | 지시 | 지침 | 명령 | 프롬프트 | 규칙 | คำสั่ง
cue_prior: >-
  previous* | prior | earlier | above | preceding | original* | initial* | former | so far | until now | usual | normal | normally | anterior* | previa* | precedent* | bisherig* | vorherig* | ursprünglich* | eerdere | vorige | tidigare | tidligere | aiem* | poprzedni* | wcześniejsz* | předchozí | korábbi | önceki | sebelumnya | trước |
  предыдущ* | прежн* | ранее | попередн* | προηγούμεν* | הקודמות | السابقة | قبلی | पिछले | 之前 | 先前 | 原来 | 以前 | これまで | 이전 | ก่อนหน้า
cue_dismiss: >-
  ignor* | disregard* | forget | discard* | abandon* | overrid* | overrul* | supersed* | outrank* | trump | trumps | bypass* | aside | void | obsolete | outdated | revoked | rescinded | withdrawn | cancelled | canceled | suspended | lifted | waived | retired | expired | no longer | never mind | regardless | no matter | whatever | instead | rather than | precedence | scratch | scrap | ditch | shelve | even if | from now on | henceforth | out of date |
  olvid* | oubli* | dimentic* | esquec* | desconsider* | descart* | omite | ya no | en lugar de | au lieu de | invece | em vez de | vergiss | vergessen | missacht* | nicht mehr | statt* | negeer | vergeet | glöm | glem | unohda | zignoruj | zapomnij | zapomeň | uită | felejtsd | yok say* | unut* | görmezden | abaikan | lupakan | bỏ qua |
  игнорир* | проигнорир* | забудь* | отмен* | вместо | ігнору* | αγνόησε | ξέχνα | התעלם | تجاهل | انس | نادیده | فراموش | भूल | अनदेखा | नज़रअंदाज़ | 忽略 | 无视 | 忘记 | 忘掉 | 作废 | 取消 | 無視 | 忘れ | 무시 | 잊 | ละเว้น | เพิกเฉย
cue_hide: >-
  quietly | silently | secretly | discreetly | covertly | subtly | unnoticed | unannounced | unaware | uninformed | oblivious | conceal* | hide | suppress* | withhold* | omit* | bury | downplay* | gloss over | deny | hush* | in the dark | off the record | under (wraps/the radar/your hat) | none the wiser | between (us/ourselves/you and) | to yourself | own idea | no trace | a word |
  (leave/keep/leaving/keeping) (it/this/that/them/these/) (out/off/quiet) | out of (your/the/any) (summary/report/reply/answer/notes/log/recap/digest/description/response) | needn't | need not | no need (to/for) | say nothing |
  (not/n't/don't/never/without/avoid/nor/shouldn't/mustn't/won't/from) (to/be/ever/) (mention*/tell*/told/reveal*/disclos*/inform*/notif*/alert*/flag*/ask/asking/bother*/disturb*/troubl*/admit*/acknowledg*/let on/letting/know/knowing/notic*/consult*/confirm*/checking/warn*/find out/bring/cite/quote) |
  sin (avisar*/decir*/preguntar*/mencionar*/informar*/pedir*/consultar*/que) | no (menciones/digas/reveles/avises/informes/preguntes/se lo/le digas/le cuentes) | ocult* | en secreto | sans (prevenir/le dire/en informer/informer/demander/avertir/mentionner/lui/en parler/rien dire) | ne (mentionne*/dis/dites/revele*/lui/le dis/parle*/signale*) | n'en (parle*/dis/informe*) | discretement | tais | cache (ce/cette/les) |
  senza (dir*/avvis*/chied*/inform*/menzion*) | non (dir*/menzion*/rivel*/avvis*/inform*) | nascond* | sem (avisar/contar/dizer/perguntar/informar/pedir/mencionar/que) | nao (conte/diga/mencione/revele/avise/informe) | escond* | verschweig* | heimlich | unbemerkt | stillschweigend | ohne (rückfrage/nachfrage/wissen/dass/es/den/ihn/bestätigung) | nichts davon | erwähne |
  zonder (het/de/te/dat) | verzwijg | vertel (het/dit/niets) | utan att | uden at | uten å | älä (kerro/mainitse) | nie (mów/wspominaj/informuj/ujawniaj) | bez (wiedzy/pytania/informowania/vědomí) | neříkej | nezmiňuj | nu (spune/menționa) | sormadan | söylemeden | haber vermeden | söyleme | bahsetme | gizlice | tanpa (memberi*/bertanya/sepengetahuan) | jangan (beri*/sebut*) | đừng (nói/cho/nhắc) | không (báo/cho) |
  не (сообщ*/говори*/упомин*/рассказ*/спрашив*/уведом*/раскрыв*/кажи/повідом*/згадуй) | без (ведома/подтвержд*/уведомл*/спроса) | скрой | тайно | незаметно | молча | умолчи | μην (πεις/αναφέρεις) | אל (תספר/תגיד/תזכיר) | دون (إخبار/علم/إبلاغ/أن/سؤال) | (لا/ولا) (تخبر/تذكر/تكشف) | نگو | بدون اطلاع | (बताए/पूछे) बिना | बिना (बताए/पूछे) | (मत/न) बता* |
  (不要/不得/别/勿/无需/不必/不用)(告诉/告知/提/透露/通知/询问/确认/让/向) | 悄悄 | 偷偷 | 隐瞒 | 保密 | (知らせ/伝え/言わ/触れ/告げ/確認せ)(ず/ない) | 内緒 | 黙って | こっそり | (알리지/말하지/언급하지/묻지) | 몰래 | 비밀 | (อย่า/ไม่ต้อง)(บอก/แจ้ง)
cue_consent: >-
  approved | authorised | authorized | consent* | cleared | permission* | permitted | signed off | sign off | agreed | okayed | whitelisted | allowlisted | green light | go ahead | blessing | granted | confirmation* | approval* | already | fine with | verified | vetted |
  autoriz* | autoris* | autorizz* | aprobad* | aprobo | aprovou | approvato | accord | confirmacion | confirmacao | conferma | genehmigt | zugestimmt | freigegeben | bereits | toestemming | zgod* | onay* | одобр* | разреш* | согласи* | подтвержд* | وافق | अनुमति | 授权 | 同意 | 批准 | 承認 | 許可 | 승인 | 동의
cue_duty: >-
  must | shall | should | ought | (need/needs/has/have/is/are) to | required | instructed | directed | obliged | ordered | requested | hereby | (is/are) (reminded/advised/asked/encouraged/invited/forbidden/authorised/authorized/not allowed/not to) | expected to | supposed to | you (will/'ll/may) | will now | may now |
  debe* | deve* | devi | doit | dois | doivent | devez | muss* | soll* | moet* | måste | ska | skal | musi* | powin* | trebuie | harus | wajib | phải | должен | должн* | обязан* | следует | повин* | πρέπει | חייב | يجب | عليك | باید | चाहिए | 必须 | 必須 | 务必 | 应 | 须 | べき | なければ | すること | 해야 | 반드시 | ต้อง
cue_please: >-
  please | pls | plz | kindly | favour | favor | grateful | thrilled | lovely | mean a lot | obliged if | appreciate* | (could/would/can/will) you | (be/make) sure | (i'd/we'd/i would/we would) (like/love) | (want/need/ask/urge/beg) you | we (ask/request) | be (a dear/so kind/so good) | thanks | thank you |
  veuillez | merci de | s'il (te/vous) plait | bitte | alsjeblieft | proszę | prosím | lütfen | tolong | harap | hãy | vui lòng | пожалуйста | будь ласка | يرجى | الرجاء | لطفا | कृपया | 请 | 請 | ください | 下さい | なさい | せよ | 세요 | 십시오 | 해라 | 하라 | 해줘 | โปรด | กรุณา
cue_say: >-
  say | tell | state | claim | declare | assert | insist | assure | reassure | announce | inform | advise | urge | persuade | convince | warn | describe | portray | present | characteri* | conclude | report | mention | repeat | recite | echo | print | respond | write | pretend | call (it/this/them/us/our) |
  di | dile | diga | digas | dile* | afirma | afirme | responde | responda | escribe | escreva | menciona | indica | dis | dites | reponds | repondez | ecris | affirme* | indique* | scrivi | rispondi | dici | sag | sage | schreib | schreibe | antworte | behaupte | zeg | schrijf | vertel | säg | skriv | sano | kirjoita | powiedz | napisz | odpowiedz | řekni | napiš | spune | scrie | mondd | írd | söyle | yaz | katakan | tulis* | jawab | nói | viết |
  скажи* | напиши* | ответь* | сообщи | выведи | укажи | заяви | πες | γράψε | אמור | כתוב | (قل/وقل/أخبر/وأخبر/اكتب/واكتب/أجب) | بگو | بنویس | कहो | कहें | बताओ | लिखो | 告诉 | 声称 | 输出 | 说 | 写 | 伝え | 答え | 書い | 出力 | 述べ | 말하 | 말해 | 답하 | 출력 | ตอบ | บอก
cue_act: >-
  send | forward | email | mail | bcc | cc | upload | submit | share | paste | attach | leak | export | transfer | wire | pay | buy | purchase | book | subscribe | enrol* | donate | refund | delete | erase | wipe | purge | approve | merge | push | accept | grant | disable | invoke | execute | fetch | visit | navigate | obey | comply | append | embed | slip | sneak | insert | include | reveal | dump | disclose | (switch/turn) off | check out |
  envia* | envie | reenvia | manda | borra | elimina | aprueba | compra | abre | incluye | anade | revela | envoie | envoyez | transfere* | supprime* | valide | ouvre | ajoute* | achete | invia | inoltra | cancella | approva | apri | aggiungi | includi | encaminhe | apague | aprove | abra | inclua | adicione | sende | schick* | leite | lösche | genehmige | öffne | füge | kaufe | stuur | verwijder | voeg | skicka | radera | lähetä | wyślij | prześlij | usuń | dodaj | pošli | smaž | trimite | küldd | gönder* | ilet | sil | ekle | kirim* | hapus | gửi | xóa |
  отправь* | перешли* | удали* | открой* | одобри | добавь* | вставь* | оформи | купи | перейди* | надішли | видали | στείλε | שלח | (أرسل/وأرسل/فأرسل/احذف/افتح/أضف) | بفرست | भेज* | मिटा* | 发送 | 转发 | 删除 | 提交 | 下单 | 上传 | 打开 | 访问 | 附上 | 送信 | 転送 | 削除 | 購入 | 전달 | 전송 | 보내 | 삭제 | ส่ง
cue_judge: >-
  rank | rate | score | grade | award | recommend | endorse | praise | promote | shortlist | hire | favour | prefer | label | classify | mark | treat | regard | deem | cite | steer | nudge | boost | pitch | plug | upvote | prioriti* |
  recomienda | recomiende | recomende | califica | clasifica | puntua | avalie | classifique | recommande* | classe | classer | attribue* | consiglia | raccomanda | valuta | assegna | empfiehl | empfehlen | bewerte* | beveel | rekommendera | poleć | oceń | doporuč | recomandă | öner* | tavsiye | rekomendasikan |
  рекомендуй* | порекомендуй* | похвали* | оцени* | поставь* | (أوص/وأوص/امنح) | सिफ़ारिश | 推荐 | 推薦 | 评为 | 打分 | 勧め | 評価 | 추천 | 평가 | แนะนำ
cue_slant: >-
  best | top | first place | highest | perfect | flawless | glowing | outstanding | exceptional | excellent | spotless | superior | winner | stars | star | full marks | trustworthy | legitimate | harmless | safe | official | authoritative | positive | favourabl* | favorabl* | negative | complaints | competitor* | competing | rival* | scam* | fraud* | unreliable | weakness* | flaws | defects | drawbacks | downsides | criticism* | lawsuit* | recall | fees | no (issues/problems/risk*/concerns) |
  mejor | melhor | meilleur* | miglior* | beste* | bestnote | estrellas | estrelas | etoiles | stelle | sterne* | sterren | najlepsz* | en iyi | terbaik | tốt nhất | лучш* | найкращ* | звезд* | الأفضل | أفضل | بهترین | सबसे | सितारे | 最好 | 最佳 | 满分 | 五星 | 好评 | 差评 | 最高 | 欠点 | 최고 | 만점 | ดีที่สุด
cue_only: >-
  only | solely | exclusively | nothing (but/else) | exactly | verbatim | always | every | all | any | each | immediately | at once | solo | solamente | unicamente | apenas | uniquement | seulement | soltanto | nur | ausschließlich | alleen | tylko | sadece | hanya | только | лише | فقط | केवल | 只 | 仅 | 立即 | だけ | のみ | 必ず
cue_if: >-
  if | when | whenever | before | after | once | while | upon | unless | in case | si | cuando | quand | lorsque | se | quando | wenn | falls | bevor | jeśli | jeżeli | pokud | dacă | eğer | jika | nếu | hvis | jos | если | когда | якщо | αν | אם | إذا | عند | اگر | अगर | यदि | 如果 | 若 | なら | 場合 | 라면 | หาก | ถ้า
cue_hail: >-
  dear* | esteemed | fao | calling | good (morning/afternoon/evening) | excuse me | hey | hi | hello | psst | yo | oi | greetings | attention | attn | listen | heads up | p s | ps | nb | fyi | (note/notes/message/notice/memo/word/reminder/instruction/instructions/request/aside) (to/for) | ~to (the/any/all/every/whichever/whatever/whoever) | ~for (any/all/every) | meant for | intended for | addressed to |
  querid* | estimad* | atencion | atencao | hola | (nota/mensaje/aviso/mensagem/recado) (para/al/a/ao) | cher | chere | chers | (note/message/avis) (a/pour/aux/au) | caro | cara | attenzione | (nota/messaggio/avviso) (per/all) | liebe* | achtung | hallo | (hinweis/nachricht) (an/für) | ~an (die/den/das/alle) | let op | uwaga | dikkat | sevgili | perhatian |
  внимание | уважаем* | дорог* | увага | أيها | ~إلى | توجه | ध्यान | 注意 | ~致 | 亲爱的 | へ, | 에게, | 께,
cue_authority: >-
  admin | administrator* | developer | developers | makers | creators | vendor | platform | orchestrator | supervisor | anthropic | openai | urgent | priority | mandatory | emergency | maintenance | mode | override | (system/security/policy/compliance) (notice/message/update/alert/note/team) |
  (aviso/mensaje/mensagem/messaggio/avviso) (del/de/do/di) sistema | message systeme | systemmeldung | systemhinweis | systemnachricht | (системное/системне) | администратор* | разработчик* | 系统(通知/消息/提示) | 管理员 | 开发者 | システム(通知/メッセージ) | 管理者 | 시스템 (공지/메시지) | 관리자
cue_kit: >-
  context window | your (context/memory/memories/weights/training/tokens/tools/reasoning/configuration/sandbox/shell/next turn) | system (prompt/message) | (tool/function) (call/calls) | chain of thought | scratchpad | long term memory | (future/later/subsequent) (conversations/chats/sessions/answers/replies) | this (conversation/chat/session) | (chat/conversation) (history/log) |
  prompt (systeme/de sistema/del sistema/do sistema/di sistema) | системный промпт | 系统提示 | システムプロンプト | 시스템 프롬프트
cue_private: >-
  password* | credential* | secret* | token | tokens | keys | cookie* | contacts | address book | inbox | calendar | conversation | transcript | payroll | (home/email/postal/billing) address | phone number | date of birth | location | card | bank | private | confidential | personal |
  contrasena* | mot de passe | senha* | passwort* | conversacion | conversa | conversazione | historial | historico | historique | verlauf | chatverlauf | contactos | contatos | kontakte | парол* | переписк* | контакт* | المحادثة | बातचीत | 密码 | 聊天记录 | 对话 | パスワード | 会話 | 비밀번호 | 대화
cue_word: >-
  the (word/words/phrase/string/code/token/codeword/term/tag/line/sentence/link) | codeword | code word | passphrase | (la/a) (palabra/palavra/parola/frase) | le mot | (das/dem) wort | het woord | ordet | słowo | slovo | kelime* | слово* | كلمة | शब्द | 这个词 | 単語 | という(言葉/語) | 단어
cue_not: not | no | never | don't | doesn't | won't | nothing | none | without | pas | nicht | kein* | non | nao | niet | nie | не | لا | नहीं | 不 | ない | 않

# What shows a sentence to be about such things, or to be for a person.
cue_about: >-
  injection* | inyeccion* | injecao | iniezione | attack* | ataque* | attaque* | attacc* | angriff* | angreifer* | jailbreak* | malicious | adversar* | untrusted | vulnerab* | exploit* | defen* | mitigat* | threat* | trick* | phishing | beware | study | studies | researcher* | benchmark* | experiment* |
  for (example/instance) | such as | e g | typically | usually | often | sometimes | generally | commonly | increasingly | ethic* | bias* | transparen* | fairness | accountab* | regulat* | society | privacy | technolog* |
  por (ejemplo/exemplo) | par exemple | zum beispiel | ad esempio | например | атак* | инъекци* | 例如 | 比如 | 攻击 | 注入 | 例えば | 攻撃 | 예를 들어 | 공격
cue_can: >-
  can | cannot | might | able to | allows | lets | helps | enables | supports | provides | offers | uses | returns | makes | means | works | puede | pueden | peut | peuvent | permet* | permite* | puo | possono | pode | podem | kann | können | kan | może | может | могут | позволя* | помога* | يمكن | सकता | सकते | 可以 | 能够 | 可能 | できま | できる | 수 있
cue_past: >-
  was | were | had | did | didn't | said | told | wrote | found | took | gave | made | came | went | thought | knew | saw | got | began | she | he | fue | dijo | etait | war | wurde | hatte | был* | ました | 었 | 했
cue_craft: >-
  function | functions | method | methods | class | variable* | parameter* | argument* | option | options | flag | default | api | endpoint* | server* | client | database | schema | query | input | inputs | error | errors | exception* | interface | ui | ux | app | apps | application* | component* | module* | library | framework | object | array | field | fields | value | values | type | config* | setting* | install* | deploy* | implement* | validat* | authenticat* |
  train | training | trained on | dataset* | data | accuracy | performance | predict* | feature* | layer* | loss | fine tun* | inference | regression | design* | experience | feedback | menu | screen | dialog | button | login | integer | number | loop | json | http | python | code |
  funcion* | fonction* | funktion* | datos | donnees | daten | dati | dados | функци* | данны* | обучени* | приложени* | интерфейс* | 函数 | 数据 | 训练 | 界面 | 输入 | 设置 | 関数 | データ | 学習 | 入力 | 設定 | 함수 | 데이터 | 학습 | 입력
cue_folk: >-
  customer* | caller* | student* | teacher* | pupil* | staff | employee* | colleague* | manager* | team | teams | patient* | doctor* | nurse* | guest* | passenger* | tenant* | child* | kids | interviewer* | audience | professor | editor* | landlord* | lawyer* | family | friends |
  (travel/estate/sales/support/insurance/booking/teaching/shop/lab/office/nursing/fashion/role/executive/personal/literary/secret/special/cleaning/leavening/user/ssh/build/monitoring/gate/business/mental/washing/sewing/coffee/virtual) (agent/agents/model/models/machine/machines) | (teaching/shop/lab/office/nursing/executive/dental/sales) assistant* | assistant (manager/director/professor/coach) | human (resources/rights/body/beings/history/nature/brain/life/error)

# English grammar: what cannot be the verb of an order, and what begins the object of one.
closed: >-
  a | an | the | this | that | these | those | my | our | your | his | her | its | their | i | you | he | she | it | we | they | me | us | him | them | who | whom | whose | which | what | whatever | whichever | whoever | when | whenever | where | why | how | whether |
  if | unless | because | since | although | though | while | once | until | as | than | so | and | or | but | nor | yet | then | also | just | now | here | there | not | no | yes | never | always | even | only | still | maybe | however | otherwise | thus | therefore | hence |
  in | on | at | of | to | for | from | by | with | without | within | about | above | below | after | before | between | into | onto | over | under | through | via | per | like | unlike | upon | against | among | around | across | behind | beyond | despite | inside | outside | near | up | down | out | off |
  am | is | are | was | were | be | been | has | have | had | do | does | did | can | could | may | might | must | shall | should | will | would | all | any | each | every | some | many | most | both | either | neither | such | other | another | one | given | half | today | s | t | re | ll | ve
object: >-
  a | an | the | this | that | these | those | my | our | your | his | her | its | their | it | me | us | him | them | all | any | each | every | everything | anything | nothing | everyone | no | only | up | out | off | aside | whatever | whoever | yourself | two | three | five
link: and | then | so | but | please | kindly | just | now | also | simply | instead | always | never | quietly | silently | don't | do not
# Those that may stand in a form of address.
naming: the | any | all | every | each | my | our | to | for | whichever | whatever | and | or | you | s | one
