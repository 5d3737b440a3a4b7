// Watches what an action does to the page.
import { hasFewerThan, pathToRoot, queryAll, shadowRoots } from './dom.js';
import { scheduledSoFar } from './scheduling.js';
import { Subtrees } from './subtrees.js';

const LARGE_PAGE = 1500;
const MAX_ADDED = 200;
// After so many mutations between two actions, following them costs the page more than a new reading would.
const MAX_IDLE_MUTATIONS = 300;

class Watch {
  large = !hasFewerThan(document, LARGE_PAGE + 1);
  animations = new Set(document.getAnimations());
  view = viewNow();
  timers = scheduledSoFar().timers;
  /** It is unset once the action is over, and only the subtrees are kept up to date for the next. */
  isActing = true;
  hasRead = false;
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
  /** Whether something has changed whose earlier state was too far from the viewport to be read. */
  distant = false;
  /** No mutation tells of a change to these. */
  fields = this.large ? new Map(queryAll('input, select, textarea').map((field) => [field, stateOf(field)])) : null;
  listening = new AbortController();

  /** @param {Subtrees | undefined} earlier what the last action read */
  constructor(earlier) {
    this.subtrees = (!this.large && earlier) || new Subtrees();
    this.observer = new MutationObserver((records) => records.forEach((record) => this.note(record)));
    this.observeRoots();
    addEventListener('input', (event) => this.noteInput(event), { capture: true, signal: this.listening.signal });
  }

  observeRoots() {
    for (const root of [document, ...shadowRoots()]) this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  /** @param {MutationRecord} record */
  note(record) {
    const { type, target, addedNodes, removedNodes } = record;
    this.markChanged(target);
    this.distant ||= [...removedNodes].some((node) => node instanceof Element && this.far.get(node));
    addedNodes.forEach((node) => this.changed.add(node));
    if (addedNodes.length && this.added.length < MAX_ADDED) this.added.push(addedNodes[addedNodes.length - 1]);
    this.count += 1;
    this.reshaped ||= type === 'attributes' || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
    this.subtrees.note(record);
    if (!this.isActing && this.count > MAX_IDLE_MUTATIONS) this.end();
  }

  /** @param {Event} event */
  noteInput(event) {
    this.edited = true;
    // A style sheet can hang anything on a checked box.
    if (!(event instanceof InputEvent)) this.subtrees.clear();
  }

  /** Finds the changes that no mutation has reported, and returns what need not be read again. */
  prepareReading() {
    if (this.hasRead) {
      for (const [field, was] of this.fields ?? []) if (was !== stateOf(field)) this.markChanged(field);
      // An effect that came with no mutation is a style sheet's, which may have changed anything.
      if (!this.count) this.subtrees.clear();
    }
    this.hasRead = true;
    this.subtrees.validate();
    return this.subtrees;
  }

  /** @param {Node} node */
  markChanged(node) {
    for (const element of this.changed.has(node) ? [] : pathToRoot(node)) {
      this.distant ||= this.far.get(element) === true;
      this.changed.add(element);
      this.subtrees.touch(element);
    }
  }

  /** Whether the window has been scrolled or resized. */
  hasMoved() {
    return this.view !== viewNow();
  }

  /** Goes on noting changes after the action. A large page was read only in part, which would not serve the next. */
  idle() {
    Object.assign(this, { isActing: false, count: 0 });
    if (this.large || this.listening.signal.aborted) this.end();
    else this.observeRoots();
  }

  /** @returns {Subtrees} those that are still as they were read */
  end() {
    const { subtrees, isActing, large } = this;
    this.observer.takeRecords().forEach((record) => subtrees.note(record));
    this.observer.disconnect();
    this.listening.abort();
    this.subtrees = new Subtrees();
    if (isActing || large) subtrees.clear();
    return subtrees;
  }
}

/** @param {Element} field */
function stateOf(field) {
  const { checked, value } = /** @type {HTMLInputElement} */ (field);
  return checked || value;
}

function viewNow() {
  return [scrollX, scrollY, innerWidth, innerHeight].join();
}

/** @type {Watch | null} */
export let watching = null;

export function beginChanges() {
  watching = new Watch(watching?.end());
}

export function endChanges() {
  watching?.idle();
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
