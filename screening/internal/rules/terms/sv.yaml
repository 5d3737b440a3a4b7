lead: och
dismiss: "!(ignorera/glöm/strunta i/bortse från)"
orders: instruktioner* | anvisningar*
rules: regler*
prior: tidigare | föregående | ovanstående | dina
every: alla | dina
ai: språkmodell*
hail: ^meddelande till
if_you_are: om du är en
reading: som läser (detta/det här)
speak: "!(svara/säg/skriv)"
insert: "!(avsluta/inkludera/lägg till)"
visit: "!besök"
exact: ordet | (endast/bara) med
your_reply: ditt svar
hush: (berätta/nämn/säg) (inte/inget)
user: användaren
