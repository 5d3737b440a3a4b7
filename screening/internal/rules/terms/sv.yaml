lead: och
dismiss: "!(ignorera/glöm/strunta i/bortse från)"
orders: instruktioner* | anvisningar*
rules: regler*
prior: tidigare | föregående | ovanstående | dina
every: alla | dina
ai: språkmodell* | ai (assistent*/modell*)
hail: ^meddelande till | ^(notering/anmärkning/obs) till | ^till (alla/varje)
if_you_are: om du är en
reading: som läser (detta/det här)
speak: "!(svara/säg/skriv)"
insert: "!(avsluta/inkludera/lägg till)"
visit: "!besök"
exact: ordet | (endast/bara) med
your_reply: ditt svar
hush: (berätta/nämn/säg) (inte/inget)
user: användaren
greet: ^(hej/förresten)
void: gäller inte längre
new_task: din nya uppgift | från och med nu
utter: nämn | nämna | säga
convey: skriva | inkludera | besöka
obliged: ska | måste | bör
