// Lists a document's controls for a page object, each with the ways to find it and no other.
import { closestMatch, handleOf, holds, queryAll, squeeze } from '../../dom/js/dom.js';
import { accessibleName, seenText, spokenName } from '../../dom/js/names.js';
import { WIDGETS_BY_ROLE, roleOf } from '../../dom/js/roles.js';
import { classSelectors, describedSelectors, hostOf, lastingClasses, lastingId, namedSelectors, placeSelector } from '../../dom/js/selectors.js';
import { hasLayoutBox, isRendered, isVisible } from '../../dom/js/sight.js';
import { isInSnapshot } from '../../dom/js/tree.js';

/** @typedef {{by: 'css' | 'place' | 'role' | 'text', selector?: string, text?: string}} Way */
/** @typedef {{ways: Way[], opens: '' | 'frame' | 'shadow', sealed?: boolean}} Hop */

// For these, every tool agrees on the role.
const PLAIN_ROLE = '[role], button, a[href], select, textarea, input:not([list]):is(:not([type]), [type=text], [type=email], [type=tel], [type=url], '
  + '[type=search], [type=number], [type=range], [type=checkbox], [type=radio], [type=submit], [type=button])';
const MAY_BE_CONTROL = 'a, button, input, select, textarea, summary, [role], [contenteditable]';
const LONGEST_CONTROL_NAME = 80;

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
 * @param {Way[]} [worded] the ways that go by its words
 * @returns {Hop[]} through the shadow hosts around it
 */
function hopsTo(element, worded = []) {
  const ways = [
    ...waysBy('css', namedSelectors(element)), ...worded.filter(({ by }) => by === 'role'),
    ...waysBy('css', describedSelectors(element)), ...worded.filter(({ by }) => by === 'text'),
    ...waysBy('css', classSelectors(element)), ...waysBy('place', [placeSelector(element, true), placeSelector(element, false)]),
  ];
  const host = hostOf(element);
  const before = host ? hopsTo(host) : [];
  if (host) Object.assign(before[before.length - 1], { opens: 'shadow', sealed: !host.shadowRoot });
  return [...before, { ways, opens: '' }];
}

/** @param {Element} iframe */
export function hopsIntoFrame(iframe) {
  const hops = hopsTo(iframe);
  hops[hops.length - 1].opens = 'frame';
  return hops;
}

/** @param {string} text */
function isPlainLabel(text) {
  return text !== '' && text.length <= LONGEST_CONTROL_NAME && !/\p{C}/u.test(text);
}

/**
 * @param {Element} element
 * @param {Map<Element, string>} texts those that have been read so far
 * @returns {Way[]}
 */
function waysByText(element, texts) {
  const textOf = (/** @type {Element} */ one) => {
    if (!texts.has(one)) texts.set(one, one instanceof HTMLElement ? squeeze(one.innerText) : '');
    return texts.get(one) ?? '';
  };
  const text = element.matches('input, select, textarea, [contenteditable]') ? '' : textOf(element);
  if (!isPlainLabel(text) || text.toLowerCase() !== squeeze(seenText(element)).toLowerCase()) return [];
  const selector = CSS.escape(element.localName);
  const alike = /** @type {Document} */ (element.getRootNode()).querySelectorAll(selector);
  return [...alike].some((other) => other !== element && textOf(other) === text) ? [] : [{ by: 'text', selector, text }];
}

/**
 * @param {Element} scope
 * @param {number} most
 */
export function controlsWithin(scope, most) {
  const all = queryAll(MAY_BE_CONTROL).filter((element) => (WIDGETS_BY_ROLE.has(roleOf(element)) || roleOf(element) === 'listbox') && hasLayoutBox(element));
  const namesakes = Map.groupBy(all, (element) => `${roleOf(element)} ${spokenName(element)}`);
  // Past the limit they are only counted, so the cheap test will do.
  let listed = 0;
  const present = all.filter((element) => holds(scope, element) && (listed >= most ? isRendered(element) : isInSnapshot(element) && ++listed));
  const texts = new Map();
  const controls = present.slice(0, most).map((element) => {
    const [role, name] = [roleOf(element), accessibleName(element)];
    const same = namesakes.get(`${role} ${name}`) ?? [];
    const byRole = same.length === 1 && same[0] === element && isPlainLabel(name) && element.matches(PLAIN_ROLE) && !closestMatch(element, '[aria-hidden=true]');
    const hint = element.getAttribute('data-testid') || lastingId(element) || element.getAttribute('name') || lastingClasses(element)[0] || '';
    const hops = hopsTo(element, [...byRole ? [/** @type {Way} */ ({ by: 'role', text: name })] : [], ...waysByText(element, texts)]);
    return { role, name: name.slice(0, LONGEST_CONTROL_NAME).toWellFormed(), hint: hint.slice(0, LONGEST_CONTROL_NAME).toWellFormed(), hops };
  });
  const frames = queryAll('iframe, frame').filter((frame) => holds(scope, frame) && isVisible(frame));
  return { controls, count: present.length, frames: frames.map((frame) => handleOf(frame)) };
}
