// Walks the flat tree, in which shadow roots and slots are where they are rendered.

/** @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();

/**
 * Registers a closed shadow root, which only DevTools can find.
 * @param {ShadowRoot} root
 */
export function registerClosedRoot(root) {
  closedRoots.set(root.host, root);
}

export function countClosedRoots() {
  return shadowRoots().filter((root) => root.mode === 'closed').length;
}

/** @param {Node} node */
export function shadowOf(node) {
  return /** @type {Element} */ (node).shadowRoot ?? closedRoots.get(node) ?? null;
}

/**
 * @param {Node} node
 * @returns {Node[]}
 */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  const children = [];
  const container = (node instanceof Element && shadowOf(node)) || node;
  for (let child = container.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  const closed = node.parentNode && closedRoots.get(node.parentNode);
  return slot ?? (closed ? [...closed.querySelectorAll('slot')].find((one) => one.assignedNodes().includes(node)) : null) ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
}

/**
 * The node itself if it is an element, then its ancestors, nearest first.
 * @param {Node} node
 * @returns {Element[]}
 */
export function pathToRoot(node) {
  const line = [];
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) line.push(at);
  return line;
}

/**
 * @param {Node} outer
 * @param {Node} inner
 */
export function contains(outer, inner) {
  for (let at = /** @type {Node | null} */ (inner); at; at = parentOf(at)) if (at === outer) return true;
  return false;
}

/**
 * @param {Node} a
 * @param {Node} b
 * @returns {Element}
 */
export function commonAncestor(a, b) {
  const around = new Set(pathToRoot(a));
  return pathToRoot(b).find((element) => around.has(element)) ?? document.documentElement;
}

/**
 * Whether a ends before b begins.
 * @param {Node} a
 * @param {Node} b
 */
export function precedes(a, b) {
  if (a.getRootNode() === b.getRootNode()) return a.compareDocumentPosition(b) === Node.DOCUMENT_POSITION_FOLLOWING;
  const siblings = childrenOf(commonAncestor(a, b));
  const first = siblings.findIndex((node) => contains(node, a));
  return first >= 0 && first < siblings.findIndex((node) => contains(node, b));
}

/**
 * Caches what a function returns for each argument, until the page's scripts next run.
 * @template V
 * @template [K=void]
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function cached(compute) {
  /** @type {Map<K, V>} */
  const known = new Map();
  return (key) => {
    let value = known.get(key);
    if (value !== undefined) return value;
    known.set(key, (value = compute(key)));
    if (known.size === 1) queueMicrotask(() => known.clear());
    return value;
  };
}

/** Every known shadow root. */
export const shadowRoots = cached(() => {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const shadow = shadowOf(node);
      if (shadow) roots.push(shadow);
    }
  }
  return /** @type {ShadowRoot[]} */ (roots.slice(1));
});

/** The shadow roots of each element and of all below it. An app made of components has thousands. */
const rootsByAncestor = cached(() => {
  /** @type {Map<Element, ShadowRoot[]>} */
  const roots = new Map();
  for (const root of shadowRoots()) {
    for (const ancestor of pathToRoot(root.host)) if (!roots.get(ancestor)?.push(root)) roots.set(ancestor, [root]);
  }
  return roots;
});

/**
 * An element's textContent, with that of its shadow roots.
 * @param {Node} node
 * @returns {string}
 */
export function textWithin(node) {
  if (!(node instanceof Element) || !(rootsByAncestor().has(node) || node.getRootNode() !== document)) return node instanceof Comment ? '' : node.textContent ?? '';
  return node.matches('style, script') ? '' : childrenOf(node).map(textWithin).join('');
}

/**
 * Whether anything below an element matches, shadow roots included.
 * @param {Element} scope
 * @param {string} selector
 */
export function hasMatch(scope, selector) {
  return [scope, ...rootsByAncestor().get(scope) ?? []].some((root) => root.querySelector(selector));
}

/**
 * Whether fewer than so many elements lie below a node. It stops counting there.
 * @param {Element | Document} scope
 * @param {number} count
 */
export function hasFewerThan(scope, count) {
  return !scope.getElementsByTagName('*')[count - 1];
}

/**
 * The matches of a selector below scope, in order, shadow roots included.
 * @param {string} selector
 * @param {Element} [scope]
 * @returns {Element[]}
 */
export function queryAll(selector, scope) {
  const found = [...(scope ?? document).querySelectorAll(selector)];
  const inLight = found.length;
  for (const root of scope ? rootsByAncestor().get(scope) ?? [] : shadowRoots()) found.push(...root.querySelectorAll(selector));
  return found.length > inLight && found.length > 1 ? inPageOrder(found, scope ?? document.documentElement) : found;
}

/**
 * Sorts elements below a scope in flat-tree order. Any that no slot shows come last.
 * @param {Element[]} elements
 * @param {Element} [scope]
 */
export function inPageOrder(elements, scope = document.documentElement) {
  const [unplaced, onTheWay] = [new Set(elements), new Set()];
  for (const element of elements) for (let at = /** @type {Element | null} */ (element); at && !onTheWay.has(at); at = parentOf(at)) onTheWay.add(at);
  /** @type {Element[]} */
  const placed = [];
  /** @param {Node} node */
  const place = (node) => {
    if (node instanceof Element && unplaced.delete(node)) placed.push(node);
    for (const child of childrenOf(node)) if (onTheWay.has(child)) place(child);
  };
  place(scope);
  return [...placed, ...unplaced];
}

/**
 * Joins selectors into one, leaving out those that the browser cannot parse.
 * @param {string[] | null | undefined} selectors
 */
export function anyOf(selectors) {
  return selectors?.length ? `:is(${selectors.filter(isSelector).join(',')})` : ':not(*)';
}

/** @param {string} selector */
export function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {Node} node
 * @param {string} selector
 */
export function closestMatch(node, selector) {
  return pathToRoot(node).find((element) => element.matches(selector)) ?? null;
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

export function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused ?? document.documentElement;
}

/**
 * Drops each element that lies inside another. The list must be in order.
 * @param {Element[]} elements
 */
export function outermost(elements) {
  /** @type {Element[]} */
  const kept = [];
  for (const element of elements) {
    const last = kept.at(-1);
    if (!last || !contains(last, element)) kept.push(element);
  }
  return kept;
}

const COMPONENT_NAME = /^([A-Z][a-z]+){2,4}$|^(Prose|Markdown)$/;

/**
 * The words in the names that developers gave an element, in lower case and between spaces.
 * Utility classes with a variant or a value say nothing about what it is, and are skipped.
 * @param {Element} element
 */
export function hintsOf(element) {
  const names = [...element.classList].filter((name) => !/[:[(]/.test(name));
  if (element.localName.includes('-')) names.push(element.localName);
  for (const { name, value } of element.attributes) {
    if (/^(id|part|data-(test-?id|slot|role|type|part|component|icon))$/.test(name) || (name.startsWith('data-') && COMPONENT_NAME.test(value))) names.push(value);
  }
  return ` ${names.join(' ').replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().replace(/[^a-z0-9]+/g, ' ')} `;
}

/** @param {string | null | undefined} text */
export function collapseSpaces(text) {
  return (text ?? '').replace(/\s+/g, ' ').trim();
}
