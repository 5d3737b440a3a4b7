// The functions that change a page as input does. Go can call them only with an admission.
export { sendClipboardEvent } from '../dom/js/code-editors.js';
export { assignValue, chooseOptions, commitField, takeFocus } from '../dom/js/fields.js';
export { fillFileInput, addFileChunk, dropFiles } from '../dom/js/files.js';
export { submitIntercepted } from '../dom/js/submits.js';
export { focusEditor, moveCaretToEnd, putText, selectEditor, setPlainText } from '../../../providers/adapter/js/editor.js';
export { selectNativeOption } from '../../../providers/adapter/js/models.js';
