// Finds where the pointer can reach an element, and sees that the press lands there.
import { closestMatch, elementOf, handleOf, holds, lineage } from './dom.js';
import { isDisabled, isInert } from './enabled.js';
import { clickFacts } from './facts.js';
import { describe } from './locate.js';
import { labelElements } from './names.js';
import { elementAt } from './pointer.js';
import { isRendered, isVisible } from './sight.js';
import { isInSnapshot } from './tree.js';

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
 * The element, or the label that stands in for one which the site has hidden.
 * @param {Element} element
 */
function surfacesOf(element) {
  return [element, ...labelElements(element)].filter(isRendered);
}

/**
 * @param {Element} element
 * @param {Element | null} hit
 */
function lands(element, hit) {
  if (!hit) return false;
  const label = closestMatch(hit, 'label, a[href], button');
  // Words inside a control may let the pointer through to it.
  const passesUp = holds(hit, element) && getComputedStyle(element).pointerEvents === 'none' && hit.matches('a, button, label, [role=button]');
  return holds(element, hit) || passesUp || (label instanceof HTMLLabelElement && label.control === element);
}

/** @param {Element} hit */
function coverOf(hit) {
  const layer = lineage(hit).find((element) => element.matches('dialog, [role=dialog]') || /fixed|absolute|sticky/.test(getComputedStyle(element).position)) ?? hit;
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
    if (isReached()) return;
  }
}

/**
 * @param {number} handle
 * @param {boolean} mustBeEnabled
 * @param {boolean} scroll whether to bring it to the middle first
 */
export function reach(handle, mustBeEnabled, scroll) {
  const element = elementOf(handle);
  if (!element) return { obstacle: 'gone' };
  const surfaces = surfacesOf(element).filter(isInSnapshot);
  if (!surfaces.length) return { obstacle: 'hidden', holder: handleOf(lineage(element).slice(1).find((around) => around !== document.body && isVisible(around))) };
  if (mustBeEnabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (scroll) uncover(surfaces[0], () => surfaces.flatMap(pointsOn).some(({ x, y }) => lands(element, elementAt(x, y))));
  const points = surfaces.flatMap(pointsOn);
  const point = points.find(({ x, y }) => lands(element, elementAt(x, y)));
  const box = surfaces[0].getBoundingClientRect();
  const size = [box.x, box.y, box.width, box.height].map(Math.round).join();
  if (point) return { ...point, size, facts: clickFacts(/** @type {Element} */ (elementAt(point.x, point.y)), element) };
  const hit = points.length ? elementAt(points[0].x, points[0].y) : null;
  if (!hit) return { obstacle: 'out of view' };
  return holds(hit, element) && !isInert(element) && getComputedStyle(element).pointerEvents === 'none' ? { obstacle: 'deaf' } : { obstacle: 'covered', cover: coverOf(hit) };
}

/** @param {Element} frame */
function mappingOf(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return { left: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale, top: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

/**
 * Takes a point from inside an iframe to the document around it.
 * @param {number} handle
 * @param {Point} inner
 */
export function throughFrame(handle, inner) {
  const frame = elementOf(handle);
  if (!frame) return { obstacle: 'gone' };
  const { left, top, scale } = mappingOf(frame);
  const [x, y] = [left + inner.x * scale, top + inner.y * scale];
  const hit = elementAt(x, y);
  return { x, y, scale, ...hit === frame ? {} : hit ? { obstacle: 'covered', cover: coverOf(hit) } : { obstacle: 'out of view' } };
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
  const { left, top, scale } = mappingOf(hit);
  return { handle: handleOf(hit), isFrame: true, x: (x - left) / scale, y: (y - top) / scale };
}

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
/** @type {{stop: AbortController, stray: string, landed: boolean, gone: boolean} | null} */
let guarding = null;

/**
 * Swallows the coming press if it begins on anything but the element that was judged.
 * @param {number} handle
 */
export function guardPress(handle) {
  guarding?.stop.abort();
  const element = elementOf(handle);
  const guard = { stop: new AbortController(), stray: '', landed: false, gone: false };
  guarding = guard;
  const check = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (!guard.landed && !guard.stray) {
      const hit = elementAt(event.clientX, event.clientY);
      if (element && lands(element, hit)) guard.landed = true;
      else Object.assign(guard, { stray: hit ? coverOf(hit) : 'nothing', gone: !element?.isConnected });
    }
    if (!guard.stray) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal: guard.stop.signal });
  // Whatever becomes of the call, the page must not stay deaf.
  setTimeout(() => guard.stop.abort(), 5000);
}

export function endPress() {
  guarding?.stop.abort();
  return { stray: guarding?.stray ?? '', gone: guarding?.gone };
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

/** @param {Element | null} element */
function scrollerOf(element) {
  const scrolls = (/** @type {Element} */ around) => /auto|scroll/.test(getComputedStyle(around).overflow) && around !== document.body
    && (around.scrollHeight > around.clientHeight + 1 || around.scrollWidth > around.clientWidth + 1);
  return (element && lineage(element).find(scrolls)) ?? document.scrollingElement ?? document.documentElement;
}

/** @type {Element | null} */
let scroller = null;

/**
 * How far the box that scrolls around an element has been scrolled. A list may drop the element on the way.
 * @param {number} handle
 */
export function scrollAround(handle) {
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
