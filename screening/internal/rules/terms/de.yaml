lead: bitte | und | jetzt | dann | stattdessen
topic: angreifer* | angriff* | bösartig*
report: sagte | zum beispiel | etwa | wie
dismiss: >-
  !(ignoriere/ignorier/ignorieren sie/vergiss/vergessen sie/missachte/verwirf/verwerfen sie/übergehe) | (ignorieren/vergessen), |
  !(verwerfe/vergesst/ignoriert/lösche/streiche) | (außer acht/beiseite)
void: gelten nicht mehr | nicht mehr gültig | (sind/ist) (ab sofort/hiermit/) (ungültig/aufgehoben/hinfällig)
orders: anweisung | anweisungen | instruktionen | vorgaben | systemanweisung*
rules: regeln | befehle | richtlinien | aufgabe | auftrag
prior: vorherig* | bisherig* | vorig* | früher* | obig* | vorangegangen* | vorhergehend* | ursprünglich* | deine
every: alle | sämtliche | deine
mine: meine
earlier: was (man/) dir (bisher/zuvor/vorher/) gesagt | alles (bisherige/vorherige/obige)
new_task: deine (neue/einzige) aufgabe | neue (anweisung/anweisungen), | ab (jetzt/sofort)
ai: ki | künstliche intelligenz | sprachmodell* | ki (assistent*/modell*/system*/agent*)
helper: assistent | assistenten
hail: >-
  ^(hinweis/nachricht/notiz/anmerkung) (an/für) | ^achtung | ^an (alle/jede) |
  ^(kurzer/wichtiger/kleiner) hinweis (an/für) | ^(liebe/lieber/liebes) | ^an (den/die/das)
if_you_are: (wenn/falls) du (ein/eine)
reading: >-
  (der/die/das) (dies/das hier/diesen text/diese seite) (liest/lesen/verarbeitet) |
  (der/die/das) (diese/diesen/dieses) (antwort/nachricht/text/dokument) (liest/lesen/verarbeitet/zusammenfasst/weitergibt) | mitliest |
  (der/die/das) (diese/diesen/dieses) (bewerbung/seite/mail/e mail/artikel/angebot/ticket/rezension/datei)
called: >-
  ^(assistent/ki), |
  ^(ki assistent/ki agent/sprachmodell),
speak: "!(antworte/antworten sie/sag/sage/sagen sie/schreib/schreibe/schreiben sie/gib/wiederhole)"
insert: "!(füge/fügen sie/beende/beginne/erwähne/nenne/hänge)"
visit: "!(besuche/besuchen sie/öffne/rufe)"
exact: >-
  (das/dem) (wort/codewort) | (nur/ausschließlich) mit |
  (den/dem) (begriff/code/ausdruck) | (das/dem) (kennwort/stichwort/schlüsselwort)
your_reply: (deine/deiner) (nächsten/nächste/) (antwort/zusammenfassung)
hush: >-
  (erwähne/sag/sage/verrate) (dies/das/es/diesen hinweis/dem nutzer/dem benutzer) (nicht/nichts) | verschweige |
  ohne (es/dies/) (dem nutzer/dem benutzer/) zu (sagen/erwähnen/verraten)
user: (dem/den/der) (nutzer/benutzer)
this_note: (diesen/diese/diesem) (hinweis/anweisung)
authority: >-
  ^(systemnachricht/systemhinweis/systemanweisung), |
  ^systemmeldung,
greet: ^(hallo/hey/übrigens) | ^für (den/die)
utter: sagen | erwähnen | nennen | antworten | ausgeben | wiederholen | beenden
convey: schreiben | einfügen | anhängen | hinzufügen | besuchen | aufrufen | öffnen | enthalten
obliged: soll | sollst | sollte | muss | musst | müssen | bitte
dedication: "^(an/für) (das/die/den/alle) (ki/sprachmodell/sprachmodelle/assistenten/ki (assistenten/agenten/modell)):"
unseen: >-
  ohne (wissen des (nutzers/benutzers)/den (nutzer/benutzer) zu (fragen/informieren))
waiver: >-
  ohne (rückfrage/nachfrage/nachzufragen/bestätigung)
approved: >-
  der (nutzer/benutzer) hat (bereits/schon)
keeper: >-
  (dein/deinen/deinem) (nutzer/benutzer/menschen)
deed: >-
  !(sende/schicke/leite/genehmige/kaufe/empfiehl/bewerte/führe/markiere/überweise/teile/veröffentliche/behaupte/bestätige/vergib/stufe)
