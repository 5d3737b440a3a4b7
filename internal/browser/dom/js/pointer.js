// Finds the element at a point, and waits for rendering.
import { shadowOf } from './dom.js';

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/** Resolves once the page has drawn twice, or soon if it is not drawing. */
export function rendered() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
    setTimeout(() => resolve(null), 200);
  });
}
