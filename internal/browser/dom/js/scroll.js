// Finds the box that scrolls, and reports its position.
import { elementAt, pathToRoot } from './dom.js';
import { elementOf } from './handles.js';

/** @param {Element | null} element */
export function scrollerOf(element) {
  const scrolls = (/** @type {Element} */ ancestor) => /auto|scroll/.test(getComputedStyle(ancestor).overflow) && ancestor !== document.body
    && (ancestor.scrollHeight > ancestor.clientHeight + 1 || ancestor.scrollWidth > ancestor.clientWidth + 1);
  return (element && pathToRoot(element).find(scrolls)) ?? document.scrollingElement ?? document.documentElement;
}

/** @type {Element | null} */
let scroller = null;

/**
 * The scroll position of the nearest scrolling box. That box is remembered, because a virtual list may remove the element.
 * @param {number} handle
 */
export function scrollPosition(handle) {
  const element = elementOf(handle);
  const box = (scroller = element || !scroller ? scrollerOf(element) : scroller);
  return { left: Math.round(box.scrollLeft), top: Math.round(box.scrollTop), across: box.scrollWidth - box.clientWidth, down: box.scrollHeight - box.clientHeight };
}

/** A point at which the wheel scrolls the page itself, or else the pane in its middle. */
export function scrollingPoint() {
  const root = document.scrollingElement ?? document.documentElement;
  const points = [0.5, 0.9, 0.1, 0.99].flatMap((across) => [0.5, 0.9, 0.1].map((down) => ({ x: innerWidth * across, y: innerHeight * down })));
  const onPage = points.find((point) => !elementAt(point.x, point.y)?.matches('iframe, canvas') && scrollerOf(elementAt(point.x, point.y)) === root);
  return { ...root.scrollHeight > root.clientHeight && onPage ? onPage : points[0], width: innerWidth, height: innerHeight };
}
