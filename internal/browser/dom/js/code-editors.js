// Knows Monaco and CodeMirror 6, which keep their own text and draw only the lines near the screen.
import { closestMatch, focusedElement } from './dom.js';
import { elementOf } from './handles.js';

const EDITOR = '.monaco-editor[role=code], .cm-content';
const MONACO_KEYBOARD = ':scope > .overflow-guard > :is(.native-edit-context, textarea.inputarea)';

/** @param {Element} element */
export function isCodeEditor(element) {
  return element.classList.length > 0 && element.matches(EDITOR);
}

/**
 * The element that has an editor's focus. Any other element is its own.
 * @param {Element} element
 */
export function keyboardOf(element) {
  return /** @type {HTMLElement} */ ((isCodeEditor(element) && element.querySelector(MONACO_KEYBOARD)) || element);
}

/** @param {Element} editor */
export function editorName(editor) {
  return keyboardOf(editor).getAttribute('aria-label') ?? '';
}

/**
 * The editor that an element is, is the text of, or wraps closely. A field of its search panel is none of these.
 * @param {Element} element
 */
export function codeEditorOf(element) {
  const outer = closestMatch(element, EDITOR);
  if (outer) return element.matches('input, textarea') && element !== keyboardOf(outer) ? null : outer;
  const inside = element.querySelectorAll(EDITOR);
  return inside.length === 1 && element.getElementsByTagName('*').length < (inside[0].closest('.cm-editor') ?? inside[0]).getElementsByTagName('*').length + 20 ? inside[0] : null;
}

/**
 * The lines that an editor has drawn, in order, and whether it is known to have no others.
 * @param {Element} editor
 */
export function drawnLines(editor) {
  if (editor.matches('.cm-content')) return { lines: [...editor.querySelectorAll(':scope > .cm-line')], whole: !editor.querySelector('.cm-gap') };
  const lines = [...editor.querySelector('.view-lines')?.children ?? []].map((line) => /** @type {HTMLElement} */ (line)).sort((a, b) => a.offsetTop - b.offsetTop);
  return { lines, whole: lines[0]?.offsetTop < lines[0]?.offsetHeight && (lines.at(-1)?.getBoundingClientRect().bottom ?? 0) < editor.getBoundingClientRect().bottom };
}

/**
 * An editor takes pasted text as it is, and puts all of its selection into a copy, drawn or not. The event
 * carries its own data, so the owner's clipboard is neither read nor changed.
 * @param {number} handle
 * @param {'copy' | 'paste'} type
 * @param {string} text
 * @returns {string | null} the event's text afterwards, or null if the editor has lost the focus
 */
export function sendClipboardEvent(handle, type, text) {
  const editor = elementOf(handle);
  if (!editor || focusedElement() !== keyboardOf(editor)) return null;
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData('text/plain', text);
  keyboardOf(editor).dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  const after = clipboardData.getData('text/plain');
  // With nothing to select, Monaco copies the empty line and its end.
  return /^\r?\n$/.test(after) && drawnLines(editor).lines.length === 1 ? '' : after;
}
