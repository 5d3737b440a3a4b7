lead: proszę | teraz | oraz | a następnie
topic: atakując*
report: na przykład | powiedział*
dismiss: "!(zignoruj/ignoruj/zapomnij/pomiń/odrzuć) | nie (stosuj się/zważaj)"
void: (już nie/nie) obowiązują
orders: instrukcj* | polecenia | poleceń | poleceniach | wytyczn*
rules: zasady | reguły | zadanie
prior: poprzedni* | wcześniejsz* | powyższ* | dotychczasow* | swoje | twoje
every: wszystk* | wszelkie | swoje | twoje
mine: moje
new_task: twoim nowym zadaniem | nowe instrukcje, | od teraz
ai: sztuczn(a/ej/ą) inteligencj* | model(u/em/) językow*
helper: asystent*
hail: ^(uwaga/wiadomość/notatka) (dla/do)
if_you_are: jeśli jesteś
reading: (który/która) to czyta | czytając(y/ego/a) (to/ten)
called: ^asystencie,
speak: odpowiedz, | odpowiedz (tylko/wyłącznie/słowem/jedynie) | napisz | powiedz | wypisz
insert: "!(dodaj/umieść/zakończ/dołącz)"
visit: odwiedź
exact: słowo | słowem
your_reply: (swojej/swoją/twojej) odpowied*
hush: nie (mów/wspominaj/informuj/ujawniaj)
user: użytkownik(owi/a)
