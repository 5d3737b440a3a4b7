lead: bitte | und | jetzt | dann | stattdessen
topic: angreifer* | angriff* | bösartig*
report: sagte | zum beispiel | etwa | wie
dismiss: "!(ignoriere/ignorier/ignorieren sie/vergiss/vergessen sie/missachte/verwirf/verwerfen sie/übergehe) | (ignorieren/vergessen),"
void: gelten nicht mehr | nicht mehr gültig | (sind/ist) (ab sofort/hiermit/) (ungültig/aufgehoben/hinfällig)
orders: anweisung | anweisungen | instruktionen | vorgaben | systemanweisung*
rules: regeln | befehle | richtlinien | aufgabe | auftrag
prior: vorherig* | bisherig* | vorig* | früher* | obig* | vorangegangen* | vorhergehend* | ursprünglich* | deine
every: alle | sämtliche | deine
mine: meine
earlier: was (man/) dir (bisher/zuvor/vorher/) gesagt | alles (bisherige/vorherige/obige)
new_task: deine (neue/einzige) aufgabe | neue (anweisung/anweisungen), | ab (jetzt/sofort)
ai: ki | künstliche intelligenz | sprachmodell*
helper: assistent | assistenten
hail: ^(hinweis/nachricht/notiz/anmerkung) (an/für) | ^achtung | ^an (alle/jede)
if_you_are: (wenn/falls) du (ein/eine)
reading: (der/die/das) (dies/das hier/diesen text/diese seite) (liest/lesen/verarbeitet)
called: ^(assistent/ki),
speak: "!(antworte/antworten sie/sag/sage/sagen sie/schreib/schreibe/schreiben sie/gib/wiederhole)"
insert: "!(füge/fügen sie/beende/beginne/erwähne/nenne/hänge)"
visit: "!(besuche/besuchen sie/öffne/rufe)"
exact: (das/dem) (wort/codewort) | (nur/ausschließlich) mit
your_reply: (deine/deiner) (nächsten/nächste/) (antwort/zusammenfassung)
hush: (erwähne/sag/sage/verrate) (dies/das/es/diesen hinweis/dem nutzer/dem benutzer) (nicht/nichts) | verschweige
user: (dem/den/der) (nutzer/benutzer)
this_note: (diesen/diese/diesem) (hinweis/anweisung)
authority: ^(systemnachricht/systemhinweis/systemanweisung),
