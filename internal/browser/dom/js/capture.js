// Measures what a screenshot should cover.
import { queryAll } from './dom.js';

/**
 * @param {{x: number, y: number, width: number, height: number} | null} box a part of the viewport, or null for all of it
 * @param {boolean} fullPage
 * @returns {{x: number, y: number, width: number, height: number, ratio: number, fit: number, viewport: {x: number, y: number}, beyond?: boolean}}
 *   in page coordinates. fit is how far a phone shrinks the page to show its whole width.
 */
export function captureArea(box, fullPage) {
  const fit = visualViewport ? (visualViewport.width * visualViewport.scale) / innerWidth : 1;
  const screen = { ratio: devicePixelRatio, fit, viewport: { x: scrollX, y: scrollY } };
  if (box) return { ...screen, ...box, x: box.x + scrollX, y: box.y + scrollY, beyond: box.width > innerWidth || box.height > innerHeight };
  if (!fullPage) return { ...screen, x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { ...screen, x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight), beyond: true };
}

/** @type {[Element, number][]} */
let scrolled = [];

/**
 * The viewport, and how much is out of sight in the panes that scroll in place of the page.
 * @param {boolean} first whether to find them, and remember where they are scrolled to
 */
export function paneOverflow(first) {
  if (first) {
    const root = document.scrollingElement ?? document.documentElement;
    const isMain = (/** @type {Element} */ pane) => pane !== root && pane.clientHeight > innerHeight / 2 && pane.clientWidth > innerWidth / 3
      && pane.scrollHeight > pane.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(pane).overflowY);
    scrolled = (root.scrollHeight > innerHeight * 1.2 ? [] : queryAll('*').filter(isMain)).map((pane) => [pane, pane.scrollTop]);
  }
  return { width: innerWidth, height: innerHeight, hidden: Math.max(0, ...scrolled.map(([pane]) => pane.scrollHeight - pane.clientHeight)) };
}

/** Scrolls the panes back to where paneOverflow found them. */
export function restorePanes() {
  for (const [pane, top] of scrolled.splice(0)) pane.scrollTo({ top, behavior: 'instant' });
}
