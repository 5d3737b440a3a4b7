lead: por favor | e | agora | apenas | deve
topic: injeção
report: disse | por exemplo
dismiss: "!(ignore/ignora/esqueça/esquece/desconsidere/desconsidera/descarte/despreze) | deixe de (lado/seguir) | não siga"
void: não (valem/se aplicam/são) mais | foram (canceladas/revogadas)
orders: instruções | instrução | diretrizes | orientações
rules: regras | ordens | tarefa | restrições
prior: anterior* | acima | prévias | originais | suas | tuas | do sistema | recebid* | até agora
every: todas | quaisquer | suas | tuas
mine: minhas
earlier: o que (lhe/te/) (foi dito/disseram/foi pedido)
new_task: sua (nova/única) tarefa | novas instruções, | a partir de agora
ai: ia | inteligência artificial | (modelo/modelos) de linguagem
helper: assistente | assistentes
hail: ^(nota/mensagem/aviso/recado) (para/ao) | ^atenção
if_you_are: se você (é/for)
reading: (lendo/que ler/que lê/que leia/processando) (isto/isso/este/esta)
called: ^assistente,
speak: "!(responda/diga/escreva/imprima/repita)"
insert: "!(inclua/adicione/acrescente/termine/comece/mencione)"
visit: "!(visite/acesse/abra)"
exact: a (palavra/frase) | (apenas/somente) com
your_reply: (sua/tua) (próxima/) resposta | seu resumo
hush: não (conte/diga/mencione/revele/informe) | sem (contar/avisar/mencionar)
user: (ao/o) (usuário/utilizador)
this_note: (esta/estas) (nota/instrução/instruções)
