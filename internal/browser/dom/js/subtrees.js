// Keeps the tree as it was read before an action, so that afterwards only what has changed is read again.
import { parentOf, pathToRoot, shadowOf } from './dom.js';

/** @typedef {{items: import('./lines.js').Item[], spent: number}} Subtree what reading one element gave, and cost */

// These have a state or a name that can change with no mutation inside them.
const ALWAYS_READ = 'input, select, textarea, button[id], label, output, progress, meter, canvas, iframe, frame, slot, dialog, [aria-labelledby]';
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Changes when a style sheet shows, hides, folds or slides an element, which no mutation reports.
 * @param {Element} element
 * @param {boolean} placed whether its box decides what can be seen of it
 */
function fingerprintOf(element, placed) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const states = [element.checkVisibility(SHOWN), width > 1 && height > 1, x + width + scrollX > 0, shadowOf(element) !== null];
  const shown = states.reduce((bits, state) => 2 * bits + Number(state), 0);
  if (!placed) return shown;
  return [shown, x + scrollX, y + scrollY, width, height, element.scrollHeight, element.scrollLeft, element.scrollTop].join();
}

export class Subtrees {
  /** This is set until the first reading has ended. */
  recording = true;
  /** @type {Map<Element, Subtree>} */
  kept = new Map();
  /** @type {[Element, number | string][]} */
  fingerprints = [];
  /** @type {Set<Node>} All that is in these must be read again. */
  restyled = new Set();
  /** @type {Set<Element>} These must be read again, but not all of their children. */
  stale = new Set();

  /**
   * @param {Element} element that the first reading has come to
   * @param {boolean} placed
   */
  visit(element, placed) {
    if (element.matches(ALWAYS_READ)) this.touch(element);
    this.fingerprints.push([element, fingerprintOf(element, placed)]);
  }

  /** @param {Node} node that has changed, but not in a way that affects its children */
  touch(node) {
    for (let at = node instanceof Element ? node : parentOf(node); at && !this.stale.has(at); at = parentOf(at)) this.stale.add(at);
  }

  /** @param {MutationRecord} record */
  note({ type, target, addedNodes, removedNodes }) {
    if (!this.kept.size) return;
    const nodes = [target instanceof Text ? target.parentNode : target, ...addedNodes, ...removedNodes];
    if (nodes.some((node) => node instanceof HTMLStyleElement || node instanceof HTMLLinkElement)) return this.clear();
    this.touch(target instanceof ShadowRoot ? target.host : target);
    // A selector can style an element by its sibling's attributes, and one that has moved takes its style from its new ancestors.
    for (const node of type === 'attributes' ? [parentOf(target) ?? target] : addedNodes) this.restyled.add(node);
  }

  /** Looks for the changes that no mutation has reported. */
  validate() {
    for (const [element, was] of this.fingerprints.splice(0)) {
      if (!element.isConnected || was === fingerprintOf(element, typeof was === 'string')) continue;
      this.touch(element);
      this.restyled.add(element);
    }
  }

  /** @param {Element} element */
  get(element) {
    const kept = this.recording || this.stale.has(element) ? undefined : this.kept.get(element);
    return kept && !pathToRoot(element).some((around) => this.restyled.has(around)) ? kept : undefined;
  }

  clear() {
    Object.assign(this, new Subtrees(), { recording: false });
  }
}
