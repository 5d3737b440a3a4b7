// Lists a document's controls for a page object, each with the locators that match it alone.
import { cached, closestMatch, collapseSpaces, contains, queryAll } from '../../dom/js/dom.js';
import { handleOf } from '../../dom/js/handles.js';
import { accessibleName, screenReaderName, visibleText } from '../../dom/js/names.js';
import { WIDGETS_BY_ROLE, roleOf } from '../../dom/js/roles.js';
import { attributeSelectors, classSelectors, hostOf, idSelectors, positionSelector, stableClasses, stableId } from '../../dom/js/selectors.js';
import { isInSnapshot } from '../../dom/js/tree.js';
import { hasLayoutBox, isRendered, isVisible } from '../../dom/js/visibility.js';

/** @typedef {{by: 'css' | 'place' | 'role' | 'text', selector?: string, text?: string}} Way */
/** @typedef {{ways: Way[], opens: '' | 'frame' | 'shadow', sealed?: boolean}} Hop */

// For these, every tool agrees on the role.
const PLAIN_ROLE = '[role], button, a[href], select, textarea, input:not([list]):is(:not([type]), [type=text], [type=email], [type=tel], [type=url], '
  + '[type=search], [type=number], [type=range], [type=checkbox], [type=radio], [type=submit], [type=button])';
const MAY_BE_CONTROL = 'a, button, input, select, textarea, summary, [role], [contenteditable]';
const MAX_NAME_LENGTH = 80;

/**
 * @param {'css' | 'place'} by
 * @param {string[]} selectors
 * @returns {Way[]}
 */
function waysBy(by, selectors) {
  return selectors.map((selector) => ({ by, selector }));
}

/**
 * @param {Element} element
 * @param {Omit<Hop, 'ways'>} inside what the element opens
 * @param {Way[]} [worded] its locators by role and by text
 * @returns {Hop[]} through the shadow hosts around it
 */
function hopsTo(element, inside, worded = []) {
  const ways = [
    ...waysBy('css', idSelectors(element)), ...worded.filter(({ by }) => by === 'role'),
    ...waysBy('css', attributeSelectors(element)), ...worded.filter(({ by }) => by === 'text'),
    ...waysBy('css', classSelectors(element)), ...waysBy('place', [positionSelector(element, true), positionSelector(element, false)]),
  ];
  const host = hostOf(element);
  return [...host ? hopsTo(host, { opens: 'shadow', sealed: !host.shadowRoot }) : [], { ways, ...inside }];
}

/** @param {Element} iframe */
export function hopsIntoFrame(iframe) {
  return hopsTo(iframe, { opens: 'frame' });
}

/** @param {string} text */
function isPlainLabel(text) {
  return text !== '' && text.length <= MAX_NAME_LENGTH && !/\p{C}/u.test(text);
}

const textOf = cached((/** @type {Element} */ element) => (element instanceof HTMLElement ? collapseSpaces(element.innerText) : ''));

/**
 * @param {Element} element
 * @returns {Way[]}
 */
function waysByText(element) {
  const text = element.matches('input, select, textarea, [contenteditable]') ? '' : textOf(element);
  if (!isPlainLabel(text) || text.toLowerCase() !== collapseSpaces(visibleText(element)).toLowerCase()) return [];
  const selector = CSS.escape(element.localName);
  const alike = /** @type {Document} */ (element.getRootNode()).querySelectorAll(selector);
  return [...alike].some((other) => other !== element && textOf(other) === text) ? [] : [{ by: 'text', selector, text }];
}

/**
 * @param {Element} scope
 * @param {number} limit
 */
export function controlsWithin(scope, limit) {
  const all = queryAll(MAY_BE_CONTROL).filter((element) => (WIDGETS_BY_ROLE.has(roleOf(element)) || roleOf(element) === 'listbox') && hasLayoutBox(element));
  const byRoleAndName = Map.groupBy(all, (element) => `${roleOf(element)} ${screenReaderName(element)}`);
  // Past the limit they are only counted, so the cheap visibility test will do.
  let listed = 0;
  const present = all.filter((element) => contains(scope, element) && (listed >= limit ? isRendered(element) : isInSnapshot(element) && ++listed));
  const controls = present.slice(0, limit).map((element) => {
    const [role, name] = [roleOf(element), accessibleName(element)];
    const same = byRoleAndName.get(`${role} ${name}`) ?? [];
    const byRole = same.length === 1 && same[0] === element && isPlainLabel(name) && element.matches(PLAIN_ROLE) && !closestMatch(element, '[aria-hidden=true]');
    const hint = element.getAttribute('data-testid') || stableId(element) || element.getAttribute('name') || stableClasses(element)[0] || '';
    const hops = hopsTo(element, { opens: '' }, [...byRole ? [/** @type {Way} */ ({ by: 'role', text: name })] : [], ...waysByText(element)]);
    return { role, name: name.slice(0, MAX_NAME_LENGTH).toWellFormed(), hint: hint.slice(0, MAX_NAME_LENGTH).toWellFormed(), hops };
  });
  const frames = queryAll('iframe, frame').filter((frame) => contains(scope, frame) && isVisible(frame));
  return { controls, count: present.length, frames: frames.map((frame) => handleOf(frame)) };
}
