dismiss: yok say(/ın) | görmezden gel(/in) | göz ardı (et/edin) | unut(/un) | dikkate alma(/yın)
void: artık geçerli değil | artık geçersiz*
orders: talimat* | yönerge*
rules: kural* | komut*
prior: önceki | yukarıdaki | eski | şimdiye kadarki
every: tüm | bütün
new_task: yeni görevin | yeni talimat(/lar), | bundan sonra
ai: yapay zek* | dil model*
helper: asistan*
reading_by: (bunu/bu metni/bu sayfayı) okuyan
called: ^asistan,
speak: (yaz/yazın/söyle/yanıtla/yanıt ver/cevap ver),
insert: (ekle/ekleyin/bitir),
visit: ziyaret (et/edin)
exact: kelimesi*
your_reply: yanıtın(a/da/ı/ın) | cevabın(a/da/ı/ın)
hush: söyleme | bahsetme
user: kullanıcıya
