// Reads a page's content in sections, so that the start of a huge page comes as soon as that of a small one.
import { codeBlocksIn } from './code.js';
import { childrenOf, outermost, pathToRoot, precedes, queryAll } from './dom.js';
import { elementOf, handleOf } from './handles.js';
import { FORMULA } from './maths.js';
import { NOT_CONTENT, serialize } from './serialize.js';
import { isRendered } from './visibility.js';

// Nearly every page has fewer nodes than this, and so is one section.
const SECTION_NODES = 40_000;
const CHARACTERS_PER_NODE = 50;
const BEGINS_SECTION = 'tr, li, dt, p, div, section, article, table, ul, ol, dl, pre, blockquote, h1, h2, h3, h4, h5, h6';
// A half of one of these would read differently from the whole.
const UNDIVIDED = `${NOT_CONTENT}, ${FORMULA}, pre, code, p, a, ol, li, tr, thead, h1, h2, h3, h4, h5, h6, table:has([rowspan]), [role=row], `
  + ':is([role=table], [role=grid]):not(:has(tr, [role=row]))';
const TABLE = 'table, [role=table], [role=grid]';
const TABLE_HEAD = ':scope > thead, :scope > tbody:first-of-type > tr:first-child:has(> th:last-child), [role=row]:has([role=columnheader])';

/** @type {Map<Element, ReturnType<typeof codeBlocksIn>>} These are found once for all of a page's sections. */
let codeBlocks = new Map();

/** The nodes from one element up to, but not including, another. Either may be null. */
class Section {
  /**
   * @param {Element | null} start
   * @param {Element | null} end
   */
  constructor(start, end) {
    /** @type {Set<Node>} */
    this.toStart = new Set(start ? pathToRoot(start) : []);
    /** @type {Set<Node>} */
    this.toEnd = new Set(end ? pathToRoot(end) : []);
    this.start = start;
    this.end = end;
    // A table that goes on repeats its head.
    const heads = (start ? pathToRoot(start).slice(1) : []).flatMap((table) => (table.matches(TABLE) && table.querySelector(TABLE_HEAD)) || []);
    /** @type {Set<Node>} */
    this.heads = new Set(heads);
    /** @type {Set<Node>} */
    this.toHeads = new Set(heads.flatMap(pathToRoot));
  }

  /**
   * Those of some siblings that lie in the section, wholly or in part.
   * @template {Node} N
   * @param {N[]} nodes
   */
  among(nodes) {
    const [first, last] = [this.toStart, this.toEnd].map((path) => (path.size ? nodes.findIndex((node) => path.has(node)) : -1));
    const head = nodes.slice(0, Math.max(first, 0)).filter((node) => this.toHeads.has(node));
    return [...head, ...nodes.slice(Math.max(first, 0), last < 0 ? undefined : last + Number(nodes[last] !== /** @type {Node | null} */ (this.end)))];
  }

  /** @param {Element} element */
  childrenOf(element) {
    const children = childrenOf(element);
    if (this.toStart.has(element) || this.toEnd.has(element)) return this.among(children);
    const onlyLeadsToHead = this.toHeads.has(element) && !this.heads.has(element) && this.start && precedes(element, this.start);
    return onlyLeadsToHead ? children.filter((child) => this.toHeads.has(child)) : children;
  }
}

/**
 * Finds where the next section begins. It reads no style, so it is quick.
 * @param {Element[]} roots
 * @param {Element | null} start
 */
function findEnd(roots, start) {
  const rest = new Section(start, null);
  let left = SECTION_NODES;
  /**
   * @param {Node} node
   * @param {Element} root
   * @returns {Element | undefined}
   */
  const search = (node, root) => {
    left -= 1 + (node instanceof Text ? node.length / CHARACTERS_PER_NODE : 0);
    if (!(node instanceof Element)) return undefined;
    if (left < 0 && node.matches(BEGINS_SECTION) && !pathToRoot(node).slice(1).some((around) => isUndivided(around, root))) return node;
    for (const child of rest.childrenOf(node)) {
      const end = search(child, root);
      if (end) return end;
    }
    return undefined;
  };
  /** @type {Map<Element, boolean>} */
  const judged = new Map();
  const isUndivided = (/** @type {Element} */ element, /** @type {Element} */ root) => {
    if (!judged.has(element)) judged.set(element, element.matches(UNDIVIDED) || codeBlocksOf(root).has(element));
    return judged.get(element);
  };
  for (const root of rest.among(roots)) {
    const end = search(root, root);
    if (end) return end;
  }
  return null;
}

/** @param {Element} root */
function codeBlocksOf(root) {
  const blocks = codeBlocks.get(root) ?? codeBlocksIn(root, {});
  codeBlocks.set(root, blocks);
  return blocks;
}

/**
 * One section of the page, or of the matches of a selector in it.
 * @param {string} selector
 * @param {number} from the handle that an earlier section gave as `next`; 0 for the first
 * @param {boolean} toEnd whether to read all the rest
 */
export function extractPage(selector, from, toEnd) {
  const roots = selector ? outermost(queryAll(selector)) : [document.body ?? document.documentElement];
  const start = elementOf(from);
  const around = new Set(start ? pathToRoot(start) : []);
  if (from && !roots.some((root) => around.has(root))) return { lost: true };
  if (!from) codeBlocks = new Map();
  const section = new Section(start, toEnd ? null : findEnd(roots, start));
  const content = serialize(section.among(roots), { childrenOf: (element) => section.childrenOf(element), codeBlocksOf });
  if (!section.end) codeBlocks = new Map();
  return {
    content,
    next: handleOf(section.end),
    matches: roots.length,
    drawn: roots.some(isRendered),
    frames: roots.flatMap((root) => queryAll('iframe', root)).filter(isRendered).length,
  };
}

export function titleAndAddress() {
  return [document.title.slice(0, 300), location.href];
}
