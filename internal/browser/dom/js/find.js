// Finds text or controls in a page of any size, and reads only the rows that contain them.
import { closestMatch, collapseSpaces, contains, pathToRoot, queryAll } from './dom.js';
import { elementOf } from './handles.js';
import { linesFor } from './lines.js';
import { matcherFor } from './locate.js';
import { NEVER_RENDERED } from './names.js';
import { roleOf } from './roles.js';
import { TreeReader } from './tree.js';
import { parentVisibility } from './visibility.js';

/** @typedef {import('./lines.js').Item} Item */

const ROW = 'tr, li, [role=row], [role=listitem], [role=option], [role=treeitem], dl > div, pre';
const SMALL_CONTEXT = 300;
const WORDED = ['aria-label', 'placeholder', 'alt', 'title'];

/**
 * The row of a match, or else its widest ancestor that is still only a few lines.
 * @param {Element} match
 */
function contextOf(match) {
  const row = closestMatch(match, ROW);
  if (row && (row.textContent ?? '').length < 10 * SMALL_CONTEXT) return row;
  let context = closestMatch(match, 'a, button, label, select, h1, h2, h3, h4, h5, h6, p, pre') ?? match;
  for (const ancestor of pathToRoot(context).slice(1, 3)) {
    if (ancestor === document.body || ancestor.childElementCount > 6 || (ancestor.textContent ?? '').length > SMALL_CONTEXT) break;
    context = ancestor;
  }
  return context;
}

/**
 * Whether an element's own words could match. It reads no style, so it is quick.
 * @param {Element} element
 * @param {(text: string) => boolean} matches
 */
function mayMatch(element, matches) {
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child.nodeType !== Node.TEXT_NODE || !child.nodeValue?.trim()) continue;
    if (NEVER_RENDERED.has(element.localName)) return false;
    // A match may span child elements. A parent with many children leaves the matching to them.
    if (matches(collapseSpaces(element.childElementCount > 20 ? child.nodeValue : element.textContent))) return true;
    if (element.childElementCount <= 20) break;
  }
  if (element.matches('input, textarea') && matches(/** @type {HTMLInputElement} */ (element).value)) return true;
  return element.hasAttributes() && WORDED.some((name) => element.hasAttribute(name) && matches(collapseSpaces(element.getAttribute(name))));
}

/**
 * The matching lines of text that stands directly in the body, and so has no row but the whole page.
 * @param {(text: string) => boolean} matches
 */
function linesUnderBody(matches) {
  const { body } = document;
  if (!body || ![...body.childNodes].some((child) => child instanceof Text && child.data.trim())) return [];
  /** @type {Item[]} */
  const items = [];
  const reader = new TreeReader(Infinity, (element) => {
    const isBlock = element.parentElement === body && !/^(inline|contents|none)/.test(getComputedStyle(element).display);
    if (isBlock) reader.endRun(items);
    return isBlock;
  });
  reader.element(body, parentVisibility(body), items);
  return items.filter(({ role, value = '' }) => role === 'text' && matches(value));
}

/**
 * @param {number} handle of the element to look in; 0 for the document
 * @param {number} budget
 * @param {import('./locate.js').Pattern} pattern
 */
export function findInTree(handle, budget, pattern) {
  const matches = matcherFor(pattern);
  // A name has a space wherever a word may wrap.
  const unspaced = matcherFor({ ...pattern, text: pattern.regex ? pattern.text : pattern.text.replace(/\s/g, '') });
  const scope = elementOf(handle) ?? undefined;
  const role = pattern.text.toLowerCase();
  const reader = new TreeReader(budget);
  /** @type {Item[]} */
  const found = scope ? [] : linesUnderBody(matches);
  /** @type {Set<Element>} */
  const read = new Set();
  let count = found.length;
  let last = null;
  for (const element of [...scope ? [scope] : [], ...queryAll('body *, :host *', scope)]) {
    if (reader.left <= 0) break;
    const isFrame = element.localName === 'iframe';
    if (!isFrame && (!(mayMatch(element, matches) || (/^[a-z]+$/.test(role) && roleOf(element) === role)) || (last && contains(last, element)))) continue;
    const context = isFrame ? element : contextOf(element);
    const items = read.has(context) ? [] : reader.read(context);
    // Only visible text counts, so that a search cannot reveal what hidden text says.
    const says = (/** @type {string} */ text) => matches(text) || (context.querySelector('wbr') !== null && unspaced(text.replaceAll(' ', '')));
    const shown = linesFor(items).lines.some((line) => line.split('\0').some((part, i) => (i % 2 ? says(part) : part.includes(`- ${role}`))));
    read.add(context);
    if (!shown && !isFrame) continue;
    const header = context.closest('table')?.querySelector('tr:has(> th):not(:has(> td))');
    if (header && !read.has(header)) found.push(...reader.read(header));
    if (header) read.add(header);
    const control = element.closest('label')?.control;
    found.push(...items, ...control && !contains(context, control) ? reader.read(control) : []);
    [last, count] = [context, count + (isFrame ? 0 : 1)];
  }
  return { ...reader.result(found), count };
}
