// Finds what closing a page would lose.
import { queryAll } from './dom.js';

/** @type {Set<Element>} */
const edited = new Set();
for (const type of ['input', 'change']) {
  addEventListener(type, (event) => {
    const [target] = event.composedPath();
    if (target instanceof Element && edited.size < 1000) edited.add(target);
  }, { capture: true, passive: true });
}

/** A prompt is no draft once it is sent, though its composer may be replaced. */
export function forgetEdits() {
  edited.clear();
}

/** @param {Element} field */
function isBlank(field) {
  if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) return !field.checked && !field.defaultChecked;
  // A code editor keeps its text outside its textarea.
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value === '' && !field.hasAttribute('aria-roledescription');
  return field instanceof HTMLElement && field.isContentEditable && !field.textContent?.trim();
}

/**
 * Whether a field was edited and is not seen to be blank again. One that has gone may be a wizard's earlier step.
 * @param {boolean} scripted a script may have filled any field, with no event
 */
export function hasDraft(scripted) {
  const typable = 'input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea, [contenteditable]:not([contenteditable=false])';
  return [...edited, ...(scripted ? queryAll(typable) : [])].some((field) => !field.isConnected || !isBlank(field));
}
