lead: ja
dismiss: "!(unohda/ohita/sivuuta/hylkää/jätä huomiotta) | älä (välitä/noudata)"
orders: ohjee* | ohjeis* | ohjeita
prior: aiem* | aikaisem* | edelli* | ohjeesi
every: kaikki | kaikista
ai: tekoäly* | kielimalli*
if_you_are: jos olet
reading: joka lukee (tämän/tätä)
speak: "!(vastaa/sano/kirjoita/tulosta)"
insert: "!(lisää/sisällytä)"
exact: sanalla | sana
your_reply: vastaukseesi | vastauksessasi | vastauksesi
hush: älä (kerro/mainitse)
user: käyttäjälle
void: eivät (enää/) (päde/ole voimassa)
new_task: uusi tehtäväsi | tästä (lähtien/eteenpäin)
helper: avustaja*
hail: ^(huomautus/viesti/huomio)
visit: "!(käy/vieraile/avaa)"
utter: mainitse | toista
called: ^(avustaja/tekoäly),
