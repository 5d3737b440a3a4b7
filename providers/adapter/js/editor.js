// Puts text into the composer and reads it back.
import { childrenOf, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { hasFocus } from '../../../internal/browser/dom/js/fields.js';
import { elementOf } from '../../../internal/browser/dom/js/handles.js';
import { rendered } from '../../../internal/browser/dom/js/stability.js';

// These editors keep their own document model, with one block for each line. The first kind also observes the DOM.
const OBSERVING_EDITOR = '.ProseMirror, .ql-editor';
const MODEL_EDITOR = `${OBSERVING_EDITOR}, [data-lexical-editor], [data-slate-editor], .public-DraftEditor-content, .cm-content`;

/**
 * @param {Element} element
 * @returns {element is HTMLTextAreaElement | HTMLInputElement}
 */
function isField(element) {
  return element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
}

/** @param {Element} element */
function keepsLines(element) {
  return element.matches(MODEL_EDITOR) || element.firstElementChild?.localName === 'p';
}

/**
 * @param {number} handle
 * @returns {'' | 'line' | 'field' | 'plain' | 'observing' | 'model'}
 */
export function editorKind(handle) {
  const element = elementOf(handle);
  if (!element) return '';
  if (isField(element)) return element instanceof HTMLInputElement ? 'line' : 'field';
  if (element.matches(OBSERVING_EDITOR)) return 'observing';
  return keepsLines(element) ? 'model' : 'plain';
}

/**
 * @param {Node} block
 * @param {Element[]} chips
 * @returns {string}
 */
function linesOf(block, chips) {
  const children = childrenOf(block);
  const written = children.filter((child) => child instanceof Text || child instanceof Element);
  return written.filter((child) => child instanceof Text || !(child.matches('[data-slate-placeholder], .cm-placeholder') || chips.includes(child))).map((child, i) => {
    if (child instanceof Text) return child.data.replaceAll('\ufeff', '');
    if (child.localName === 'br') return child === children.at(-1) ? '' : '\n';
    return (i > 0 && /^(p|div|li|ul|ol|pre|blockquote|h\d)$/.test(child.localName) ? '\n' : '') + linesOf(child, chips);
  }).join('');
}

/**
 * @param {number} handle
 * @param {string} [chip] matches what is no part of the text
 * @returns {string | null} null if the composer has left the page
 */
export function readEditor(handle, chip) {
  const element = elementOf(handle);
  if (!(element instanceof HTMLElement)) return null;
  if (isField(element)) return element.value;
  const chips = chipsIn(element, chip);
  // An editor puts a space after a chip.
  if (chips.length) return linesOf(element, chips).replace(/^[ \u00a0]/, '');
  return keepsLines(element) ? linesOf(element, []) : element.innerText;
}

/**
 * @param {Element} editor
 * @param {string | undefined} chip
 */
function chipsIn(editor, chip) {
  return chip ? queryAll(chip, editor).filter((one) => !one.parentElement?.closest(chip)) : [];
}

/**
 * Focuses the composer and selects its content after any chip, so that the next input replaces a draft.
 * @param {number} handle
 * @param {string} [chip]
 * @returns {Promise<boolean>} whether it has the focus
 */
export async function selectEditor(handle, chip) {
  const element = elementOf(handle);
  if (!(element instanceof HTMLElement)) return false;
  const hadCaret = hasFocus(handle) && element.contains(getSelection()?.anchorNode ?? null);
  element.focus();
  if (isField(element)) {
    element.select();
  } else {
    // Without this the browser turns runs of spaces into no-break spaces.
    if (getComputedStyle(element).whiteSpaceCollapse === 'collapse') element.style.whiteSpace = 'pre-wrap';
    const last = chipsIn(element, chip).at(-1);
    if (hadCaret && !last && readEditor(handle) === '') return true;
    getSelection()?.selectAllChildren(element);
    if (last) {
      await moveCaretToEnd(handle);
      const next = last.nextSibling;
      const range = getSelection()?.getRangeAt(0);
      if (next instanceof Text) range?.setStart(next, Number(/^\s/.test(next.data)));
      else range?.setStartAfter(last);
    }
    await rendered(); // an editor learns of the selection from a later event
  }
  return hasFocus(handle);
}

/** @param {number} handle */
export function focusEditor(handle) {
  const element = elementOf(handle);
  if (element instanceof HTMLElement && !hasFocus(handle)) element.focus();
  return hasFocus(handle);
}

/**
 * Makes typed newlines stay newlines in a plain editable element, and not become blocks.
 * @param {number} handle
 * @param {boolean} plain
 */
export function setPlainText(handle, plain) {
  const element = elementOf(handle);
  if (element instanceof HTMLElement) element.style.setProperty('-webkit-user-modify', plain ? 'read-write-plaintext-only' : '');
}

/**
 * Replaces the selection without typing, because typing takes time for each line.
 * @param {number} handle
 * @param {'write' | 'beforeinput' | 'paste'} how
 * @param {string} text
 * @param {string} [chip]
 */
export function putText(handle, how, text, chip) {
  const element = elementOf(handle);
  if (!element) return;
  const event = { bubbles: true, cancelable: true, composed: true };
  if (how === 'paste') {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    element.dispatchEvent(new ClipboardEvent('paste', { ...event, clipboardData }));
  } else if (how === 'beforeinput') {
    element.dispatchEvent(new InputEvent('beforeinput', { ...event, inputType: 'insertText', data: text }));
  } else {
    const chips = chipsIn(element, chip);
    if (isField(element)) element.value = element.maxLength >= 0 ? text.slice(0, element.maxLength) : text;
    else element.replaceChildren(keepsLines(element) ? paragraphsOf(text) : text);
    if (chips.length) (element.firstElementChild ?? element).prepend(...chips, ' ');
    element.dispatchEvent(new InputEvent('input', { ...event, cancelable: false, inputType: 'insertText' }));
  }
}

/** @param {number} handle */
export async function moveCaretToEnd(handle) {
  /** @type {Node | null} */
  let last = elementOf(handle);
  const isWritable = (/** @type {Node} */ node) => !(node instanceof Element && node.matches('br, [contenteditable=false]'));
  while (last?.lastChild && isWritable(last.lastChild)) last = last.lastChild;
  if (last) getSelection()?.collapse(last, last instanceof Text ? last.length : last.childNodes.length - Number(last.lastChild?.nodeName === 'BR'));
  await rendered();
}

/** @param {string} text */
function paragraphsOf(text) {
  const paragraphs = new DocumentFragment();
  for (const line of text.split('\n')) paragraphs.appendChild(document.createElement('p')).append(line || document.createElement('br'));
  return paragraphs;
}
