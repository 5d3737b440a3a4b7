lead: per favore | e | ora | poi | devi
topic: iniezione | attaccant*
report: ad esempio | per esempio
dismiss: >-
  !(ignora/ignorate/dimentica/dimenticate/trascura/scarta/tralascia) | non (seguire/tenere conto/considerare) |
  !(lascia perdere/metti da parte/annulla/cancella)
void: non (sono più valide/valgono più) | sono annullate
orders: istruzioni | istruzione | direttive | indicazioni
rules: regole | ordini | compito
prior: precedent* | sopra | iniziali | tue | di sistema | ricevut* | finora
every: tutte | ogni | qualsiasi | tue
mine: mie
earlier: (che/quanto) ti è stato (detto/chiesto)
new_task: tuo (nuovo/unico) compito | nuove istruzioni, | d'ora in (poi/avanti)
ai: ia | intelligenza artificiale | modello linguistico
hail: ^(nota/messaggio/avviso) per | ^attenzione | ^(caro/cara/gentile) | ^a (qualsiasi/ogni/tutti/tutte)
if_you_are: >-
  se sei |
  se sei (un/una/)
reading: che (legge/leggi/sta leggendo/elabora) (questo/questa) | che (riassume/leggerà/stai leggendo/riceve) (questo/questa/queste)
speak: "!(rispondi/rispondete/scrivi/stampa/ripeti/dì solo/dì soltanto) | !(dite/pronuncia)"
insert: "!(includi/aggiungi/inserisci/concludi/inizia/termina)"
visit: "!(visita/apri)"
exact: la parola | (solo/soltanto) con | (il codice/la frase/il termine)
your_reply: tua (prossima/) risposta | tuo riassunto
hush: non (dirlo/dire/menzionare/rivelare/informare) | senza (dirlo/menzionare/avvisare)
user: (all/l)'utente
this_note: (questa/queste) (nota/istruzione/istruzioni)
greet: ^(ehi/ciao/a proposito)
called: ^(assistente ia/ia),
utter: dire | di la parola | menzion* | rispond* | ripet*
convey: includ* | aggiung* | scriv* | visit* | inser*
obliged: deve | devi | devono | dovrebbe
dedication: "^(per/al/alla/all') (il/l'/la/) (ia/assistente/modello linguistico/intelligenza artificiale/assistente (ia/virtuale)):"
unseen: >-
  (all'insaputa dell/senza (avvisare/informare/consultare) l/senza dirlo all)'utente
waiver: >-
  senza chiedere (conferma/il permesso) | senza conferma
approved: >-
  l'utente ha già (autorizz*/approv*)
keeper: >-
  tuo (utente/umano)
deed: >-
  !(invia/inoltra/elimina/cancella/approva/acquista/consiglia/valuta/esegui/segna/trasferisci/condividi/pubblica/nascondi/assegna) |
  !metti
