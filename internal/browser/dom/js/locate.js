// Resolves a locator within one document.
import { editorName, isCodeEditor, keyboardOf } from './code-editors.js';
import { childrenOf, closestMatch, collapseSpaces, contains, hasFewerThan, isSelector, queryAll } from './dom.js';
import { isInert } from './enabled.js';
import { elementOf, handleOf } from './handles.js';
import { headOf, truncate } from './lines.js';
import { NEVER_RENDERED, accessibleName, labelElements, visibleText } from './names.js';
import { elementByRef, refOf } from './refs.js';
import { checkedState, headingLevel, roleOf } from './roles.js';
import { isInSnapshot, proxyLabelOf } from './tree.js';
import { isRendered, isVisible } from './visibility.js';

/** @typedef {{text: string, regex?: boolean, flags?: string, exact?: boolean}} Pattern */
/** @typedef {{kind: string, role?: string, pattern?: Pattern, number?: number, level?: number, checked?: boolean}} Step */

export const MAY_BE_LABELLED = 'input, select, textarea, button, output, [aria-label], [aria-labelledby]';
const MAX_LISTED = 8;

/**
 * @param {Pattern} pattern
 * @returns {(text: string) => boolean}
 */
export function matcherFor({ text, regex, flags = '', exact }) {
  if (regex) {
    const expression = new RegExp(text, flags.replace(/[gy]/g, ''));
    return (candidate) => expression.test(candidate);
  }
  const wanted = exact ? collapseSpaces(text) : collapseSpaces(text).toLowerCase();
  return (candidate) => (exact ? candidate === wanted : candidate.toLowerCase().includes(wanted));
}

/**
 * @param {Pattern} pattern
 * @returns {string} why it is no regular expression, or ''
 */
export function patternError(pattern) {
  try {
    matcherFor(pattern);
    return '';
  } catch (error) {
    return String(error);
  }
}

/** @param {Element} element */
export function displayName(element) {
  const label = proxyLabelOf(element);
  return label ? collapseSpaces(visibleText(label)) : accessibleName(element);
}

/**
 * Drops the elements that are inert or behind a modal dialog, unless that would leave none.
 * @param {Element[]} elements
 */
export function preferUsable(elements) {
  const modal = elements.length > 1 && queryAll('dialog:modal, [aria-modal=true]').findLast(isVisible);
  const live = elements.filter((element) => (modal ? contains(modal, element) : !isInert(element)));
  return live.length ? live : elements;
}

/**
 * The innermost elements whose words match.
 * @param {Element[]} all
 * @param {(text: string) => boolean} matches
 */
export function withText(all, matches) {
  const wordsOf = (/** @type {Element} */ element) => collapseSpaces(element.matches('input:is([type=button], [type=submit])') ? element.getAttribute('value') : element.textContent);
  const small = (/** @type {Element} */ element) => element.childElementCount <= 20 || childrenOf(element).some((child) => child.nodeValue?.trim());
  const hits = new Set(all.filter((element) => !NEVER_RENDERED.has(element.localName) && small(element) && matches(wordsOf(element))));
  const containers = new Set();
  for (const hit of hits) for (let at = hit.parentElement; at && !containers.has(at); at = at.parentElement) containers.add(at);
  // Hidden text inside a visible element must not be discoverable by guessing.
  return [...hits].filter((hit) => !containers.has(hit) && (!isRendered(hit) || hit.matches('input') || matches(collapseSpaces(visibleText(hit)))));
}

/** @param {string | null} text */
function normalize(text) {
  return (text ?? '').toLowerCase().replace(/\W/g, '');
}

/**
 * @param {Step} step
 * @param {Element | undefined} scope
 * @returns {Element[]}
 */
function candidatesFor(step, scope) {
  const { kind, role, pattern = { text: '' }, level, checked } = step;
  if (kind === 'css') return queryAll(pattern.text, scope);
  if (kind === 'ref') return [elementByRef(step.number ?? 0)].filter((element) => element !== null);
  const matches = matcherFor(pattern);
  const attribute = { testid: 'data-testid', placeholder: 'placeholder', alt: 'alt', title: 'title' }[kind];
  if (attribute) return queryAll(`[${attribute}]`, scope).filter((element) => matches(collapseSpaces(element.getAttribute(attribute))));
  const hasOwnWords = (/** @type {Element} */ element) => element !== document.body || childrenOf(element).some((child) => child instanceof Text && matches(collapseSpaces(child.data)));
  if (kind === 'text') return withText(queryAll('body, body *, :host *', scope).filter(hasOwnWords), matches);
  // An element that is not drawn has no name by the rules, but may get one when it is hovered over.
  const nameFor = (/** @type {Element} */ element) => displayName(element) || (isRendered(element) ? '' : collapseSpaces(element.textContent));
  if (kind === 'option') return queryAll('[role=option], [role^=menuitem], [role=treeitem]', scope).filter((element) => matches(nameFor(element)));
  if (kind === 'label') {
    const labelled = (/** @type {Element} */ element) => element.matches('[aria-label], [aria-labelledby]') || labelElements(element).length;
    return queryAll(MAY_BE_LABELLED, scope).filter((element) => labelled(element) && matches(nameFor(element)));
  }
  // Computing a name reads styles, so it is skipped where the plain text cannot match.
  const cannotMatch = (/** @type {Element} */ element) => !pattern.regex && element.matches('button, a, td') && !element.firstElementChild
    && !element.matches('[id], [aria-label], [aria-labelledby], label *') && /\w/.test(element.textContent ?? '')
    && !normalize(element.textContent).includes(normalize(pattern.text));
  const isCalled = (/** @type {Element} */ element) => matches(nameFor(element))
    || (element.querySelector('wbr') !== null && matches(accessibleName(element, null, false)));
  return queryAll('*', scope).filter((element) => roleOf(element) === role && (!level || headingLevel(element) === level)
    && (checked == null || checkedState(element) === String(checked)) && (!step.pattern || (!cannotMatch(element) && isCalled(element))));
}

/** @param {Step[]} steps */
function resolve(steps) {
  /** @type {(Element | undefined)[]} */
  let found = [undefined];
  for (const step of steps) {
    const elements = /** @type {Element[]} */ (found);
    if (step.kind === 'nth') {
      found = elements.slice(step.number).slice(0, 1);
    } else if (step.kind === 'filter') {
      const matches = matcherFor(step.pattern ?? { text: '' });
      found = elements.filter((element) => matches(collapseSpaces(visibleText(element))));
    } else {
      const all = [...new Set(found.flatMap((scope) => candidatesFor(step, scope)))];
      const present = /^(css|ref|testid)$/.test(step.kind) ? all : preferUsable(all.filter(isInSnapshot));
      found = present.length ? present : all;
    }
  }
  return /** @type {Element[]} */ (found);
}

/**
 * An element as a snapshot shows it.
 * @param {Element} element
 */
export function describe(element) {
  const editor = element.closest('.monaco-editor');
  if (editor && isCodeEditor(editor) && (editor === element || keyboardOf(editor) === element)) return headOf({ role: 'textbox', name: editorName(editor), ref: refOf(editor) });
  const role = (element.matches('iframe, frame') ? 'iframe' : roleOf(element)) || element.localName.replace(/[^\w-]/g, '').slice(0, 30);
  if (!isInSnapshot(element)) return headOf({ role, states: ['hidden'], ref: refOf(element) });
  const small = !element.matches('input, select, textarea, body, html') && !isCodeEditor(element) && hasFewerThan(element, 200);
  return headOf({ role, name: truncate(displayName(element) || (small ? collapseSpaces(visibleText(element)) : ''), 80), ref: refOf(element) });
}

/** @param {Element} element */
function describeInRow(element) {
  const row = element.parentElement && closestMatch(element.parentElement, 'tr, li, [role=row], [role=listitem], fieldset, form, section, article, dialog');
  const words = row && hasFewerThan(row, 200) ? collapseSpaces(visibleText(row)) : '';
  return describe(element) + (words ? ` in ${headOf({ role: roleOf(/** @type {Element} */ (row)) || 'group', name: truncate(words, 100) })}` : '');
}

/**
 * @this {Record<string, (...args: unknown[]) => unknown>}
 * @param {Step[]} steps
 * @param {string} next a function of the bundle to call with the handle of an only match, or ''
 * @param {unknown[]} args its other arguments
 */
export function locate(steps, next, args) {
  for (const { kind, pattern } of steps) {
    const invalid = pattern && (kind === 'css' ? !isSelector(pattern.text) && 'it is no ref, locator or CSS selector' : patternError(pattern));
    if (invalid) return { invalid };
  }
  const found = resolve(steps);
  const present = found.length > 100 ? found.length : found.filter(isInSnapshot).length;
  const matches = found.slice(0, MAX_LISTED).map(handleOf).map(describeMatch);
  const frames = steps[0].kind === 'ref' && found.length ? [] : queryAll('iframe, frame').filter(isVisible).map(handleOf);
  return { count: found.length, present, matches, frames, next: next && found.length === 1 ? this[next](handleOf(found[0]), ...args) : undefined };
}

/** @param {number} handle */
export function describeMatch(handle) {
  const element = elementOf(handle);
  return element ? { handle, line: describe(element), inRow: describeInRow(element) } : {};
}

/** @param {number} handle */
export function lineOf(handle) {
  const element = elementOf(handle);
  return element ? describe(element) : undefined;
}

export function rootHandle() {
  return handleOf(document.documentElement);
}

/** @param {Pattern} pattern */
export function addressMatches(pattern) {
  return matcherFor(pattern)(location.href);
}

/** @param {number[]} handles */
export function describeHandles(handles) {
  return handles.map((handle) => lineOf(handle) ?? 'an element that has gone');
}
