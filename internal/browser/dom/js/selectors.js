// CSS selectors that match one element, from those likeliest to outlive a change of the page.
import { queryAll } from './dom.js';

const TEST_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];
const GENERATED = /\d{3}|[:«»]|^_r_|^(css|sc|jsx|svelte|emotion|ng|ember|mui|radix|headlessui|react-aria|mat-input)[-_\d]|(?=[a-f]*\d)[\da-f]{6}/i;
const STATE_CLASS = /active|selected|open|closed|focus|hover|disabled|checked|current|expanded|collapsed|invalid|editing|completed|loading/i;

/** @param {Element} element */
export function hostOf(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root.host : undefined;
}

/**
 * @param {Element} element
 * @param {string} name
 */
function byAttribute(element, name) {
  const value = element.getAttribute(name);
  const usable = value && value.length <= 80 && !/[\p{C}\u2028\u2029]/u.test(value) && !(name === 'href' && value.includes('?'));
  return usable ? `[${name}="${value.replace(/["\\]/g, '\\$&')}"]` : '';
}

/** @param {Element} element */
export function lastingId(element) {
  const id = element.getAttribute('id') ?? '';
  return /^[\w.-]{1,60}$/.test(id) && !GENERATED.test(id) ? id : '';
}

/** @param {Element} element */
export function lastingClasses(element) {
  return [...element.classList].filter((name) => /^[a-z][a-z_-]{1,40}$/i.test(name) && !GENERATED.test(name) && !STATE_CLASS.test(name)).slice(0, 3);
}

/**
 * Some tools look into shadow roots with any selector, so a match in one counts too.
 * @param {Element} element
 * @param {string} selector
 */
function matchesOnly(element, selector) {
  const found = queryAll(selector, hostOf(element));
  return found.length === 1 && found[0] === element;
}

/**
 * By what its developers called it.
 * @param {Element} element
 */
export function namedSelectors(element) {
  const id = lastingId(element);
  return [...TEST_ATTRIBUTES.map((name) => byAttribute(element, name)), id && `#${CSS.escape(id)}`].filter((selector) => selector && matchesOnly(element, selector));
}

/**
 * By its other attributes.
 * @param {Element} element
 */
export function describedSelectors(element) {
  const parts = ['name', 'aria-label', 'placeholder', 'href', 'title', 'alt'].map((name) => byAttribute(element, name));
  if (element.matches('input:is([type=radio], [type=checkbox], [type=submit], [type=button])')) parts.push(parts[0] + byAttribute(element, 'value'));
  return parts.filter(Boolean).map((part) => CSS.escape(element.localName) + part).filter((selector) => matchesOnly(element, selector));
}

/**
 * By its classes, alone or below the nearest element that has a name.
 * @param {Element} element
 */
export function classSelectors(element) {
  const own = ['', ...lastingClasses(element).map((name) => `.${name}`)].map((part) => CSS.escape(element.localName) + part);
  let anchor = '';
  for (let at = element.parentElement; at && !anchor; at = at.parentElement) anchor = namedSelectors(at)[0] ?? '';
  return [...own.slice(1), ...anchor ? own.map((selector) => `${anchor} ${selector}`) : []].filter((selector) => matchesOnly(element, selector));
}

/**
 * @param {Element} element
 * @param {boolean} byTag
 */
function placeAmongSiblings(element, byTag) {
  let place = 1;
  for (let before = element.previousElementSibling; before; before = before.previousElementSibling) {
    if (!byTag || before.localName === element.localName) place++;
  }
  if (!byTag) return `:nth-child(${place})`;
  return CSS.escape(element.localName) + (element.matches(':only-of-type') ? '' : `:nth-of-type(${place})`);
}

/**
 * By its place among its siblings, and theirs. In a shadow root it may begin with :host.
 * @param {Element} element
 * @param {boolean} anchored whether it may begin at an element that has a name, and so hold the page's words
 */
export function placeSelector(element, anchored) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const [anchor] = anchored && at !== element ? namedSelectors(at) : [];
    if (anchor) return [anchor, ...steps].join(' > ');
    steps.unshift(placeAmongSiblings(at, anchored || /^[a-z][a-z\d]{0,11}$/.test(at.localName)));
    if (at === document.body || at === document.documentElement) return steps.join(' > ');
  }
  return matchesOnly(element, steps.join(' > ')) ? steps.join(' > ') : [':host', ...steps].join(' > ');
}

/**
 * The one to show a developer. " >>> " leads into a shadow root.
 * @param {Element} element
 * @returns {string}
 */
export function shortSelector(element) {
  const host = hostOf(element);
  return (host ? `${shortSelector(host)} >>> ` : '') + (namedSelectors(element)[0] ?? classSelectors(element)[0] ?? placeSelector(element, true));
}
