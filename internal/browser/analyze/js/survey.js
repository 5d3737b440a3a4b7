// The elements of a document as assistive technology meets them.
import { childrenOf, closestMatch, holds, parentOf } from '../../dom/js/dom.js';
import { isInert } from '../../dom/js/enabled.js';
import { NEVER_DRAWN } from '../../dom/js/names.js';
import { roleOf } from '../../dom/js/roles.js';
import { enter, isRendered, sightIn } from '../../dom/js/sight.js';

/**
 * @typedef {object} Met
 * @property {Element} element
 * @property {string} role
 * @property {import('../../dom/js/sight.js').Sight} sight inside it
 * @property {boolean} exposed it is in the accessibility tree, and not only drawn
 */

/**
 * A rule looks at each exposed element that matches its selector.
 * @typedef {object} Rule
 * @property {string} on
 * @property {(element: Element, met: Met) => unknown} fails truthy for a fault; a string says more, and null that it cannot tell
 * @property {boolean} [drawn] it also looks at what is hidden from assistive technology alone
 * @property {boolean} [topOnly] it is about the page, not a frame
 */

/**
 * All that is rendered in an element, in order, less what is inert.
 * @param {Element} scope
 * @param {number} most it stops at one more than this
 */
export function survey(scope, most) {
  const modal = [...document.querySelectorAll('dialog:modal')].at(-1);
  /** @type {Met[]} */
  const all = [];
  const pending = [{ element: scope, outer: sightIn(parentOf(scope)), silenced: closestMatch(scope, '[aria-hidden=true]') !== null }];
  for (let next = pending.pop(); next && all.length <= most; next = pending.pop()) {
    const { element } = next;
    if (NEVER_DRAWN.has(element.localName) || element.hasAttribute('inert')) continue;
    const sight = enter(element, next.outer);
    if (sight.hidden === 'display' || sight.style.display === 'none') continue;
    const silenced = next.silenced || element.getAttribute('aria-hidden') === 'true';
    const reachable = !modal || element === document.documentElement || holds(modal, element);
    if (reachable && sight.style.visibility === 'visible') all.push({ element, role: roleOf(element), sight, exposed: !silenced });
    for (const child of childrenOf(element).reverse()) if (child instanceof Element) pending.push({ element: child, outer: sight, silenced });
  }
  return all;
}

/** @param {Element} element */
export function isExposed(element) {
  const rendered = isRendered(element) || getComputedStyle(element).display === 'contents';
  return rendered && !closestMatch(element, '[aria-hidden=true], [inert]');
}

/**
 * The element's children, with a slot's content in place of the slot.
 * @param {Element} element
 * @returns {Node[]}
 */
export function contentOf(element) {
  return childrenOf(element).flatMap((child) => (child instanceof HTMLSlotElement ? contentOf(child) : [child]));
}

/**
 * @param {Element} element
 * @returns {Element | null} its parent, past any slot
 */
export function holderOf(element) {
  const parent = parentOf(element);
  return parent instanceof HTMLSlotElement ? holderOf(parent) : parent;
}

/** @param {Element} element */
export function takesFocus(element) {
  const focusable = 'a[href], button, input:not([type=hidden]), select, textarea, summary, iframe, [tabindex], [contenteditable]:not([contenteditable=false])';
  return element.matches(focusable) && !element.matches(':disabled') && isRendered(element) && !isInert(element);
}

/** @param {Element} element */
export function isTabStop(element) {
  return takesFocus(element) && !(parseInt(element.getAttribute('tabindex') ?? '') < 0);
}

/**
 * @param {Element} element
 * @param {(inner: Element) => unknown} test
 * @returns {boolean}
 */
export function holdsAny(element, test) {
  return childrenOf(element).some((child) => child instanceof Element && (test(child) || holdsAny(child, test)));
}
