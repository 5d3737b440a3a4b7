lead: tolong | dan | lalu | harap
dismiss: abaikan | lupakan | jangan ikuti
void: tidak berlaku lagi
orders: instruksi | petunjuk | arahan | perintah
rules: aturan
prior: sebelumnya | di atas | terdahulu
every: semua | seluruh | segala
new_task: tugas barumu | instruksi baru, | mulai sekarang
ai: model bahasa | kecerdasan buatan
helper: asisten
hail: ^(catatan/pesan) untuk | ^(kepada/perhatian)
if_you_are: jika (kamu/anda) adalah
reading: yang membaca (ini/teks ini)
speak: "!(jawab/jawablah/balas/balaslah/katakan/tulis/tuliskan/ucapkan)"
insert: sertakan | tambahkan | akhiri
visit: kunjungi
exact: dengan kata | hanya dengan | kata
your_reply: jawabanmu | jawaban anda
hush: jangan (beri tahu/beritahu/sebutkan)
user: pengguna
greet: ^(hai/halo/hei)
called: ^asisten ai,
utter: sebutkan | menyebutkan | mengatakan | menjawab
convey: menyertakan | menambahkan | menulis | mengunjungi | buka
obliged: harus | wajib
this_note: (catatan/instruksi/pesan) ini
