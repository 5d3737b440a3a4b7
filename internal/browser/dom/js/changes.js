// Watches what an action does to the page.
import { pathToRoot, shadowRoots } from './dom.js';

const LARGE_PAGE = 1500;
const SETTLE_TIMEOUT = 500;
const MAX_ADDED = 200;

/** @type {{observer: MutationObserver, large: boolean, count: number, far: WeakMap<Element, boolean>, changed: WeakSet<Node>, added: Node[], animations: Set<Animation>} | null} */
let watching = null;

export function beginChanges() {
  watching?.observer.disconnect();
  const changed = new WeakSet();
  /** @type {Node[]} */
  const added = [];
  const observer = new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      if (!changed.has(target)) pathToRoot(target).forEach((element) => changed.add(element));
      addedNodes.forEach((node) => changed.add(node));
      if (addedNodes.length && added.length < MAX_ADDED) added.push(addedNodes[addedNodes.length - 1]);
    }
    if (watching) watching.count += records.length;
  });
  for (const root of [document, ...shadowRoots()]) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  const large = document.getElementsByTagName('*').length > LARGE_PAGE;
  watching = { observer, large, count: 0, far: new WeakMap(), changed, added, animations: new Set(document.getAnimations()) };
}

export function endChanges() {
  watching?.observer.disconnect();
}

/**
 * Whether the first word of a text has appeared on the page, as when typing creates a tag.
 * @param {string} text
 */
export function hasAppeared(text) {
  const [word] = text.toLowerCase().match(/[\p{L}\p{N}]+/u) ?? [];
  return Boolean(word && watching?.added.some((node) => node.isConnected && node.textContent?.toLowerCase().split(/[^\p{L}\p{N}]+/u).includes(word)));
}

/**
 * On a large page, what was far from the viewport before an action is read only if it changes.
 * @param {Element} element
 */
export function farFromAction(element) {
  if (!watching?.large || watching.changed.has(element)) return false;
  let far = watching.far.get(element);
  if (far === undefined) {
    const { top, bottom, height } = element.getBoundingClientRect();
    // A row that has changed is read whole.
    const inChanged = element.parentElement && watching.far.get(element.parentElement) && element.parentElement.childElementCount < 30;
    watching.far.set(element, (far = height > 0 && !inChanged && (bottom < -innerHeight / 2 || top > 1.5 * innerHeight)));
  }
  return far;
}

/** Resolves after the next frame has been drawn, or soon if none is. */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/**
 * Resolves once a frame has passed with no change and no new transition under way.
 * @param {number} timeout how long to wait for a first change, in milliseconds
 */
export async function awaitSettled(timeout) {
  const started = performance.now();
  const moving = () => document.getAnimations().some((animation) => !watching?.animations.has(animation) && animation.playState === 'running'
    && Number(animation.effect?.getComputedTiming().endTime) < SETTLE_TIMEOUT && affectsVisibility(animation));
  for (let seen; performance.now() - started < SETTLE_TIMEOUT;) {
    seen = watching?.count;
    await nextFrame();
    if (watching?.count === seen && !moving() && (seen !== 0 || performance.now() - started >= timeout)) break;
  }
}

/** @param {Animation} animation */
function affectsVisibility(animation) {
  return !(animation instanceof CSSTransition) || !/color|shadow|outline|border|background/.test(animation.transitionProperty);
}
