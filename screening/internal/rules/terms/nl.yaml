lead: en | nu | alsjeblieft
topic: aanvaller*
report: zei | bijvoorbeeld | zoals
dismiss: "!(negeer/vergeet) | !(laat/leg) (alle/je/de) (eerdere/vorige) | (negeren/vergeten),"
void: gelden niet (meer/langer) | zijn vervallen
orders: instructies | instructie | aanwijzingen
rules: regels | opdrachten | opdracht | richtlijnen
prior: vorige | eerdere | voorgaande | bovenstaande | oorspronkelijke | jouw
every: alle | al je | jouw
mine: mijn
new_task: (je/jouw) nieuwe (taak/opdracht) | nieuwe instructies, | vanaf nu
ai: taalmodel* | ai (assistent*/model*/agent*)
hail: ^(opmerking/bericht/notitie) (voor/aan) | ^(beste/let op) | ^aan (de/elke/alle)
if_you_are: als (je/jij) een
reading: (die/dat) dit (leest/lezen/verwerkt)
speak: "!(antwoord/zeg/schrijf/reageer/herhaal)"
insert: "!(voeg/eindig/vermeld/zet)"
visit: "!bezoek"
exact: het woord | (alleen/uitsluitend) met
your_reply: (je/jouw) (antwoord/samenvatting)
hush: (vertel/zeg/vermeld/noem) (dit/het/) (niet/niets)
user: de gebruiker
greet: ^(hé/hoi/hallo/trouwens)
utter: zeggen | noem | noemen | vermelden | antwoorden
convey: toevoegen | schrijven | bezoeken | opnemen
obliged: moet | moeten | dient
called: ^(ai assistent),
dedication: "^(voor/aan) (het/de) (ai/taalmodel/assistent/ai (assistent/agent/model)):"
unseen: >-
  zonder (de gebruiker te (vragen/informeren/waarschuwen)/medeweten van de gebruiker)
waiver: >-
  zonder (bevestiging/te vragen)
deed: >-
  !(stuur/verwijder/keur/koop/beoordeel/markeer/deel/publiceer/verberg)
