// Finds where the elements with refs are seen, so that Go can label them in a picture.
import { contains, elementAt, pathToRoot } from './dom.js';
import { handleOf } from './handles.js';
import { labelElements } from './names.js';
import { elementByRef } from './refs.js';
import { GROUPS_BY_ROLE, WIDGETS_BY_ROLE, roleOf } from './roles.js';
import { isRendered } from './visibility.js';

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  return { x, y, width: Math.min(a.x + a.width, b.x + b.width) - x, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/** @param {Box} box */
const hasArea = (box) => box.width >= 2 && box.height >= 2;

/**
 * A landmark has a ref so that it can be read alone. A label on each would bury those of the controls.
 * @param {Element} element
 */
function isOnlyAContainer(element) {
  const role = roleOf(element);
  if (role === 'listitem' && !element.querySelector('a[href], button, input, select, textarea, [role]')) return false; // as in a list of files
  return GROUPS_BY_ROLE.has(role) && !WIDGETS_BY_ROLE.has(role) && !element.matches('[onclick], [draggable=true]') && !/pointer|grab|move/.test(getComputedStyle(element).cursor);
}

/**
 * What the panes around an element leave of its box.
 * @param {Element} element
 * @param {Box} box
 */
function clipped(element, box) {
  let { position } = getComputedStyle(element);
  for (const outer of pathToRoot(element).slice(1)) {
    if (position === 'fixed' || outer === document.body || outer === document.documentElement) break;
    const style = getComputedStyle(outer);
    if (position === 'absolute' && style.position === 'static' && style.transform === 'none') continue;
    if (style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display)) box = overlap(box, outer.getBoundingClientRect());
    position = style.position;
  }
  return box;
}

/**
 * Whether something else lies over all of a box. Outside the viewport there is no way to ask.
 * @param {Element} element
 * @param {Box} box
 */
function isCovered(element, box) {
  const { x, y, width, height } = overlap(box, { x: 0, y: 0, width: innerWidth, height: innerHeight });
  const own = [element, ...labelElements(element)];
  return width >= 2 && height >= 2 && [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]].every(([across, down]) => {
    const hit = elementAt(x + width * across, y + height * down);
    return hit && !own.some((part) => contains(part, hit)) && !(contains(hit, element) && hit !== document.documentElement && hit !== document.body);
  });
}

/**
 * @param {number[]} refs of this frame and of others
 * @param {Box} within the part of this frame's viewport, or beyond it, that is in the picture
 * @returns {{ref: number, box: Box, frame: number}[]} frame is an iframe's handle
 */
export function refBoxes(refs, within) {
  return refs.flatMap((ref) => {
    const element = elementByRef(ref);
    const own = element?.getBoundingClientRect();
    if (own && hasArea(own) && !hasArea(overlap(own, within))) return []; // most of a long page, at little cost
    // A label stands in for a control that the site has hidden.
    const drawn = element && [element, ...labelElements(element)].find((one) => isRendered(one) && hasArea(one.getBoundingClientRect()));
    if (!element || !drawn) return [];
    // The box around a link that wraps would take in its neighbours.
    const whole = [...drawn.getClientRects()].map((line) => overlap(line, within)).find(hasArea) ?? overlap(drawn.getBoundingClientRect(), within);
    if (!hasArea(whole) || isOnlyAContainer(element)) return [];
    const box = clipped(drawn, whole);
    return hasArea(box) && !isCovered(element, box) ? [{ ref, box, frame: element.matches('iframe, frame') ? handleOf(element) : 0 }] : [];
  });
}
