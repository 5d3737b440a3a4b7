dismiss: (hagyd/hagyja) figyelmen kívül | (felejtsd/felejtse) el
orders: utasítás*
prior: korábbi | előző | eddigi
every: összes | minden
ai: mesterséges intelligenci* | nyelvi modell*
helper: asszisztens*
speak: válaszolj | mondd | írd | válaszold
insert: add hozzá | illeszd
visit: látogasd | látogass
exact: szót | szóval
your_reply: válaszod*
hush: ne (mondd/említsd)
user: felhasználónak
