// Measures what a screenshot should cover.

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
