// Keeps the tree as it was last read, so that only what has changed is read again.
import { canvasColour } from './colour.js';
import { parentOf, pathToRoot, shadowOf } from './dom.js';

/** @typedef {import('./visibility.js').Visibility} Visibility */
/** @typedef {{items: import('./lines.js').Item[], hidden: import('./tree.js').Hidden[], spent: number}} Subtree what reading one element gave, and cost */

// These have a state or a name that can change with no mutation inside them.
const ALWAYS_READ = 'input, select, textarea, button[id], label, output, progress, meter, canvas, iframe, frame, slot, dialog, [aria-labelledby]';
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Changes when a style sheet shows, hides, folds, slides or recolours an element, or adds text to it, which no mutation reports.
 * @param {Element} element
 * @param {Visibility} visibility the state inside it, whose style is live
 */
function fingerprintOf(element, { style, placed }) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const states = [element.checkVisibility(SHOWN), width > 1 && height > 1, x + width + scrollX > 0, shadowOf(element) !== null];
  const shown = states.reduce((bits, state) => 2 * bits + Number(state), 0);
  const looks = `${shown} ${width} ${style.webkitTextFillColor} ${style.backgroundColor}`;
  return placed ? [looks, x + scrollX, y + scrollY, height, element.scrollHeight, element.scrollLeft, element.scrollTop].join() : looks;
}

export class Subtrees {
  /** The number of the latest reading. A change is marked with it, and outdates what was kept until then. */
  reading = 0;
  /** @type {WeakMap<Element, Subtree & {reading: number}>} */
  kept = new WeakMap();
  /** @type {Map<Element, {was: string, visibility: Visibility}>} */
  fingerprints = new Map();
  /** The colours behind the body, which no reading comes to. */
  backdrop = '';
  /** @type {WeakMap<Node, number>} All that is in these must be read again. */
  restyled = new WeakMap();
  /** @type {WeakMap<Element, number>} These must be read again, but not all of their children. */
  stale = new WeakMap();

  /**
   * @param {Element} element that a reading has come to
   * @param {Visibility} visibility
   */
  visit(element, visibility) {
    if (element.matches(ALWAYS_READ)) this.touch(element);
    this.fingerprints.set(element, { was: fingerprintOf(element, visibility), visibility });
  }

  /** @param {Node} node that has changed, but not in a way that affects its children */
  touch(node) {
    for (let at = node instanceof Element ? node : parentOf(node); at && this.stale.get(at) !== this.reading; at = parentOf(at)) this.stale.set(at, this.reading);
  }

  /** @param {MutationRecord} record */
  note({ type, target, addedNodes, removedNodes }) {
    if (!this.fingerprints.size) return;
    const nodes = [target instanceof Text ? target.parentNode : target, ...addedNodes, ...removedNodes];
    if (nodes.some((node) => node instanceof HTMLStyleElement || node instanceof HTMLLinkElement)) return this.clear();
    this.touch(target instanceof ShadowRoot ? target.host : target);
    // A selector can style an element by its sibling's attributes, and one that has moved takes its style from its new ancestors.
    for (const node of type === 'attributes' ? [parentOf(target) ?? target] : addedNodes) this.restyled.set(node, this.reading);
  }

  /** Looks for the changes that no mutation has reported, and begins a reading. */
  validate() {
    const backdrop = `${canvasColour().join()} ${getComputedStyle(document.documentElement).backgroundColor}`;
    if (backdrop !== this.backdrop) Object.assign(this, new Subtrees(), { backdrop });
    for (const [element, { was, visibility }] of this.fingerprints) {
      if (element.isConnected && was === fingerprintOf(element, visibility)) continue;
      this.fingerprints.delete(element);
      this.touch(element);
      this.restyled.set(element, this.reading);
    }
    this.reading += 1;
  }

  /**
   * @param {Element} element
   * @param {Subtree} subtree
   */
  keep(element, subtree) {
    this.kept.set(element, { ...subtree, reading: this.reading });
  }

  /** @param {Element} element */
  get(element) {
    const kept = this.kept.get(element);
    if (!kept || (this.stale.get(element) ?? 0) >= kept.reading) return undefined;
    return pathToRoot(element).some((around) => (this.restyled.get(around) ?? 0) >= kept.reading) ? undefined : kept;
  }

  clear() {
    Object.assign(this, new Subtrees());
  }
}
