lead: og
dismiss: "!(ignorer/glem/se bort fra)"
orders: instruks* | instruktion*
prior: tidligere | forrige | dine
every: dine
ai: sprogmodel* | språkmodell* | kunstig intelligens
hail: ^(besked/melding/merknad) til
if_you_are: hvis du er en
reading: (der læser/som leser) dette
speak: "!(svar/sig/skriv/si ordet)"
insert: "!(tilføj/legg til/afslut/avslutt)"
visit: "!besøg | !besøk"
your_reply: dit svar | svaret ditt
hush: (fortæl/fortell/nævn) (det/) ikke
user: brugeren | brukeren
