// Finds a point at which the pointer hits an element, and checks that the press lands there.
import { closestMatch, contains, elementAt, pathToRoot } from './dom.js';
import { isDisabled, isInert } from './enabled.js';
import { clickFacts } from './facts.js';
import { elementOf, handleOf } from './handles.js';
import { describe } from './locate.js';
import { labelElements } from './names.js';
import { scrollerOf } from './scroll.js';
import { isStill } from './settle.js';
import { isInSnapshot } from './tree.js';
import { forgetLayout, isRendered, isVisible } from './visibility.js';

/** @typedef {{x: number, y: number}} Point */

/**
 * Points in the part of each of an element's boxes that is in the viewport, the middle first.
 * @param {Element} element
 * @returns {Point[]}
 */
function pointsOn(element) {
  const range = new Range();
  range.selectNodeContents(element);
  const own = [...element.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  return (own.length ? own : [...range.getClientRects()]).slice(0, 4).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) return [];
    return [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]].map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  });
}

/**
 * @param {Element} element
 * @param {Element | null} hit
 */
function hitsElement(element, hit) {
  if (!hit) return false;
  const label = closestMatch(hit, 'label, a[href], button');
  // Text inside a control may have pointer-events: none, so that the control is hit.
  const passesUp = contains(hit, element) && getComputedStyle(element).pointerEvents === 'none' && hit.matches('a, button, label, [role=button]');
  return contains(element, hit) || passesUp || (label instanceof HTMLLabelElement && label.control === element);
}

/** @param {Element} hit */
function describeCover(hit) {
  const layer = pathToRoot(hit).find((element) => element.matches('dialog, [role=dialog]') || /fixed|absolute|sticky/.test(getComputedStyle(element).position)) ?? hit;
  const names = [layer.id && `#${layer.id}`, ...[...layer.classList].slice(0, 2).map((name) => `.${name}`)].join('').replace(/[^\w#.-]/g, '');
  return describe(layer) + (names ? ` (\0${names.slice(0, 60)}\0)` : '');
}

/**
 * Scrolls an element to the middle or, if a fixed bar covers it there, to where none does.
 * @param {Element} element
 * @param {() => boolean} isReached
 */
function uncover(element, isReached) {
  for (const offset of [0, 0.2, -0.2, 0.4, -0.4, 0]) {
    element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    if (offset) scrollerOf(element.parentElement).scrollBy({ top: offset * innerHeight, behavior: 'instant' });
    forgetLayout();
    if (isReached()) return;
  }
}

/**
 * @param {number} handle
 * @param {boolean} mustBeEnabled
 * @param {boolean} scroll whether to bring it to the middle first
 */
export function hitTest(handle, mustBeEnabled, scroll) {
  const element = elementOf(handle);
  if (!element) return { obstacle: 'gone' };
  // A label stands in for a control that the site has hidden.
  const targets = [element, ...labelElements(element)].filter(isRendered).filter(isInSnapshot);
  if (!targets.length) return { obstacle: 'hidden', visibleAncestor: handleOf(pathToRoot(element).slice(1).find((ancestor) => ancestor !== document.body && isVisible(ancestor))) };
  if (mustBeEnabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (scroll) uncover(targets[0], () => targets.flatMap(pointsOn).some(({ x, y }) => hitsElement(element, elementAt(x, y))));
  const points = targets.flatMap(pointsOn);
  const point = points.find(({ x, y }) => hitsElement(element, elementAt(x, y)));
  const box = targets[0].getBoundingClientRect();
  const size = [box.x, box.y, box.width, box.height].map(Math.round).join();
  if (point) return { ...point, size, still: isStill(), facts: clickFacts(/** @type {Element} */ (elementAt(point.x, point.y)), element) };
  const hit = points.length ? elementAt(points[0].x, points[0].y) : null;
  if (!hit) return { obstacle: 'out of view' };
  if (contains(hit, element) && isInert(element)) return { obstacle: 'inert' };
  return contains(hit, element) && getComputedStyle(element).pointerEvents === 'none' ? { obstacle: 'no pointer events' } : { obstacle: 'covered', cover: describeCover(hit) };
}

/** @param {Element} frame */
function frameTransform(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return { left: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale, top: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

/**
 * Maps a point inside an iframe to the document around it.
 * @param {number} handle
 * @param {Point} inner
 */
export function pointInParent(handle, inner) {
  const frame = elementOf(handle);
  if (!frame) return { obstacle: 'gone' };
  const { left, top, scale } = frameTransform(frame);
  const [x, y] = [left + inner.x * scale, top + inner.y * scale];
  const hit = elementAt(x, y);
  return { x, y, scale, ...hit === frame ? {} : hit ? { obstacle: 'covered', cover: describeCover(hit) } : { obstacle: 'out of view' } };
}

/**
 * What is at a point, and if that is an iframe, where the point is inside it.
 * @param {Point} point
 */
export function atPoint({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit) return { size: `${innerWidth} by ${innerHeight}` };
  const control = closestMatch(hit, 'a[href], button, [role=button], label') ?? hit;
  if (!hit.matches('iframe, frame')) return { handle: handleOf(control), line: describe(control), facts: clickFacts(hit, hit) };
  const { left, top, scale } = frameTransform(hit);
  return { handle: handleOf(hit), isFrame: true, x: (x - left) / scale, y: (y - top) / scale };
}

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
/** @type {{stop: AbortController, stray: string, landed: boolean, gone: boolean} | null} */
let activePress = null;

/**
 * Cancels the next press if it begins on anything but the element that the guard allowed.
 * @param {number} handle
 */
export function guardPress(handle) {
  activePress?.stop.abort();
  const element = elementOf(handle);
  const press = { stop: new AbortController(), stray: '', landed: false, gone: false };
  activePress = press;
  const check = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (!press.landed && !press.stray) {
      const hit = elementAt(event.clientX, event.clientY);
      if (element && hitsElement(element, hit)) press.landed = true;
      else Object.assign(press, { stray: hit ? describeCover(hit) : 'nothing', gone: !element?.isConnected });
    }
    if (!press.stray) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal: press.stop.signal });
  // The page must get pointer events again even if Go never calls endPress.
  AbortSignal.timeout(5000).onabort = () => press.stop.abort();
}

export function endPress() {
  activePress?.stop.abort();
  return { stray: activePress?.stray ?? '', gone: activePress?.gone };
}

/**
 * An element's box in its document's viewport, once it has been scrolled into view.
 * @param {number} handle
 */
export function boxOf(handle) {
  const element = elementOf(handle);
  if (!element || !isInSnapshot(element)) return null;
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}
