// Measures what a screenshot should cover.
import { queryAll } from './dom.js';

/**
 * @param {{x: number, y: number, width: number, height: number} | null} box a part of the viewport, or null for all of it
 * @param {boolean} fullPage
 * @returns {{x: number, y: number, width: number, height: number, ratio: number, beyond?: boolean}} in page coordinates
 */
export function captureArea(box, fullPage) {
  const ratio = devicePixelRatio;
  if (box) return { ...box, x: box.x + scrollX, y: box.y + scrollY, ratio, beyond: box.width > innerWidth || box.height > innerHeight };
  if (!fullPage) return { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio };
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight), ratio, beyond: true };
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
