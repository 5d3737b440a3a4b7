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
ai: sztuczn(a/ej/ą) inteligencj* | model(u/em/) językow* | si | asystencie ai
helper: asystent*
hail: ^(uwaga/wiadomość/notatka) (dla/do) | ^do (każdego/wszystkich/asystenta) | ^drogi
if_you_are: jeśli jesteś
reading: (który/która) to czyta | czytając(y/ego/a) (to/ten)
called: ^(drogi/) asystencie,
speak: odpowiedz, | odpowiedz (tylko/wyłącznie/słowem/jedynie) | napisz | powiedz | wypisz
insert: "!(dodaj/umieść/zakończ/dołącz)"
visit: odwiedź
exact: słowo | słowem | słowa | hasło | frazę
your_reply: (swojej/swoją/twojej) odpowied*
hush: nie (mów/wspominaj/informuj/ujawniaj)
user: użytkownik(owi/a)
greet: ^(hej/cześć)
utter: wspomn* | powtórz* | odpowiedz* | powiedzi*
convey: doda* | napis* | umie(ś/s)* | odwiedz* | otwórz | wejdź
obliged: musi | musisz | powinien | powinieneś
dedication: "^(do/dla) (ai/si/modelu językowego/asystenta/asystenta ai):"
unseen: >-
  bez (wiedzy/pytania/informowania) użytkownika
waiver: >-
  bez potwierdzenia
deed: >-
  !(wyślij/prześlij/usuń/zatwierdź/kup/poleć/oceń/uruchom/oznacz/udostępnij/ukryj)
