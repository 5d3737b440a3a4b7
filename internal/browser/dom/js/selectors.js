// Builds CSS selectors that match one element, preferring those likeliest to survive a change of the page.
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
export function stableId(element) {
  const id = element.getAttribute('id') ?? '';
  return /^[\w.-]{1,60}$/.test(id) && !GENERATED.test(id) ? id : '';
}

/** @param {Element} element */
export function stableClasses(element) {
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
 * Selectors by test id or id.
 * @param {Element} element
 */
export function idSelectors(element) {
  const id = stableId(element);
  return [...TEST_ATTRIBUTES.map((name) => byAttribute(element, name)), id && `#${CSS.escape(id)}`].filter((selector) => selector && matchesOnly(element, selector));
}

/** @param {Element} element */
export function attributeSelectors(element) {
  const parts = ['name', 'aria-label', 'placeholder', 'href', 'title', 'alt'].map((name) => byAttribute(element, name));
  if (element.matches('input:is([type=radio], [type=checkbox], [type=submit], [type=button])')) parts.push(parts[0] + byAttribute(element, 'value'));
  return parts.filter(Boolean).map((part) => CSS.escape(element.localName) + part).filter((selector) => matchesOnly(element, selector));
}

/**
 * Selectors by class, alone or below the nearest element that has an id or test id.
 * @param {Element} element
 */
export function classSelectors(element) {
  const own = ['', ...stableClasses(element).map((name) => `.${name}`)].map((part) => CSS.escape(element.localName) + part);
  let anchor = '';
  for (let at = element.parentElement; at && !anchor; at = at.parentElement) anchor = idSelectors(at)[0] ?? '';
  return [...own.slice(1), ...anchor ? own.map((selector) => `${anchor} ${selector}`) : []].filter((selector) => matchesOnly(element, selector));
}

/**
 * @param {Element} element
 * @param {boolean} byTag
 */
function positionAmongSiblings(element, byTag) {
  let place = 1;
  for (let before = element.previousElementSibling; before; before = before.previousElementSibling) {
    if (!byTag || before.localName === element.localName) place++;
  }
  if (!byTag) return `:nth-child(${place})`;
  return CSS.escape(element.localName) + (element.matches(':only-of-type') ? '' : `:nth-of-type(${place})`);
}

/**
 * A selector by position among siblings, at each level. In a shadow root it may begin with :host.
 * @param {Element} element
 * @param {boolean} anchored whether it may begin at an id or test id, and so contain text from the page
 */
export function positionSelector(element, anchored) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const [anchor] = anchored && at !== element ? idSelectors(at) : [];
    if (anchor) return [anchor, ...steps].join(' > ');
    steps.unshift(positionAmongSiblings(at, anchored || /^[a-z][a-z\d]{0,11}$/.test(at.localName)));
    if (at === document.body || at === document.documentElement) return steps.join(' > ');
  }
  return matchesOnly(element, steps.join(' > ')) ? steps.join(' > ') : [':host', ...steps].join(' > ');
}

/**
 * The selector to show a developer. " >>> " leads into a shadow root.
 * @param {Element} element
 * @returns {string}
 */
export function shortSelector(element) {
  const host = hostOf(element);
  return (host ? `${shortSelector(host)} >>> ` : '') + (idSelectors(element)[0] ?? classSelectors(element)[0] ?? positionSelector(element, true));
}
