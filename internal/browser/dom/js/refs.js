// Refs name elements for the agent. Go supplies the numbers, so that none is used twice in a session.
import { elementOf } from './handles.js';

/** @type {WeakMap<Element, number>} */
const refsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsByRef = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ ref) => elementsByRef.delete(ref));
let lastRef = 0;

/** @param {Element} element */
export function refOf(element) {
  let ref = refsByElement.get(element);
  if (!ref) {
    refsByElement.set(element, (ref = ++lastRef));
    elementsByRef.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
  return `e${ref}`;
}

/** @param {number} ref */
export function elementByRef(ref) {
  const element = elementsByRef.get(ref)?.deref();
  return element?.isConnected ? element : null;
}

/**
 * Calls exported functions that may give out refs.
 * @this {Record<string, (...args: unknown[]) => unknown>}
 * @param {number} last the highest ref so far
 * @param {[name: string, args: unknown[]][]} calls
 */
export async function withRefs(last, calls) {
  lastRef = Math.max(lastRef, last);
  return { values: await Promise.all(calls.map(([name, args]) => this[name](...args))), lastRef, address: location.href };
}

/** @param {number[]} handles */
export function refsOf(handles) {
  return handles.map(elementOf).map((element) => (element ? refOf(element) : ''));
}
