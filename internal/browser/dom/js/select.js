// Resolves a flow's selector within one document.
import { childrenOf, closestMatch, elementOf, handleOf, holds, isSelector, lineage, parentOf, queryAll, squeeze } from './dom.js';
import { isDisabled } from './enabled.js';
import { focusedElement } from './facts.js';
import { shortened } from './lines.js';
import { describe, describeInRow, shownName, usable, withText } from './locate.js';
import { NEVER_DRAWN, seenText } from './names.js';
import { elementByRef } from './refs.js';
import { WIDGETS_BY_ROLE, checkedState, isEditingHost, isMasked, roleOf, valueOf } from './roles.js';
import { isRendered, isVisible } from './sight.js';
import { TreeReader, isInSnapshot } from './tree.js';

/** @typedef {{plain: string, pattern?: string}} Words */
/**
 * @typedef {{role?: string, text?: Words, label?: Words, id?: Words, value?: Words, says?: string, css?: string, ref?: number, index?: number,
 *   childOf?: Selector, containsChild?: Selector, enabled?: boolean, checked?: boolean, focused?: boolean, selected?: boolean}} Selector
 */
/** @typedef {number[]} Edges left, top, right, bottom */

const NAMED_APART = 'input, textarea, select, button, a, output, [role], [aria-label], [aria-labelledby], [alt], [title], [data-mcpui-label]';
const MOST_SELECTED = 2000;

/**
 * @param {Words} words
 * @returns {(text: string) => boolean}
 */
function wholly({ plain, pattern }) {
  const wanted = squeeze(plain).toLowerCase();
  /** @type {RegExp | null} */
  let expression = null;
  try {
    if (pattern) expression = new RegExp(`^(?:${new RegExp(pattern.replace(/^\(\?[is]+\)/, '')).source})$`, 'is');
  } catch { /* then they are only words */ }
  return (text) => text !== '' && (text.toLowerCase() === wanted || Boolean(expression?.test(text)));
}

/** @param {Element} element */
function ownText(element) {
  return NEVER_DRAWN.has(element.localName) || element.matches('details:not([open])') ? '' : squeeze(childrenOf(element).map((child) => (child instanceof Text ? child.data : '')).join(' '));
}

/**
 * What an element is called apart from its content.
 * @param {Element} element
 */
export function namesApart(element) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const value = isField && !isMasked(element) && !element.matches('[type=checkbox], [type=radio], [type=hidden]') ? element.value : '';
  const chosen = element instanceof HTMLSelectElement ? element.selectedOptions[0]?.label : '';
  const name = isRendered(element) ? shownName(element) : element.getAttribute('aria-label');
  return [name, element.getAttribute('placeholder'), element.getAttribute('data-mcpui-label'), value, chosen].map(squeeze);
}

/** @param {Element} element */
function textsOf(element) {
  const few = element.getElementsByTagName('*').length < 200;
  return [...namesApart(element), ownText(element), few ? squeeze(isRendered(element) ? seenText(element) : element.textContent) : ''];
}

/** @param {Element} element */
export function idsOf(element) {
  return ['data-testid', 'id', 'name'].map((name) => element.getAttribute(name) ?? '');
}

/** @param {Element} element */
export function rowOf(element) {
  return element.parentElement && closestMatch(element.parentElement, 'tr, li, [role=row], [role=listitem]');
}

/**
 * A row's one checkbox, if that has no name, goes by the words beside it.
 * @param {Element} words
 */
function boxBeside(words) {
  const boxes = (words.matches('li') ? words : rowOf(words))?.querySelectorAll('[type=checkbox], [role=checkbox]') ?? [];
  return boxes.length === 1 && !shownName(boxes[0]) ? boxes[0] : words;
}

/** @param {Element[]} elements */
function innermost(elements) {
  const around = new Set(elements.flatMap((element) => lineage(element).slice(1)));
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
 * @returns {string} what they show, less what fields hold
 */
function wordsIn(items) {
  const isField = (/** @type {string} */ role) => /^(textbox|searchbox|spinbutton|combobox|listbox|slider)$/.test(role);
  // A link within a line is already in that line's text.
  return items.map(({ role, name = '', value = '', inRow, children = [] }) => (isField(role) || inRow === '' ? '' : `${name} ${value} ${wordsIn(children)}`)).join(' ');
}

/**
 * Whether some words stand in an element, and not only as a part of longer ones.
 * @param {Element} element
 * @param {string} words
 */
function showsWords(element, words) {
  const [all, wanted] = [squeeze(wordsIn(new TreeReader(Infinity).read(element))).toLowerCase(), squeeze(words).toLowerCase()];
  const joined = (/** @type {string} */ pair) => /^[\p{Script=Latin}\p{Script=Cyrillic}\d]{2}$/u.test(pair);
  for (let at = all.indexOf(wanted); at >= 0; at = all.indexOf(wanted, at + 1)) {
    const end = at + wanted.length;
    if (!joined(all.slice(Math.max(at - 1, 0), at + 1)) && !joined(all.slice(end - 1, end + 1))) return true;
  }
  return false;
}

/**
 * @param {Selector} selector one that stands in another
 * @returns {Element[]}
 */
function kinBy(selector) {
  const all = matching(selector).filter(isInSnapshot);
  return selector.index == null ? all : [all.at(selector.index)].filter((element) => element !== undefined);
}

/**
 * All that match, but for the selector's own index.
 * @param {Selector} selector
 * @returns {Element[]}
 */
export function matching(selector) {
  const { role, text, label, id, value, says, css, ref, childOf, containsChild } = selector;
  let found = ref ? [elementByRef(ref)].filter((element) => element !== null) : queryAll(css || 'body, body *, :host *');
  if (ref && css) found = found.filter((element) => element.matches(css));
  if (id) {
    const matches = wholly(id);
    found = found.filter((element) => idsOf(element).some(matches));
  }
  if (role) found = found.filter((element) => roleOf(element) === role);
  if (childOf) {
    const parents = new Set(kinBy(childOf));
    found = found.filter((element) => lineage(element).slice(1).some((around) => parents.has(around)));
  }
  if (containsChild) {
    const parents = new Set(kinBy(containsChild).map(parentOf));
    found = found.filter((element) => parents.has(element));
  }
  if (label) {
    const matches = wholly(label);
    found = found.filter((element) => element.matches('input, select, textarea, button, output, [aria-label], [aria-labelledby]') && namesApart(element).slice(0, 3).some(matches));
  }
  if (text && (role || id || css || ref || label || containsChild)) {
    const matches = wholly(text);
    found = found.filter((element) => textsOf(element).some(matches));
  } else if (text) {
    const matches = wholly(text);
    const worded = new Set(withText(found, matches));
    found = found.filter((element) => worded.has(element) || matches(ownText(element)) || (element.matches(NAMED_APART) && namesApart(element).some(matches)));
    const shown = found.filter(isInSnapshot);
    found = innermost(shown.length ? shown : found);
    if (selector.checked != null) found = [...new Set(found.map(boxBeside))];
  }
  if (value) {
    const matches = value.plain === '^$' ? (/** @type {string} */ held) => held === '' : wholly(value);
    found = found.filter((element) => !isMasked(element) && matches(squeeze(isEditingHost(element) ? seenText(element) : valueOf(element))));
  }
  if (says) found = found.filter((element) => showsWords(element, says));
  return found.filter((element) => isInState(element, selector));
}

/** @param {Element} element */
function isOperable(element) {
  return isEditingHost(element) || lineage(element).slice(0, 4).some((around) => WIDGETS_BY_ROLE.has(roleOf(around)));
}

/**
 * Many dialogs say that they are modal only by a backdrop over the whole screen.
 * @returns {(element: Element) => boolean}
 */
function aboveOverlay() {
  const isBackdrop = (/** @type {Element} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    return width * height > 0.9 * innerWidth * innerHeight && getComputedStyle(element).position === 'fixed';
  };
  const backdrop = document.elementsFromPoint(innerWidth / 2, innerHeight / 2).find(isBackdrop);
  return (element) => {
    if (!backdrop || holds(backdrop, element)) return true;
    const { x, y, width, height } = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
    return stack.slice(0, Math.max(stack.indexOf(backdrop), 0)).some((front) => holds(front, element) || holds(element, front));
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
  const meant = narrowed(narrowed(usable(narrowed(found, isInSnapshot)), aboveOverlay()), isOperable);
  const words = text ?? label ?? id;
  return words && index == null ? narrowed(meant, (element) => [...textsOf(element), ...idsOf(element)].includes(squeeze(words.plain))) : meant;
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
  for (const around of lineage(element).slice(1)) {
    const style = getComputedStyle(around);
    if (position === 'fixed' || around === document.body || around === document.documentElement) break;
    if (position === 'absolute' && style.position === 'static') continue;
    ({ position, display } = style);
    if (style.overflow !== 'visible' && display !== 'contents' && display !== 'inline') boxes.push(around.getBoundingClientRect());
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
  const all = found.map((element) => {
    const [l, t, r, b] = shownPart(element, screen);
    return { element, inView: r > l && b > t };
  });
  // Of very many, only those on the screen can decide anything, and one that is not.
  const kept = selector.index != null || all.length <= MOST_SELECTED ? all : all.filter(({ inView }, i) => inView || i < 2);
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

/** @param {number} handle */
export function listed(handle) {
  const element = elementOf(handle);
  return element ? { handle, line: describe(element), inRow: describeInRow(element) } : {};
}

/**
 * The first few texts on the page that hold some words and more.
 * @param {string} words
 */
export function textsAround(words) {
  const wanted = squeeze(words).toLowerCase();
  const found = withText(queryAll('body, body *, :host *'), (text) => text.toLowerCase().includes(wanted));
  return found.slice(0, 50).filter(isInSnapshot).map((element) => shortened(squeeze(seenText(element)), 200)).filter((text) => text.toLowerCase() !== wanted).slice(0, 3);
}
