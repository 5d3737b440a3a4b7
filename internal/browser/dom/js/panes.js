// Lets a picture or a print have all of a pane that scrolls in place of the page.
import { pathToRoot, queryAll } from './dom.js';
import { isVisible } from './visibility.js';

/** @type {[Element, number][]} */
let scrolled = [];
/** @type {Map<Document | ShadowRoot, CSSStyleSheet>} */
const printSheets = new Map();
let printing = new AbortController();

/** @param {Element} box */
function isLarge(box) {
  return box.clientHeight > innerHeight / 2 && box.clientWidth > innerWidth / 3;
}

/**
 * The viewport, and how much is out of sight in the panes.
 * @param {boolean} first whether to find them, and remember where they are scrolled to
 */
export function paneOverflow(first) {
  if (first) {
    const root = document.scrollingElement ?? document.documentElement;
    const isMain = (/** @type {Element} */ pane) => pane !== root && isLarge(pane)
      && pane.scrollHeight > pane.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(pane).overflowY);
    scrolled = (root.scrollHeight > innerHeight * 1.2 ? [] : queryAll('*').filter(isMain)).map((pane) => [pane, pane.scrollTop]);
  }
  return { width: innerWidth, height: innerHeight, hidden: Math.max(0, ...scrolled.map(([pane]) => pane.scrollHeight - pane.clientHeight)) };
}

/**
 * A selector that matches only this element, within its document or shadow root.
 * @param {Element} element
 * @returns {string}
 */
function placeOf(element) {
  if (element === document.documentElement) return ':root';
  const position = [...element.parentNode?.children ?? []].indexOf(element) + 1;
  return `${element.parentElement ? placeOf(element.parentElement) : ':host'} > :nth-child(${position})`;
}

/**
 * The boxes in view that are placed on the window or on one around a pane, and so would lie over its rows.
 * @param {Element[]} panes
 * @param {Set<Element>} around
 */
function coversOf(panes, around) {
  return queryAll('*').filter((element) => {
    if (!(element instanceof HTMLElement) || around.has(element)) return false;
    const { position } = getComputedStyle(element);
    const placed = position === 'fixed' || (position === 'absolute' && around.has(element.offsetParent ?? element) && !pathToRoot(element).some((outer) => panes.includes(outer)));
    return placed && isVisible(element);
  });
}

/** @param {Map<Element, string[]>} styles */
function writePrintSheets(styles) {
  for (const sheet of printSheets.values()) sheet.replaceSync('');
  for (const [element, rules] of styles) {
    if (!element.isConnected) continue;
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const sheet = printSheets.get(root) ?? new CSSStyleSheet({ media: 'print' });
    if (!printSheets.has(root)) root.adoptedStyleSheets.push(sheet);
    printSheets.set(root, sheet);
    // An important rule in a layer wins over those of the site, whatever their selectors.
    sheet.insertRule(`@layer { ${placeOf(element)} { ${rules.map((rule) => `${rule} !important;`).join(' ')} } }`);
  }
}

/**
 * Adds print styles in which the panes, and the boxes around them, are as tall as their content. The screen stays as it is.
 * @returns {{unfolded: boolean, framed: boolean}} whether there is any pane, and whether a frame is as large as one
 */
export function unfoldForPrint() {
  paneOverflow(true);
  const panes = scrolled.map(([pane]) => pane);
  const around = new Set(panes.flatMap(pathToRoot));
  /** @type {Map<Element, string[]>} */
  const styles = new Map();
  for (const element of panes.length ? [...around, ...coversOf(panes, around)] : []) {
    const { position, display, flexDirection } = getComputedStyle(element);
    const rules = ['height: auto', 'max-height: none', 'overflow: visible', 'contain: none', 'grid-template-rows: none'];
    // A box out of the flow is cut at the first sheet's end, or repeated on each.
    if (position === 'fixed' || position === 'absolute') rules.push('position: relative', 'inset: auto', 'margin: 0', 'transform: none', 'translate: none', 'max-width: 100%');
    if (display === 'flex' && flexDirection === 'column') rules.push('display: block');
    styles.set(element, rules);
  }
  writePrintSheets(styles);
  // The page's own listener may move the elements, and runs before this one.
  printing = new AbortController();
  addEventListener('beforeprint', () => writePrintSheets(styles), { signal: printing.signal });
  return { unfolded: panes.length > 0, framed: queryAll('iframe, frame').some(isLarge) };
}

/** Removes the print styles, and scrolls the panes back to where paneOverflow found them. */
export function restorePanes() {
  printing.abort();
  for (const [root, sheet] of printSheets) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  printSheets.clear();
  for (const [pane, top] of scrolled.splice(0)) pane.scrollTo({ top, behavior: 'instant' });
}
