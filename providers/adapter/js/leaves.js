// Walks the text that a page has laid out.
import { childrenOf, parentOf } from '../../../internal/browser/dom/js/dom.js';
import { NOT_CONTENT } from '../../../internal/browser/dom/js/serialize.js';
import { SCREEN_READER_ONLY, isRendered } from '../../../internal/browser/dom/js/visibility.js';

/**
 * The text nodes below root that are rendered and not blank, in order.
 * @param {Node} root
 * @param {(element: Element) => boolean} skip
 * @param {Text[]} [leaves]
 */
export function leavesOf(root, skip, leaves = []) {
  if (root instanceof Text) {
    if (/\S/.test(root.data) && isRendered(/** @type {Element} */ (parentOf(root)))) leaves.push(root);
  } else if (root instanceof Element && !root.matches(`${NOT_CONTENT}, ${SCREEN_READER_ONLY}`) && !skip(root)) {
    for (const child of childrenOf(root)) leavesOf(child, skip, leaves);
  }
  return leaves;
}

/** @param {import('./structure.js').Answer | null} answer */
export function leavesOfAnswer(answer) {
  return answer?.bodies.flatMap((body) => leavesOf(body, answer.skip)) ?? [];
}

/** @param {Text[]} leaves */
export function textOf(leaves) {
  return leaves.map((leaf) => leaf.data).join('');
}

/**
 * A short hash of a text, to detect changes.
 * @param {string} text
 */
export function digestOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length}:${hash >>> 0}`;
}
