// Watches what an action does to the page.
import { hasFewerThan, pathToRoot, shadowRoots } from './dom.js';
import { Subtrees } from './subtrees.js';

const LARGE_PAGE = 1500;
const MAX_ADDED = 200;

class Watch {
  large = !hasFewerThan(document, LARGE_PAGE);
  animations = new Set(document.getAnimations());
  view = viewNow();
  subtrees = new Subtrees();
  /** The number of mutations so far. */
  count = 0;
  /** Whether more than text has changed. */
  reshaped = false;
  /** Whether a field has taken input. */
  edited = false;
  /** @type {WeakMap<Element, boolean>} */
  far = new WeakMap();
  /** @type {WeakSet<Node>} */
  changed = new WeakSet();
  /** @type {Node[]} */
  added = [];
  listening = new AbortController();

  constructor() {
    this.observer = new MutationObserver((records) => records.forEach((record) => this.note(record)));
    for (const root of [document, ...shadowRoots()]) this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    addEventListener('input', () => { this.edited = true; }, { capture: true, signal: this.listening.signal });
  }

  /** @param {MutationRecord} record */
  note(record) {
    const { type, target, addedNodes, removedNodes } = record;
    if (!this.changed.has(target)) pathToRoot(target).forEach((element) => this.changed.add(element));
    addedNodes.forEach((node) => this.changed.add(node));
    if (addedNodes.length && this.added.length < MAX_ADDED) this.added.push(addedNodes[addedNodes.length - 1]);
    this.count += 1;
    this.reshaped ||= type === 'attributes' || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
    this.subtrees.note(record);
  }

  /** Whether the window has been scrolled or resized. */
  hasMoved() {
    return this.view !== viewNow();
  }

  end() {
    this.observer.disconnect();
    this.listening.abort();
    this.subtrees.clear();
  }
}

function viewNow() {
  return [scrollX, scrollY, innerWidth, innerHeight].join();
}

/** @type {Watch | null} */
export let watching = null;

export function beginChanges() {
  watching?.end();
  watching = new Watch();
}

export function endChanges() {
  watching?.end();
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
