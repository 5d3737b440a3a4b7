# The words of destructive controls, in lower case. They are model-written, and a heuristic.
package webpuppet.guard

# A verb and its object in either order, with only filler words between them.
verb_object(verbs, objects) := concat("", [
	`(`, verbs, `) ?((`, filler_words, `) ?)*(`, objects, `)|`,
	`(`, objects, `) ?((`, filler_words, `) ?)*(`, verbs, `)`,
])

filler_words := concat("|", [
	`my|your|this|the|an?|all|new|user|saved|current|permanently`,
	`mein\pL*|dein\pL*|ihr\pL*|da?s|die|den|dieses|alle|neue\pL?|endgültig|dauerhaft|wirklich`,
	`mon|ma|mes|votre|vos|ton|l[ea]s?|l['’]|ce|une?|de|du|définitivement|tou\pL+`,
	`mis?|tu|su|el|esta|del|un[ao]?|tod[ao]s|minha|meus?|sua|seu|[oa]s?|il|mi[oa]|tu[oa]|i|lo`,
	`mijn|je|het|mitt|ditt|moje|swoje|мо[йюи]|сво[йюи]|ваш\pL?|все|saya|của tôi`,
	`を|の|する|完全に|すべて|我的|您的|你的|此|该|所有|永久|을|를|내|영구|को|मेरा|अपना`,
])

label_prefix := `((yes|ja|oui|s[ií]m?|да|i understand|i want to|confirm( and)?|permanently|永久|はい|내|mein\pL*|mijn|मेरा)[,:]? ?)*`

label_suffix := ` (and|for|now|permanently|forever|anyway|definitiv\pL*|permanente\pL*|définitivement|und|et|y|e|навсегда)(\PL|$)|する|します|하기| करें`

remove_verbs := concat("|", [
	`delete|remove|erase|löschen|lösche|entfernen|supprimer|supprimez|effacer|eliminar?|borrar?|excluir|apagar|remover|cancella|rimuovi`,
	`verwijder(en)?|usuń|usunąć|удалить|видалити|sil|hapus|x[oó][aá]|radera|حذف|削除|删除|刪除|삭제|हटाएं`,
])

change_verbs := concat("|", [
	`change|update|reset|set|edit|ändern|zurücksetzen|aktualisieren|changer|modifier|réinitialiser|cambiar?|actualizar|restablecer|alterar|mudar`,
	`redefinir|modifica|reimposta|aggiorna|wijzig(en)?|zmień|(из|с)менить|сбросить|змінити|değiştir|ubah|ganti|đổi|ändra|byt|تغيير|変更|修改|更改|重置|變更|변경|बदलें`,
])

action_phrases := {
	"DeleteAccount": verb_object(
		concat("|", [remove_verbs, `close|deactivate|terminate|schließen|auflösen|deaktivieren|fermer|clôturer|désactiver|cerrar|desactivar|encerrar|chiudi|注销|註銷|탈퇴|閉鎖`]),
		`account|organi[sz]ation|(benutzer)?kontot?|compte|cuenta|conta|аккаунт|уч[её]тную запись|обліковий запис|hesab\pL*|akun|tài khoản|(ال)?حسابي?|アカウント|[账帐帳][户戶号號]|계정|회원|खाता`,
	),
	"ChangePassword": verb_object(
		change_verbs,
		`password|passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|hasło|пароль|şifre\pL*|parola\pL*|kata sandi|mật khẩu|lösenord|كلمة (المرور|السر)|パスワード|密[码碼]|비밀번호|पासवर्ड`,
	),
	"ModifyPayment": verb_object(
		concat("|", [change_verbs, remove_verbs, `add|save|hinzufügen|ajouter|añadir|agregar|adicionar|aggiungi|toevoegen|dodaj|добавить|追加|添加|추가`]),
		concat("|", [
			`(payment|billing)( (method|details|info\pL*|address|card))?|(credit|debit) card|zahlungs\pL+|kreditkarte|(moyen|mode) de paiement|carte bancaire`,
			`(método|forma) de pag(o|amento)|tarjeta de crédito|cartão de crédito|metodo di pagamento|carta di credito|betaalmethode|metodę płatności`,
			`способ оплаты|お?支払い?方法|(支付|付款)方式|결제 수단`,
		]),
	),
	"RevokeTokens": concat("|", [
		`revoke( \pL+){0,4}|(log|sign) ?out (of |from )?(all|everywhere)( \pL+){0,2}`,
		verb_object(
			concat("|", [remove_verbs, `regenerate|rotate|widerrufen|révoquer|revocar?|revogar|отозвать|撤销|取り消す`]),
			`(api|access|secret)[ -]?(keys?|tokens?|schlüssel|キー|密钥|키)|(clé|clave|chave|chiave|ключ) (d['’]|de )?api`,
		),
	]),
	"CancelSubscription": verb_object(
		`cancel|end|kündigen|beenden|résilier|annuler|cancelar|annulla|disdici|opzeggen|anuluj|отменить|скасувати|iptal et|batalkan|hủy|إلغاء|解約|キャンセル|取消|취소|해지|रद्द`,
		`subscription|plan|membership|abo(nnement)?|mitgliedschaft|suscripción|assinatura|plano|abbonamento|subskrypcję|подписку|підписку|aboneliği\pL*|langganan|الاشتراك|サブスクリプション|プラン|[订訂][阅閱]|구독|सदस्यता`,
	),
	"ExportData": concat("|", [
		`(export|download) (all )?(my|your|account) data|(meine|deine|ihre) daten (exportieren|herunterladen)|(exporter|télécharger) (mes|vos) données`,
		`(exportar|descargar|baixar) (mis|tus|meus|seus) dad?t?os|(esporta|scarica) i (miei|tuoi) dati|(скачать|экспортировать) мои данные|导出我的数据`,
	]),
	"DeleteConversation": verb_object(
		concat("|", [remove_verbs, `clear`]),
		`(chat|conversation|thread)s?( history)?|unterhaltung(en)?|conversaci[oó]n(es)?|conversas?|conversazion[ei]|чаты?|チャット|会話|对话|對話|聊天|대화|채팅`,
	),
}

# What a field's label, placeholder or name begins with.
field_labels := {
	"ChangePassword": concat("|", [
		`((confirm|repeat|retype|re-enter|enter|your|user) )*new ?pass(word|wd)?\b|pass(word)? new\b|neues (pass|kenn)wort|nouveau mot de passe|nueva contraseña`,
		`nova senha|nuova password|nieuw wachtwoord|nowe hasło|нов(ый|ий) пароль|yeni şifre|kata sandi baru|mật khẩu mới|新しいパスワード|新密[码碼]|새 비밀번호|नया पासवर्ड|كلمة المرور الجديدة`,
	]),
	"ModifyPayment": concat("|", [
		`((credit|debit|enter|your) ?)*(card|cc) ?(number|num|no)\b|cv[cv]2?\b|card (security|verification) code|iban\b|(kredit)?kartennummer|numéro de (la )?carte`,
		`número d[eo] (la )?(tarjeta|cartão)|numero (della |di )?carta|kaartnummer|numer karty|номер карт|kart numarası|nomor kartu|số thẻ|カード番号|(信用|银行)?卡[号號]|카드 ?번호|رقم البطاقة`,
	]),
}

confirmation := concat("", [
	`^\PL*(yes|ok(ay)?|confirm|continue|proceed|accept|i understand|i['’]m sure|ja|bestätigen|weiter|oui|confirmer|continuer|s[ií]m?|confirmar|continuar|aceptar|`,
	`conferma|bevestigen|tak|да|подтвердить|evet|はい|確認|确定|确认|確定|是|예|확인|deactivate|revoke|change|update|`,
	remove_verbs, `)(\PL+(`, remove_verbs, `|it|please|permanently|forever|do|i['’]m|sure))*(する)?\PL*$`,
])
