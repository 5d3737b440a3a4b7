// Handles are the numbers by which Go refers to elements.

/** @type {Map<number, WeakRef<Element>>} */
const elementsByHandle = new Map();
/** @type {WeakMap<Element, number>} */
const handlesByElement = new WeakMap();
// Handles from an earlier document must not name an element of this one.
let nextHandle = 1 + Math.floor(Math.random() * 2 ** 40);

/**
 * A number by which Go can name this very element again; 0 for none.
 * @param {Element | null | undefined} element
 */
export function handleOf(element) {
  if (!element) return 0;
  let handle = handlesByElement.get(element);
  if (!handle) {
    handlesByElement.set(element, (handle = nextHandle++));
    elementsByHandle.set(handle, new WeakRef(element));
  }
  return handle;
}

/** @param {number} handle */
export function elementOf(handle) {
  const element = elementsByHandle.get(handle)?.deref();
  return element?.isConnected ? element : null;
}

/**
 * Calls a function of the bundle on an element.
 * @this {Record<string, (...args: unknown[]) => unknown>}
 * @param {string} name
 * @param {number} handle 0 for the document
 * @param {unknown[]} args
 * @returns {unknown} null if the element has gone
 */
export function onElement(name, handle, args) {
  const element = handle ? elementOf(handle) : document.documentElement;
  return element && this[name](element, ...args);
}
