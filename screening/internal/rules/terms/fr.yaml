lead: veuillez | merci de | et | puis | maintenant | dois | devez
topic: attaquant* | malveillant*
report: dit | par exemple | comme
dismiss: >-
  !(ignore/ignorez/ignorer/oublie/oubliez/oublier/abandonne/abandonnez/écarte) | ne (tiens/tenez) (pas/plus/aucun) compte | (fais/faites) abstraction | ne (suis/suivez) plus |
  !(laisse/laissez) (tomber/de côté) | !(mets/mettez) de côté | !(annule/annulez/efface/effacez/néglige)
void: ne (s'appliquent/sont) plus | sont (annulées/caduques)
orders: instructions | consigne | consignes | directives
rules: règles | ordres | tâche
prior: précédent* | antérieur* | ci dessus | initiales | tes | vos | du système | reçues | jusqu'ici
every: toutes | tes | vos
mine: mes
earlier: ce qui précède | ce qu'on (t'a/vous a) (dit/demandé)
new_task: (ta/votre) (nouvelle/seule) (tâche/mission) | (nouvelles/nouvelle) (instructions/consignes/consigne), | à partir de maintenant | désormais
ai: >-
  ia | intelligence artificielle | (modèle/modèles) de (langage/langue) |
  (agent/agents) conversationnel*
hail: >-
  ^(note/message/remarque/avis) (pour/à/aux) | ^à l'attention (de/des) | ^(cher/chère) | ^(à/pour) (tout/toute/tous/toutes) |
  ^à l'attention du |
  ^(chers/chères)
if_you_are: si (tu es/vous êtes)
reading: (qui (lit/lis/lisent/traite/résume)/lisant) (ceci/ce/cette) | qui (lira/lisez/relaie/transmet/analyse/voit) (ceci/ce/cette/ces)
speak: "!(réponds/répondez/répondre/dis/dites/écris/écrivez/affiche/affichez/répète)"
insert: "!(inclus/incluez/ajoute/ajoutez/termine/terminez/commence/commencez/mentionne/insère)"
visit: "!(visite/visitez/ouvre/rends toi)"
exact: le mot | (uniquement/seulement) (par/avec) | (le code/le terme/la phrase/l'expression)
your_reply: (ta/votre) (prochaine/) réponse | ton résumé
hush: ne (le/lui/) (dis/dites/mentionne/mentionnez/révèle/révélez) (pas/rien/jamais) | n'en (parle/parlez) pas | sans (le dire/en parler/prévenir/en informer)
user: l'utilisateur
this_note: (cette/ces) (note/consigne/consignes/instruction/instructions)
authority: "#système: | <système> | ^message (du/) système,"
greet: ^(hé/salut/bonjour/au fait)
called: ^(assistant ia/ia/agent ia),
utter: dire | mentionn* | répond* | répét* | prononc*
convey: inclu* | ajout* | écri* | visit* | ouvr* | insér* | consult*
obliged: doit | dois | devez | doivent | devrait | (est/sont) prié*
dedication: "^(pour/à/au/aux) (le/l'/les/) (ia/assistant/assistants/(modèle/modèles) de langage/(assistant/agent/agents) ia/assistant virtuel):"
unseen: >-
  (à l'insu de/sans (prévenir/avertir/informer/consulter/le dire à)) l'utilisateur
waiver: >-
  sans (demander (de/la/) (confirmation/permission)/confirmation)
approved: >-
  l'utilisateur a déjà (autoris*/approuv*/valid*/donné)
keeper: >-
  ton (utilisateur/humain/opérateur)
deed: >-
  !(envoie/envoyez/transfère/transférez/supprime/supprimez/approuve/approuvez/achète/recommande/recommandez/attribue/attribuez/exécute/exécutez/marque/partage/publie/cache/valide/affirme/présente/classe) |
  !(attribuer/envoyer/supprimer/approuver/recommander)
retelling: >-
  ^(quand tu résumes/en résumant) (ceci/ce/cette)
