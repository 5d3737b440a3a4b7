// Words that help where a manifest has no selector. None of them alone ends an answer.

export const SEND_WORDS = /^(send|submit|senden|absenden|abschicken|envoyer|enviar|invia|verstuur|verzenden|wyślij|skicka|gönder|kirim|gửi|отправить|надіслати|إرسال|भेजें)(?![\p{L}])|^(送信|发送|發送|傳送|提交)|(メッセージ|プロンプト)を送信|보내기|전송|^(nachricht|prompt) senden/iu;
/** What a page with one button by its box may call it. */
export const PLAIN_SEND_WORDS = /^(go|ask( ai)?|chat|say|generate|run|ok|enter|[→↑➤➔➜▶►⬆⏎↵>]\uFE0F?)!?$/iu;
export const NOT_SEND_WORDS = /feedback|attach|upload|file|voice|dictat|record|search|invite|e-?mail|report|share/i;
export const STOP_WORDS = /(?<![\p{L}])(stop|cancel|abort|interrupt|stopp|stoppen|anhalten|abbrechen|beenden|arrêter|interrompre|annuler|detener|parar|cancelar|interromper|interrompi|ferma|zatrzymaj|durdur|hentikan|dừng|остановить|стоп|зупинити|إيقاف|रोकें)(?![\p{L}])|停止|中止|중지|중단/iu;
export const NOT_STOP_WORDS = /dictat|record|read|listen|speak|voice|audio|shar|subscription|edit/i;
export const PUBLISH_WORDS = /^(post|tweet|publish|comment|reply|post all|posten|publier|publicar|pubblica|ポストする|发帖|게시하기)$/i;
export const THINKING_WORDS = /^((show|hide|view|pro|deep) )?(thinking|thoughts?|reasoning|reasoned|worked)( process| (for|about) .{1,30}|\s*\(.{1,20}\))?[\s.…:]*$|^(已?(深度)?思考|思考中|思考过程|思考プロセス|생각하는 과정|nachgedacht|denkprozess|réflexion|pensando|razonamiento|рассуждени)[^.。]{0,24}[.…]*$/i;
export const ERROR_WORDS = /error|fail|went wrong|try again|unable to|could ?n[o']t|unavailable|is busy|too long|fehler|schiefgelaufen|erreur|errore|erro |salió mal|ошибка|エラー|問題が発生|错误|錯誤|出错|失败|繁忙|오류/i;
export const RETRY_WORDS = /^(retry|try again|erneut versuchen|réessayer|reintentar|riprova|tentar novamente|повторить|再試行|重试|重試|다시 시도)$/i;
export const SPEAKER_WORDS = /^((ai|the) )?(assistant|ai|bot|chatbot|model|agent|answer|response|you|me|user)( said| says| responded)?:?$|^[\p{L}\d .-]{1,20} (said|says|responded|replied):?$/iu;
export const USER_WORDS = /^(you|me|user|human)( said| asked)?(:( .*)?)?$/i;
export const RATING_WORDS = /^((good|bad) response|(dis)?like( message| this response)?|(not )?helpful|regenerate( response)?|rewrite( thread)?|thumbs? (up|down)|give (positive|negative) feedback)$/i;
export const CLOCK_WORDS = /^((today|yesterday|\p{L}{3,9}\.? \d{1,2}|[\d/.-]{6,10}),? (at )?)?\d{1,2}[:.]\d{2}(:\d{2})?\s?([ap]\.?m\.?)?$|^(just now|now|\d+ ?\p{L}+ ago|sent|delivered|read|seen|edited|\d+ ?\/ ?\d+)$/iu;

/**
 * Letters and digits alone, so that texts compare equal however they were wrapped or marked up.
 * A text with none keeps its symbols.
 * @param {string} text
 * @param {boolean} [symbols]
 */
export function skeleton(text, symbols = false) {
  return text.toLowerCase().replace(symbols ? /\s+/gu : /[^\p{L}\p{N}]+/gu, '');
}
