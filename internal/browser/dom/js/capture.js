// Measures what a screenshot should cover.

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
