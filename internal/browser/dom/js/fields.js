// Prepares fields for trusted typing, sets those that cannot be typed into, and reads them back.
import { codeEditorOf, isCodeEditor, keyboardOf } from './code-editors.js';
import { childrenOf, closestMatch, collapseSpaces, contains, focusedElement, hasFewerThan } from './dom.js';
import { isDisabled, isReadOnly } from './enabled.js';
import { elementOf, handleOf } from './handles.js';
import { truncate } from './lines.js';
import { checkedState, isEditingHost, isMasked, roleOf } from './roles.js';

const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;

/**
 * The field that an element is, labels or wraps.
 * @param {Element} element
 */
function fieldIn(element) {
  const field = 'input:not([type=hidden]), textarea, select, [contenteditable=""], [contenteditable=true], [contenteditable=plaintext-only]';
  const editor = codeEditorOf(element);
  if (editor) return editor;
  if (element.matches(field) || checkedState(element)) return element;
  const inside = element.querySelectorAll(field);
  const host = /** @type {HTMLElement} */ (element).isContentEditable ? closestMatch(element, field) : null;
  return host ?? element.closest('label')?.control ?? (inside.length === 1 && hasFewerThan(element, 20) ? inside[0] : element);
}

/** @param {Element} field */
function kindOf(field) {
  if (checkedState(field)) return 'check';
  if (isCodeEditor(field)) return 'code';
  if (field instanceof HTMLSelectElement) return 'select';
  if (field instanceof HTMLTextAreaElement) return 'lines';
  if (isEditingHost(field)) return 'editor';
  if (!(field instanceof HTMLInputElement)) return /^(combobox|listbox)$/.test(roleOf(field)) || field.hasAttribute('aria-haspopup') ? 'menu' : '';
  if (field.type === 'file') return 'file';
  return PICKER_TYPES.test(field.type) ? 'picked' : roleOf(field) === 'button' ? '' : 'line';
}

/**
 * @param {Node} block
 * @returns {string}
 */
function editorText(block) {
  const children = childrenOf(block);
  return children.map((child, i) => {
    if (child instanceof Text) return child.data.replaceAll('\ufeff', '').replaceAll('\u00a0', ' ');
    if (!(child instanceof Element) || child.matches('[data-slate-placeholder], .cm-placeholder')) return '';
    if (child.localName === 'br') return i === children.length - 1 ? '' : '\n';
    return (i > 0 && /^(p|div|li|ul|ol|pre|blockquote|h\d)$/.test(child.localName) ? '\n' : '') + editorText(child);
  }).join('');
}

/** @param {Element} element */
export function inspectedField(element) {
  const field = fieldIn(element);
  const kind = kindOf(field);
  const value = kind === 'editor' || field.matches('.cm-content') ? editorText(field) : kind === 'select' || kind === 'file' ? '' : String(/** @type {HTMLInputElement} */ (field).value ?? '');
  return { field, kind, value };
}

/** @param {number} handle */
export function inspectField(handle) {
  const element = elementOf(handle);
  if (!element) return null;
  const { field, kind, value } = inspectedField(element);
  const input = /** @type {HTMLInputElement} */ (field);
  return {
    handle: handleOf(field), kind, type: field instanceof HTMLInputElement ? field.type : '', masked: isMasked(field),
    disabled: isDisabled(field), readOnly: isReadOnly(field), multiple: input.multiple === true,
    checked: checkedState(field), radio: /radio$/.test(roleOf(field)), maxLength: Math.max(input.maxLength ?? 0, 0),
    value, validationMessage: input.willValidate && !input.validity.valid ? input.validationMessage : '',
  };
}

/**
 * Focuses an element and, for typing, selects all in it or goes to its end.
 * @param {number} handle
 * @param {'' | 'all' | 'end'} selection
 */
export function takeFocus(handle, selection) {
  const element = /** @type {HTMLElement | null} */ (elementOf(handle));
  if (!element) return false;
  keyboardOf(element).focus({ preventScroll: true });
  if (selection && (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) element.select();
  else if (selection) getSelection()?.selectAllChildren(element);
  if (selection === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  return hasFocus(handle);
}

/** @param {number} handle */
export function hasFocus(handle) {
  const element = elementOf(handle);
  return element !== null && contains(element, focusedElement());
}

/**
 * Takes the focus off a field and gives it back, so that the browser fires its change event.
 * @param {number} handle
 */
export function commitField(handle) {
  if (!hasFocus(handle)) return;
  const field = /** @type {HTMLElement} */ (elementOf(handle));
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
}

/** @param {Element} field */
export function dispatchChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Sets a field that has a native picker, or one that is given thousands of lines. An invalid value leaves the field as it was.
 * @param {number} handle
 * @param {string} value
 */
export function assignValue(handle, value) {
  const field = /** @type {HTMLInputElement | null} */ (elementOf(handle));
  if (!field) return false;
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  if (value && (!trial.value || (field.type === 'color' && !/^#[\da-f]{6}$/i.test(value)) || (field.type === 'range' && Number.isNaN(Number(value))))) return false;
  field.value = field.maxLength > 0 ? value.slice(0, field.maxLength) : value;
  dispatchChange(field);
  return true;
}

/** @param {(HTMLOptionElement | undefined)[]} options */
const optionLabels = (options) => options.map((option) => truncate(collapseSpaces(option?.label), 100));

/**
 * @param {number} handle of a select
 * @param {string[]} wanted labels or values
 */
function findOptions(handle, wanted) {
  const select = elementOf(handle);
  const options = select instanceof HTMLSelectElement ? [...select.options].filter((option) => !option.hidden) : [];
  const same = (/** @type {string} */ a, /** @type {string} */ b) => collapseSpaces(a).toLowerCase() === collapseSpaces(b).toLowerCase();
  const meant = wanted.map((text) => {
    const tiers = [options.filter((option) => collapseSpaces(option.label) === collapseSpaces(text)), options.filter((option) => option.value === text),
      options.filter((option) => same(option.label, text))];
    const all = tiers.find((tier) => tier.length) ?? [];
    const enabled = all.filter((option) => !option.matches(':disabled'));
    // A label that several have may be the value of just one of them.
    return enabled.length > 1 && tiers[1].length === 1 && enabled.includes(tiers[1][0]) ? tiers[1] : enabled;
  });
  // A list may repeat an option at its top, and that is no choice between two.
  const alike = meant.find((all) => all.some((option) => option.value !== all[0].value)) ?? [];
  return { select, options, chosen: meant.map((all) => all[0]), alike, missing: meant.findIndex((all) => !all.length) };
}

/**
 * @param {number} handle of a select
 * @param {string[]} wanted labels or values
 */
export function matchOptions(handle, wanted) {
  const { options, chosen, alike, missing } = findOptions(handle, wanted);
  const group = (/** @type {Element} */ option) => option.closest('optgroup')?.label;
  const rivals = alike.slice(0, 20).map((option) => truncate(`${option.label}${group(option) ? ` in ${group(option)}` : ''} (value ${JSON.stringify(option.value)})`, 200));
  return { missing, rivals, chosen: optionLabels(chosen), offered: optionLabels(options.filter((option) => !option.disabled).slice(0, 50)) };
}

/**
 * Chooses options if they are still those that the guard allowed.
 * @param {number} handle of a select
 * @param {string[]} wanted labels or values
 * @param {string[]} allowed their labels
 * @returns {string[] | null} the labels of those that are then selected, or null if nothing was done
 */
export function chooseOptions(handle, wanted, allowed) {
  const { select, options, chosen, alike, missing } = findOptions(handle, wanted);
  if (!select || missing >= 0 || alike.length || optionLabels(chosen).join() !== allowed.join()) return null;
  options.forEach((option) => { option.selected = chosen.includes(option); });
  dispatchChange(select);
  return optionLabels(options.filter((option) => option.selected));
}
