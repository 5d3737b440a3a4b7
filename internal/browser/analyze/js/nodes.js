// Lists the elements of a document as assistive technology sees them.
import { childrenOf, closestMatch, contains, parentOf } from '../../dom/js/dom.js';
import { isInert } from '../../dom/js/enabled.js';
import { NEVER_RENDERED } from '../../dom/js/names.js';
import { roleOf } from '../../dom/js/roles.js';
import { childVisibility, isRendered, visibilityIn } from '../../dom/js/visibility.js';

/**
 * @typedef {object} AuditNode
 * @property {Element} element
 * @property {string} role
 * @property {import('../../dom/js/visibility.js').Visibility} visibility inside it
 * @property {boolean} exposed it is in the accessibility tree, and not only rendered
 */

/**
 * A rule checks each exposed element that matches its selector.
 * @typedef {object} Rule
 * @property {string} on
 * @property {(element: Element, node: AuditNode) => unknown} fails is truthy for a violation, a string with details, or null if undecided
 * @property {boolean} [includeAriaHidden] it also checks what is hidden only from assistive technology
 * @property {boolean} [topOnly] it is about the page, not a frame
 */

/**
 * All that is rendered in an element, in order, except what is inert.
 * @param {Element} scope
 * @param {number} limit it stops at one more than this
 */
export function listNodes(scope, limit) {
  const modal = [...document.querySelectorAll('dialog:modal')].at(-1);
  /** @type {AuditNode[]} */
  const all = [];
  const pending = [{ element: scope, outer: visibilityIn(parentOf(scope)), silenced: closestMatch(scope, '[aria-hidden=true]') !== null }];
  for (let next = pending.pop(); next && all.length <= limit; next = pending.pop()) {
    const { element } = next;
    if (NEVER_RENDERED.has(element.localName) || element.hasAttribute('inert')) continue;
    const visibility = childVisibility(element, next.outer);
    if (visibility.hidden === 'display' || visibility.style.display === 'none') continue;
    const silenced = next.silenced || element.getAttribute('aria-hidden') === 'true';
    const reachable = !modal || element === document.documentElement || contains(modal, element);
    if (reachable && visibility.style.visibility === 'visible') all.push({ element, role: roleOf(element), visibility, exposed: !silenced });
    for (const child of childrenOf(element).reverse()) if (child instanceof Element) pending.push({ element: child, outer: visibility, silenced });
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
export function parentPastSlots(element) {
  const parent = parentOf(element);
  return parent instanceof HTMLSlotElement ? parentPastSlots(parent) : parent;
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
export function hasDescendant(element, test) {
  return childrenOf(element).some((child) => child instanceof Element && (test(child) || hasDescendant(child, test)));
}
