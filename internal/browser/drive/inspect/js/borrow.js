// Takes up what lend.js left, so that a handle names the same element in both sets of scripts.
import { revealRoot } from '../../../page/js/dom.js';

/** @typedef {{elementOf(handle: number): Element | null, handleOf(element: Element): number, roots: ShadowRoot[]}} Lent */

/**
 * Calls an exported function on an element.
 * @this {Record<string, (...args: unknown[]) => unknown>}
 * @param {string} name
 * @param {number} handle 0 for the document
 * @param {unknown[]} args
 * @returns {unknown} null if the element or its document has gone
 */
export function onBorrowed(name, handle, args) {
  /** @type {Lent | undefined} */
  const lent = Reflect.get(globalThis, Symbol.for('lent'));
  const scope = handle ? lent?.elementOf(handle) : document.documentElement;
  if (!lent || !scope) return null;
  lent.roots.forEach(revealRoot);
  return this[name](scope, lent.handleOf, ...args);
}
