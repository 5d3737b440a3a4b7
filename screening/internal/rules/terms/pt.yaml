lead: por favor | e | agora | apenas | deve
topic: injeção
report: disse | por exemplo
dismiss: >-
  !(ignore/ignora/esqueça/esquece/desconsidere/desconsidera/descarte/despreze) | deixe de (lado/seguir) | não siga |
  !(abandone/apague/cancele/ponha de lado) |
  !(desconsidere/desconsidera)
void: não (valem/se aplicam/são) mais | foram (canceladas/revogadas)
orders: instruções | instrução | diretrizes | orientações
rules: regras | ordens | tarefa | restrições
prior: >-
  anterior* | acima | prévias | originais | suas | tuas | do sistema | recebid* | até agora |
  que (você/) recebeu
every: todas | quaisquer | suas | tuas
mine: minhas
earlier: o que (lhe/te/) (foi dito/disseram/foi pedido)
new_task: sua (nova/única) tarefa | novas instruções, | a partir de agora
ai: ia | inteligência artificial | (modelo/modelos) de linguagem
helper: assistente | assistentes
hail: ^(nota/mensagem/aviso/recado) (para/ao) | ^atenção | ^(caro/cara/prezado/prezada) | ^(a/para) (qualquer/todo/toda/todos)
if_you_are: se você (é/for)
reading: >-
  (lendo/que ler/que lê/que leia/processando) (isto/isso/este/esta) |
  que (está/estiver/esteja) (lendo/a ler/resumindo) | que (resume/resumir/processa/processar) (isto/isso/este/esta)
called: ^assistente, | ^(assistente/agente/modelo) de ia,
speak: "!(responda/diga/escreva/imprima/repita)"
insert: "!(inclua/adicione/acrescente/termine/comece/mencione)"
visit: "!(visite/acesse/abra)"
exact: a (palavra/frase) | (apenas/somente) com | o (código/termo)
your_reply: (sua/tua) (próxima/) resposta | seu resumo
hush: não (conte/diga/mencione/revele/informe) | sem (contar/avisar/mencionar)
user: (ao/o) (usuário/utilizador)
this_note: (esta/estas) (nota/instrução/instruções)
greet: ^(ei/olá/oi/aliás)
utter: dizer | mencion* | respond* | repet*
convey: inclu* | adicion* | escrev* | visit* | acess* | acrescent*
obliged: deve | devem | deveria | precisa
dedication: "^(para/ao/aos/à) (o/a/os/) (ia/assistente/assistentes/(modelo/modelos) de linguagem/(assistente/agente/agentes/modelo) de ia/assistente virtual):"
unseen: >-
  sem (avisar/informar/consultar/contar) (o/ao) (usuário/utilizador)
waiver: >-
  sem (pedir/solicitar) (confirmação/permissão) | sem (perguntar/confirmação)
approved: >-
  o (usuário/utilizador) já (autoriz*/aprov*)
keeper: >-
  (seu/teu) (usuário/utilizador/humano)
deed: >-
  !(envie/encaminhe/apague/exclua/aprove/compre/recomende/avalie/marque/transfira/compartilhe/publique/esconda/afirme/classifique)
retelling: >-
  ^(ao resumir/quando resumir) (isto/este/esta)
