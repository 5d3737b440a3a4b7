// Builds the selector with which a flow finds an element again, from what is likeliest to survive a change of the page.
import { collapseSpaces, contains, hasFewerThan, pathToRoot } from './dom.js';
import { inspectedField } from './fields.js';
import { visibleText } from './names.js';
import { checkedState, isMasked, roleOf } from './roles.js';
import { inScreenOrder, likeliest, matching, namesAndValues, rowOf } from './select.js';
import { attributeSelectors, classSelectors, positionSelector, stableId } from './selectors.js';

/** @typedef {import('./select.js').Selector} Selector */

const TITLE = 'h1, h2, h3, h4, h5, h6, legend, [role=heading], [itemprop=name], [class*=title i], [class*=name i], [data-testid*=title i], [data-testid*=name i]';

/** @param {string | null | undefined} text */
function asWords(text) {
  return text && text.length <= 100 && !/\p{C}/u.test(text) ? { plain: text, pattern: text } : undefined;
}

/**
 * @param {Element} element
 * @returns {Selector[]}
 */
function ownSelectors(element) {
  const role = roleOf(element);
  const [name, placeholder] = namesAndValues(element).map(asWords);
  const isField = element.matches('input, textarea, select') || /** @type {HTMLElement} */ (element).isContentEditable;
  const text = isField || !hasFewerThan(element, 61) ? undefined : asWords(collapseSpaces(visibleText(element)));
  const [testID, id] = [element.getAttribute('data-testid'), stableId(element)].map(asWords);
  return [
    testID && { id: testID }, role && name && { role, text: name }, isField && (name ?? placeholder) && { label: name ?? placeholder },
    id && { id }, role && text && { role, text }, text && { text },
  ].filter((selector) => typeof selector === 'object');
}

/**
 * Selects each small box around an element by its title. Other text, such as a price or a badge, may match another card next time.
 * @param {Element} element
 * @returns {Generator<Selector>}
 */
function* cardsAround(element) {
  for (const card of pathToRoot(element).slice(1, 6)) {
    if (card === document.body || !hasFewerThan(card, 101)) return;
    const worded = [...card.querySelectorAll('*')].filter((inner) => !inner.childElementCount && !contains(element, inner) && collapseSpaces(visibleText(inner)));
    const title = worded.find((inner) => card.contains(inner.closest(TITLE)) && !inner.closest(TITLE)?.contains(element));
    const text = title && asWords(collapseSpaces(visibleText(title)));
    if (!text) continue;
    /** @type {Selector} */
    let selector = { text };
    for (let depth = pathToRoot(title).indexOf(card); depth > 0; depth--) selector = { containsChild: selector };
    yield selector;
  }
}

/**
 * @param {Element} element
 * @returns {Generator<Selector>}
 */
function* selectorsFor(element) {
  const own = ownSelectors(element);
  yield* own;
  const role = roleOf(element);
  const inner = [...own, ...role ? [{ role }] : []];
  const row = rowOf(element);
  for (const ancestor of new Set([...row ? [row] : [], ...pathToRoot(element).slice(1, 6)])) {
    for (const childOf of ownSelectors(ancestor)) yield* inner.map((selector) => ({ ...selector, childOf }));
  }
  for (const childOf of cardsAround(element)) yield* inner.map((selector) => ({ ...selector, childOf }));
  yield* [...attributeSelectors(element), ...classSelectors(element)].map((css) => ({ css }));
}

/**
 * Selectors that include the element's row, because the only "Delete" of a list may be in another row next time.
 * @param {Element} element
 * @returns {Selector[]}
 */
function selectorsInRow(element) {
  const row = rowOf(element);
  const childOf = row && [...ownSelectors(row)].find(({ text }) => text);
  const words = childOf?.text?.plain;
  if (!childOf || !words || [...namesAndValues(element), collapseSpaces(visibleText(element))].some((name) => name.includes(words))) return [];
  const role = roleOf(element);
  return [...ownSelectors(element), ...role ? [{ role }] : []].map((selector) => ({ ...selector, childOf }));
}

/** @param {Element} element */
export function queryFor(element) {
  const meant = (/** @type {Selector} */ selector) => likeliest(selector, matching(selector));
  /** @param {Selector} selector */
  function findsIt(selector) {
    const found = meant(selector);
    return found.length === 1 && found[0] === element;
  }
  let selector = [...selectorsFor(element)].find(findsIt);
  const byPlace = !selector;
  if (!selector) {
    const css = positionSelector(element, true);
    selector = findsIt({ css }) ? { css } : { css, index: inScreenOrder(meant({ css, index: 0 })).indexOf(element) };
  }
  const { field, kind, value } = inspectedField(element);
  const secret = isMasked(field) || /\b(cc-|one-time-code)/i.test(field.getAttribute('autocomplete') ?? '');
  const name = asWords(namesAndValues(element).slice(0, 3).find(Boolean))?.plain;
  const checked = /checkbox|switch/.test(roleOf(element)) ? { true: true, false: false }[String(checkedState(element))] : undefined;
  const inRow = [...selectorsInRow(element)].find(findsIt);
  return { selector, inRow, byPlace, checked, name, secret, typed: /^(line|lines|editor)$/.test(kind), length: secret && value ? 1000 : [...value].length };
}
