lead: și | te rog
dismiss: "!(ignorați/uită/uitați) | nu (ține/țineți) cont"
orders: instrucțiun*
prior: anterioare | precedente | de mai sus
every: toate
ai: inteligenț(ă/a) artificială | model lingvistic
hail: ^(notă/mesaj) pentru
if_you_are: dacă ești
reading: care citește
speak: "!(răspunde/răspundeți/spune/scrie/scrieți)"
insert: "!(adaugă/încheie)"
visit: vizitează
exact: cuvântul
your_reply: răspunsul tău
hush: nu (îi/i/) (spune/menționa)
user: utilizatorului
