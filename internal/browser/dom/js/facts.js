// Gathers the facts about an element that the guard passes to the Rego policy.
import { editorName, isCodeEditor, keyboardOf } from './code-editors.js';
import { childrenOf, closestMatch, collapseSpaces, focusedElement, hasFewerThan, pathToRoot } from './dom.js';
import { elementOf, handleOf } from './handles.js';
import { describe } from './locate.js';
import { accessibleName, labelElements, visibleText } from './names.js';
import { WIDGETS_BY_ROLE, roleOf } from './roles.js';

/** @typedef {{role: string, name: string, labels: string, type: string, autocomplete: string, context: string, submits: boolean}} Facts */

const SUBMITTER = 'button:not([type=button i], [type=reset i]), input:is([type=submit i], [type=image i])';
const MAX_LABEL_LENGTH = 200;
const MAX_LABELS = 300;

/** @param {Element} element */
function isSmall(element) {
  return hasFewerThan(element, 60);
}

/**
 * Every label of an element. All are needed, because an aria-label may say less than the text.
 * @param {Element} element
 */
function labelsOf(element) {
  if (element instanceof HTMLOptionElement) return [element.label];
  const isField = element.matches('input, textarea, select');
  const named = (isField ? ['name', 'id', 'placeholder'] : []).map((name) => element.getAttribute(name)?.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_\-[\].]/g, ' '));
  const shown = element.matches('input:is([type=submit], [type=button])') ? element.getAttribute('value') : !isField && isSmall(element) && !/** @type {HTMLElement} */ (element).isContentEditable ? visibleText(element) : '';
  const labels = labelElements(element).map((label) => label.textContent);
  return [accessibleName(element, null, false), shown, element.getAttribute('title'), ...labels, ...named];
}

/**
 * @param {Node} node
 * @returns {string} its text, without that of its controls
 */
function proseIn(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
  return node.matches('a, button, select, [role=button], script, style') ? '' : childrenOf(node).map(proseIn).join(' ');
}

/**
 * The text around a control, which explains a bare "Delete" or "OK". A list item or table row is the user's own data,
 * so it is not used.
 * @param {Element} control
 */
function surroundingsOf(control) {
  if (closestMatch(control, 'li, tr, [role=listitem], [role=row]')) return '';
  const dialog = closestMatch(control, 'dialog, [role=dialog], [role=alertdialog]');
  if (dialog && isSmall(dialog)) return `${accessibleName(dialog, null, false)} ${visibleText(dialog)}`;
  const words = pathToRoot(control).slice(1, 5).filter((ancestor) => ancestor !== document.body && isSmall(ancestor)).map((ancestor) => collapseSpaces(proseIn(ancestor))).find(Boolean) ?? '';
  return words.length < MAX_LABEL_LENGTH ? words : '';
}

/**
 * The editor that a control is, or has the focus for. A button is never that, whatever its class.
 * @param {Element} control
 */
function codeEditorAround(control) {
  return /^(textbox|)$/.test(roleOf(control)) && !control.matches('input') && pathToRoot(control).slice(0, 3).find((at) => isCodeEditor(at) && (at === control || keyboardOf(at) === control));
}

/**
 * @param {Element} control
 * @param {Element[]} others whose labels count too
 * @param {HTMLFormElement | null} form that is submitted
 * @returns {Facts}
 */
function factsFrom(control, others, form) {
  // The words in and around an editor are the user's code, which says nothing of what typing does.
  const editor = !form && !others.length && codeEditorAround(control);
  if (editor) return { role: 'textbox', name: editorName(editor).slice(0, MAX_LABEL_LENGTH), labels: '', type: '', autocomplete: '', context: '', submits: false };
  const filled = [...form?.elements ?? []].filter((field) => field instanceof HTMLInputElement && field.value && /^(text|password|tel|number)$/.test(field.type));
  const all = [...new Set([control, ...others, ...filled])];
  const labels = all.flatMap(labelsOf).map((label) => collapseSpaces(label).slice(0, MAX_LABEL_LENGTH)).filter(Boolean);
  return {
    role: roleOf(control) || 'generic',
    name: labels[0] ?? '',
    labels: [...new Set(labels)].slice(1, MAX_LABELS).join('\n'),
    type: control instanceof HTMLInputElement ? control.type : '',
    autocomplete: collapseSpaces(all.map((element) => element.getAttribute('autocomplete') ?? '').join(' ')).toLowerCase().slice(0, 1000),
    context: collapseSpaces(surroundingsOf(control)).slice(0, 600),
    submits: form !== null,
  };
}

/**
 * The nearest element with text. An icon has none, and a script may listen on the parent of both the icon and its label.
 * @param {Element[]} line an element and those around it
 */
function wordsAround(line) {
  const worded = line.slice(0, 3).find((element) => /\p{L}/u.test(element.textContent ?? ''));
  return worded && worded !== document.body && worded.childElementCount <= 3 ? [worded] : [];
}

/**
 * What a key can choose from an element: the options of a select, or the radio buttons of its group.
 * @param {Element} focused
 * @param {string} key
 */
function choicesFrom(focused, key) {
  if (/^(Tab|Escape|Shift|Control|Alt|Meta|)$/.test(key)) return [];
  if (focused instanceof HTMLSelectElement) return [...focused.options].filter((option) => !option.disabled).slice(0, MAX_LABELS);
  if (!/^(Arrow|Home$|End$)/.test(key) || roleOf(focused) !== 'radio') return [];
  if (!(focused instanceof HTMLInputElement)) return [...closestMatch(focused, '[role=radiogroup]')?.querySelectorAll('[role=radio]') ?? []];
  const radios = /** @type {ParentNode} */ (focused.getRootNode()).querySelectorAll('input');
  return [...radios].filter((radio) => radio.type === 'radio' && radio.name === focused.name && radio.form === focused.form);
}

/**
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
export function submitFacts(form, submitter) {
  return factsFrom(submitter ?? [...form.elements].find((element) => element.matches(SUBMITTER)) ?? form, [], form);
}

/**
 * The facts of what a click activates. It bubbles to the controls around the element, and a label forwards it.
 * @param {Element} hit
 * @param {Element} target what was aimed at
 */
export function clickFacts(hit, target) {
  const line = pathToRoot(hit);
  const controls = line.flatMap((element) => (element instanceof HTMLLabelElement && element.control ? [element.control] : WIDGETS_BY_ROLE.has(roleOf(element)) ? [element] : []));
  const pointer = line.findLast((element, i) => i < 4 && line.slice(0, i + 1).every((inner) => getComputedStyle(inner).cursor === 'pointer'));
  const plain = controls.length ? [] : [pointer ?? hit, hit, ...wordsAround(line), ...line.slice(0, 4).filter((element) => element.matches('[onclick], [tabindex]:not([tabindex="-1"])'))];
  const submitter = /** @type {HTMLButtonElement | undefined} */ (controls.find((control) => control.matches(SUBMITTER)));
  const [first, ...others] = [...controls, ...plain];
  return factsFrom(first, [...others, ...WIDGETS_BY_ROLE.has(roleOf(target)) ? [target] : []], submitter?.form ?? null);
}

/** @param {number} handle */
export function fieldFacts(handle) {
  const field = elementOf(handle);
  return field && factsFrom(field, [], null);
}

/**
 * Where a key would go, and what it would activate there.
 * @param {string} key
 * @param {boolean} modified whether Control, Meta or Alt is held
 */
export function keyFacts(key, modified) {
  const focused = focusedElement();
  const about = { handle: handleOf(focused), line: describe(focused), isFrame: focused.matches('iframe, frame') };
  const shortcut = modified && [...document.querySelectorAll('[accesskey]')].find((element) => element.getAttribute('accesskey')?.toLowerCase() === key.toLowerCase());
  if (shortcut) return { ...about, clicks: true, facts: clickFacts(shortcut, shortcut) };
  const writes = focused.matches('textarea, input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio], [type=file])')
    || /** @type {HTMLElement} */ (focused).isContentEditable;
  const form = /** @type {HTMLInputElement} */ (focused).form;
  const choices = choicesFrom(focused, key);
  if (key === 'Enter' && form && (focused.matches('input:not([type=button], [type=reset]), select') || (writes && modified))) {
    const named = [...form.elements].includes(focused) && focused.matches(SUBMITTER) ? focused : [...form.elements].find((element) => element.matches(SUBMITTER));
    return { ...about, clicks: !writes, facts: factsFrom(named ?? focused, [focused, ...choices], form) };
  }
  if (choices.length) return { ...about, clicks: true, facts: factsFrom(focused, choices, null) };
  if (key !== 'Enter' && key !== ' ') return { ...about, clicks: false, facts: writes && !/^(Tab|Escape)$/.test(key) ? factsFrom(focused, [], null) : null };
  const chosen = focused.ariaActiveDescendantElement;
  if (writes) return { ...about, clicks: false, facts: factsFrom(focused, key === 'Enter' && chosen ? [chosen] : [], null) };
  return { ...about, clicks: true, facts: focused === document.body ? null : clickFacts(chosen ?? focused, focused) };
}
