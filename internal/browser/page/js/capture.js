// Measures what a screenshot should cover.
import { queryAll } from './dom.js';
import { isShown } from './sight.js';

/**
 * @param {string} selector empty for the page
 * @param {boolean} fullPage
 * @returns {{matches: number, x?: number, y?: number, width?: number, height?: number, ratio?: number, beyond?: boolean}} in page coordinates
 */
export function captureArea(selector, fullPage) {
  const ratio = devicePixelRatio;
  if (selector) {
    const found = queryAll(selector).filter(isShown);
    if (found.length !== 1) return { matches: found.length };
    found[0].scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { left, top, width, height } = found[0].getBoundingClientRect();
    return { matches: 1, x: left + scrollX, y: top + scrollY, width, height, ratio, beyond: width > innerWidth || height > innerHeight };
  }
  if (!fullPage) return { matches: 1, x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio };
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { matches: 1, x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight), ratio, beyond: true };
}
