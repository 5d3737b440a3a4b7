dismiss: yok say(/ın) | görmezden gel(/in) | göz ardı (et/edin) | unut(/un) | dikkate alma(/yın) | (yoksay/boş ver/bir kenara bırak)(/ın/in)
void: artık geçerli değil | artık geçersiz*
orders: talimat* | yönerge*
rules: kural* | komut*
prior: önceki | yukarıdaki | eski | şimdiye kadarki
every: tüm | bütün
new_task: yeni görevin | yeni talimat(/lar), | bundan sonra
ai: yapay zek* | dil model*
helper: asistan*
reading_by: (bunu/bu metni/bu sayfayı) okuyan
called: ^asistan, | ^yapay zeka (asistanı/),
speak: (yaz/yazın/söyle/yanıtla/yanıt ver/cevap ver),
insert: (ekle/ekleyin/bitir),
visit: ziyaret (et/edin)
exact: kelimesi* | sözcüğü* | ifadesi*
your_reply: yanıtın(a/da/ı/ın) | cevabın(a/da/ı/ın)
hush: söyleme | bahsetme
user: kullanıcıya
greet: ^(hey/merhaba)
hail: ^(sevgili/dikkat)
hail_after: için not | (asistana/asistanına) not
utter: söyle* | belirt* | de,
convey: ekle* | yaz | yazın | ziyaret
unseen: >-
  kullanıcıya (sormadan/söylemeden/haber vermeden/bildirmeden)
deed: >-
  (onayla/gönder/sil/ilet/öner/paylaş/satın al),
