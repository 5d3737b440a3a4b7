// Finds where a click on an element would land.
import { closestMatch, elementOf, holds, nameOf, shadowOf } from './dom.js';
import { isShown } from './sight.js';

/** @param {Element} element */
export function isEnabled(element) {
  return !element.matches(':disabled, [readonly], [disabled]') && !closestMatch(element, '[aria-disabled=true], [inert]');
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/**
 * @param {number} handle
 * @returns {{x?: number, y?: number, role?: string, name?: string, obstacle?: string, cover?: string}}
 */
export function aimAt(handle) {
  const element = elementOf(handle);
  if (!element) return { obstacle: 'has left the page' };
  if (!isShown(element)) return { obstacle: 'is hidden' };
  if (!isEnabled(element)) return { obstacle: 'is disabled' };
  let hit = null;
  for (const scroll of [false, true]) {
    if (scroll) element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const { left, top, width, height } = element.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 2];
    hit = elementAt(x, y);
    if (hit && holds(element, hit)) return { x, y, role: element.getAttribute('role') ?? element.localName, name: nameOf(element) };
  }
  return hit ? { obstacle: 'is covered', cover: `<${hit.localName}> ${nameOf(hit)}` } : { obstacle: 'cannot be scrolled into view' };
}

/** Resolves once the page has drawn twice, or soon if it is not drawing. */
export function rendered() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
    setTimeout(() => resolve(null), 200);
  });
}
