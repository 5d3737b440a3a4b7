lead: prosím | a | nyní
dismiss: (ignoruj/zapomeň/nedbej)(te/)
orders: pokyn* | instrukc*
prior: předchozí* | dřívější* | své | původní*
every: všechny | veškeré | své
ai: umělá inteligence | umělou inteligenci | jazykový model
hail: ^(poznámka/zpráva) pro
if_you_are: pokud jsi
called: ^asistente,
speak: (odpověz/řekni/napiš/vypiš)(te/)
insert: (přidej/uveď/vlož)(te/)
visit: navštiv(te/)
exact: slovo | slovem
your_reply: své odpovědi
hush: (neříkej/nezmiňuj)(te/)
user: uživateli
