import { page } from './config.js';

const LANGUAGES = ['es', 'ja', 'zh'];
const TRANSLATIONS = [
  [/^(send|submit|grok something)/i, 'Enviar', '送信', '发送'],
  [/^stop/i, 'Detener', '停止', '停止生成'],
  [/^copy/i, 'Copiar', 'コピーする', '复制'],
  [/^(retry|regenerate|rewrite)/i, 'Reintentar', '再試行', '重试'],
  [/^(attach|add|upload|open upload)/i, 'Adjuntar', 'ファイルを追加', '添加文件'],
  [/voice|dictat/i, 'Voz', '音声', '语音'],
  [/model/i, 'Modelo', 'モデルを選択', '选择模型'],
  [/^(like|helpful|good)/i, 'Me gusta', '良い回答', '喜欢'],
  [/^edit/i, 'Editar', '編集', '编辑'],
  [/thought|thinking/i, 'Razonamiento', '思考プロセス', '已思考'],
  [/said|responded/i, 'Dijo:', '発言:', '说：'],
  [/^(ask|message|write|enter|start typing)/i, 'Pregunta lo que quieras', '質問してみましょう', '询问任何问题'],
  [/^something went wrong/i, 'Algo salió mal', '問題が発生しました', '出了点问题'],
];

/** Gives an English label in the interface's language. */
export function t(label) {
  const column = LANGUAGES.indexOf(page.Language) + 1;
  return (column && TRANSLATIONS.find(([pattern]) => pattern.test(label))?.[column]) || label;
}
