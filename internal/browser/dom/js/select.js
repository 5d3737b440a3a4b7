// Resolves a flow's selector within one document.
import { childrenOf, closestMatch, collapseSpaces, contains, focusedElement, hasFewerThan, isSelector, parentOf, pathToRoot, queryAll } from './dom.js';
import { isDisabled } from './enabled.js';
import { handleOf } from './handles.js';
import { truncate } from './lines.js';
import { MAY_BE_LABELLED, displayName, preferUsable, withText } from './locate.js';
import { NEVER_RENDERED, visibleText } from './names.js';
import { elementByRef } from './refs.js';
import { WIDGETS_BY_ROLE, checkedState, isEditingHost, isMasked, roleOf, valueOf } from './roles.js';
import { TreeReader, isInSnapshot } from './tree.js';
import { isRendered, isVisible } from './visibility.js';

/** @typedef {{plain: string, pattern?: string}} Words */
/**
 * @typedef {{role?: string, text?: Words, label?: Words, id?: Words, value?: Words, says?: string, css?: string, ref?: number, index?: number,
 *   childOf?: Selector, containsChild?: Selector, enabled?: boolean, checked?: boolean, focused?: boolean, selected?: boolean}} Selector
 */
/** @typedef {number[]} Edges left, top, right, bottom */

const NAMED_BY_ATTRIBUTE = 'input, textarea, select, button, a, output, [role], [aria-label], [aria-labelledby], [alt], [title], [data-mcpui-label]';
const MAX_SELECTED = 2000;

/**
 * @param {Words} words
 * @returns {(text: string) => boolean}
 */
function wholeTextMatcher({ plain, pattern }) {
  const wanted = collapseSpaces(plain).toLowerCase();
  /** @type {RegExp | null} */
  let expression = null;
  try {
    if (pattern) expression = new RegExp(`^(?:${new RegExp(pattern.replace(/^\(\?[is]+\)/, '')).source})$`, 'is');
  } catch { /* then they are only words */ }
  return (text) => text !== '' && (text.toLowerCase() === wanted || Boolean(expression?.test(text)));
}

/** @param {Element} element */
function ownText(element) {
  return NEVER_RENDERED.has(element.localName) || element.matches('details:not([open])') ? '' : collapseSpaces(childrenOf(element).map((child) => (child instanceof Text ? child.data : '')).join(' '));
}

/**
 * An element's name, placeholder, MCPUI label, value and selected option.
 * @param {Element} element
 */
export function namesAndValues(element) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const value = isField && !isMasked(element) && !element.matches('[type=checkbox], [type=radio], [type=hidden]') ? element.value : '';
  const chosen = element instanceof HTMLSelectElement ? element.selectedOptions[0]?.label : '';
  const name = isRendered(element) ? displayName(element) : element.getAttribute('aria-label');
  return [name, element.getAttribute('placeholder'), element.getAttribute('data-mcpui-label'), value, chosen].map(collapseSpaces);
}

/** @param {Element} element */
function textsOf(element) {
  const few = hasFewerThan(element, 200);
  return [...namesAndValues(element), ownText(element), few ? collapseSpaces(isRendered(element) ? visibleText(element) : element.textContent) : ''];
}

/** @param {Element} element */
function idsOf(element) {
  return ['data-testid', 'id', 'name'].map((name) => element.getAttribute(name) ?? '');
}

/** @param {Element} element */
export function rowOf(element) {
  return element.parentElement && closestMatch(element.parentElement, 'tr, li, [role=row], [role=listitem]');
}

/**
 * If a row has one checkbox and that has no name, the text beside it selects it.
 * @param {Element} words
 */
function checkboxBeside(words) {
  const boxes = (words.matches('li') ? words : rowOf(words))?.querySelectorAll('[type=checkbox], [role=checkbox]') ?? [];
  return boxes.length === 1 && !displayName(boxes[0]) ? boxes[0] : words;
}

/** @param {Element[]} elements */
function innermost(elements) {
  const around = new Set(elements.flatMap((element) => pathToRoot(element).slice(1)));
  return elements.filter((element) => !around.has(element));
}

/**
 * @param {Element} element
 * @param {Selector} selector
 */
function isInState(element, { enabled, checked, focused, selected }) {
  const chosen = () => element.matches('option:checked, [aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false])');
  return (enabled == null || enabled !== isDisabled(element)) && (checked == null || checkedState(element) === String(checked))
    && (focused == null || focused === (element === focusedElement())) && (selected == null || selected === chosen());
}

/**
 * @param {import('./lines.js').Item[]} items
 * @returns {string} their text, without the values of fields
 */
function wordsIn(items) {
  const isField = (/** @type {string} */ role) => /^(textbox|searchbox|spinbutton|combobox|listbox|slider)$/.test(role);
  // A link within a line is already in that line's text.
  return items.map(({ role, name = '', value = '', inRow, children = [] }) => (isField(role) || inRow === '' ? '' : `${name} ${value} ${wordsIn(children)}`)).join(' ');
}

/**
 * Whether an element shows some words, and not only as a part of longer ones.
 * @param {Element} element
 * @param {string} words
 */
function showsWords(element, words) {
  const [all, wanted] = [collapseSpaces(wordsIn(new TreeReader(Infinity).read(element))).toLowerCase(), collapseSpaces(words).toLowerCase()];
  const joined = (/** @type {string} */ pair) => /^[\p{Script=Latin}\p{Script=Cyrillic}\d]{2}$/u.test(pair);
  for (let at = all.indexOf(wanted); at >= 0; at = all.indexOf(wanted, at + 1)) {
    const end = at + wanted.length;
    if (!joined(all.slice(Math.max(at - 1, 0), at + 1)) && !joined(all.slice(end - 1, end + 1))) return true;
  }
  return false;
}

/**
 * The order in which an index counts, as Maestro's does: from the top, and then from the left. What is not drawn is last.
 * @param {Element[]} elements
 */
export function inScreenOrder(elements) {
  const placed = elements.map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { element, x: Math.trunc(x), y: width || height ? Math.trunc(y) : Number.MAX_SAFE_INTEGER };
  });
  return placed.sort((a, b) => a.y - b.y || a.x - b.x).map(({ element }) => element);
}

/**
 * @param {Selector} selector the childOf or containsChild of another
 * @returns {Element[]}
 */
function matchesOfNested(selector) {
  const all = matching(selector).filter(isInSnapshot);
  return selector.index == null ? all : [inScreenOrder(all).at(selector.index)].filter((element) => element !== undefined);
}

/**
 * All matches of a selector, ignoring its own index.
 * @param {Selector} selector
 * @returns {Element[]}
 */
export function matching(selector) {
  const { role, text, label, id, value, says, css, ref, childOf, containsChild } = selector;
  let found = ref ? [elementByRef(ref)].filter((element) => element !== null) : queryAll(css || 'body, body *, :host *');
  if (ref && css) found = found.filter((element) => element.matches(css));
  const [isId, isLabel, isText] = [id, label, text].map((words) => words && wholeTextMatcher(words));
  if (isId) found = found.filter((element) => idsOf(element).some(isId));
  if (role) found = found.filter((element) => roleOf(element) === role);
  if (childOf) {
    const parents = new Set(matchesOfNested(childOf));
    found = found.filter((element) => pathToRoot(element).slice(1).some((ancestor) => parents.has(ancestor)));
  }
  if (containsChild) {
    const parents = new Set(matchesOfNested(containsChild).map(parentOf));
    found = found.filter((element) => parents.has(element));
  }
  if (isLabel) found = found.filter((element) => element.matches(MAY_BE_LABELLED) && namesAndValues(element).slice(0, 3).some(isLabel));
  if (isText && (role || id || css || ref || label || containsChild)) {
    found = found.filter((element) => textsOf(element).some(isText));
  } else if (isText) {
    const worded = new Set(withText(found, isText));
    found = found.filter((element) => worded.has(element) || isText(ownText(element)) || (element.matches(NAMED_BY_ATTRIBUTE) && namesAndValues(element).some(isText)));
    const shown = found.filter(isInSnapshot);
    found = innermost(shown.length ? shown : found);
    if (selector.checked != null) found = [...new Set(found.map(checkboxBeside))];
  }
  if (value) {
    const matches = value.plain === '^$' ? (/** @type {string} */ current) => current === '' : wholeTextMatcher(value);
    found = found.filter((element) => !isMasked(element) && matches(collapseSpaces(isEditingHost(element) ? visibleText(element) : valueOf(element))));
  }
  if (says) found = found.filter((element) => showsWords(element, says));
  return found.filter((element) => isInState(element, selector));
}

/** @param {Element} element */
function isOperable(element) {
  return isEditingHost(element) || pathToRoot(element).slice(0, 4).some((ancestor) => WIDGETS_BY_ROLE.has(roleOf(ancestor)));
}

/**
 * Many dialogs are modal only through a backdrop over the whole screen.
 * @returns {(element: Element) => boolean}
 */
function aboveOverlay() {
  const isBackdrop = (/** @type {Element} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    return width * height > 0.9 * innerWidth * innerHeight && getComputedStyle(element).position === 'fixed';
  };
  const backdrop = document.elementsFromPoint(innerWidth / 2, innerHeight / 2).find(isBackdrop);
  return (element) => {
    if (!backdrop || contains(backdrop, element)) return true;
    const { x, y, width, height } = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
    return stack.slice(0, Math.max(stack.indexOf(backdrop), 0)).some((front) => contains(front, element) || contains(element, front));
  };
}

/**
 * Those of a selector's matches that a person would take it to mean.
 * @param {Selector} selector
 * @param {Element[]} found
 */
export function likeliest({ text, label, id, index }, found) {
  /** @type {(some: Element[], better: (element: Element) => boolean) => Element[]} */
  const narrowed = (some, better) => (some.length > 1 && some.some(better) ? some.filter(better) : some);
  const meant = narrowed(narrowed(preferUsable(narrowed(found, isInSnapshot)), aboveOverlay()), isOperable);
  const words = text ?? label ?? id;
  return words && index == null ? narrowed(meant, (element) => [...textsOf(element), ...idsOf(element)].includes(collapseSpaces(words.plain))) : meant;
}

/**
 * The part of an element that no box around it cuts off.
 * @param {Element} element
 * @param {Edges} screen
 * @returns {Edges}
 */
function shownPart(element, screen) {
  let { position, display } = getComputedStyle(element);
  const range = document.createRange();
  range.selectNodeContents(element);
  const own = element.getBoundingClientRect();
  const boxes = [display === 'contents' || !own.width || !own.height ? range.getBoundingClientRect() : own];
  for (const ancestor of pathToRoot(element).slice(1)) {
    const style = getComputedStyle(ancestor);
    if (position === 'fixed' || ancestor === document.body || ancestor === document.documentElement) break;
    if (position === 'absolute' && style.position === 'static') continue;
    ({ position, display } = style);
    if (style.overflow !== 'visible' && display !== 'contents' && display !== 'inline') boxes.push(ancestor.getBoundingClientRect());
  }
  return boxes.reduce(([l, t, r, b], box) => [Math.max(l, box.left), Math.max(t, box.top), Math.min(r, box.right), Math.min(b, box.bottom)], screen);
}

/**
 * @param {Selector} selector
 * @param {boolean} toAct
 * @param {Edges | null} shown the part of this frame that is on the screen
 */
export function selectAll(selector, toAct, shown) {
  const parts = [selector];
  for (const { css, childOf, containsChild } of parts) {
    if (css && !isSelector(css)) return { invalid: css };
    parts.push(...[childOf, containsChild].filter((part) => part !== undefined));
  }
  const [left, top, right, bottom] = shown ?? [0, 0, Infinity, Infinity];
  const screen = [Math.max(left, 0), Math.max(top, 0), Math.min(right, innerWidth), Math.min(bottom, innerHeight)];
  const found = toAct ? likeliest(selector, matching(selector)) : matching(selector);
  const all = (selector.index == null ? found : inScreenOrder(found)).map((element) => {
    const [l, t, r, b] = shownPart(element, screen);
    return { element, inView: r > l && b > t };
  });
  // Among very many matches, only those on the screen and the first two can affect the result.
  const kept = selector.index != null || all.length <= MAX_SELECTED ? all : all.filter(({ inView }, i) => inView || i < 2);
  const matches = kept.map(({ element, inView }) => {
    const present = isInSnapshot(element);
    return { handle: handleOf(element), present, inView: inView && present, control: isOperable(element) };
  });
  const frames = queryAll('iframe, frame').filter(isVisible).map((iframe) => {
    const { x, y } = iframe.getBoundingClientRect();
    return { handle: handleOf(iframe), shown: shownPart(iframe, screen).map((edge, i) => edge - (i % 2 ? y : x)) };
  });
  return { matches, frames, width: innerWidth, height: innerHeight };
}

/**
 * The first few texts on the page that contain some words without being equal to them.
 * @param {string} words
 */
export function textsContaining(words) {
  const wanted = collapseSpaces(words).toLowerCase();
  const found = withText(queryAll('body, body *, :host *'), (text) => text.toLowerCase().includes(wanted));
  return found.slice(0, 50).filter(isInSnapshot).map((element) => truncate(collapseSpaces(visibleText(element)), 200)).filter((text) => text.toLowerCase() !== wanted).slice(0, 3);
}
