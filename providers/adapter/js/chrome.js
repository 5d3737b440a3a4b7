// Tells the interface around an answer, and the model's thinking, from the answer itself.
import { CONTROL } from '../../../internal/browser/page/js/code.js';
import { closestMatch, hintsOf, holds, lineage, nameOf, parentOf, queryAll, squeeze } from '../../../internal/browser/page/js/dom.js';
import { leavesOf } from './leaves.js';
import { THINKING_WORDS } from './words.js';

export const PROSE_BLOCK = 'p, ul, ol, pre, table, blockquote, h1, h2, h3, h4, h5, h6, [role=table], .katex-display';
const RICH_TEXT = 'p, li, pre, code, td, th, blockquote, .katex';
const INTERFACE = `${CONTROL}, form, nav, [role=status], [role=alert], [role=progressbar], [role=tooltip], [role=dialog]`;
const THINKING_HINTS = /(?<! (has|with|no|not|without|after|show|hide)) (think|thinking|thoughts?|reasoning|cot) /;
const TRIMMING_HINTS = new RegExp(' (avatar|author|sender|username|nickname|name|timestamp|time|date|meta|metadata|badge|actions?|toolbar|feedback|'
  + 'suggestions?|disclaimer|status|typing|loading|loader|spinner|skeleton|stats|statistics|footer|header|placeholder|cursor) ');

/**
 * Whether an element is never part of an answer, wherever it stands.
 * @param {Element} element
 */
export function isInterface(element) {
  // A word in a sentence or a column's heading can be a control too.
  if (element.matches('button, [role=button]') && element.closest('p, th, [role=columnheader]') && !element.closest('pre')) return false;
  if (element.matches(INTERFACE)) return !element.querySelector('pre, table, img') || element.matches('form, [role=alert], [role=dialog]');
  return element.matches('[data-markdown-copy=exclude], [data-copy=false]');
}

/**
 * Whether an element is named like a label or a bar of a message, and is as short as one.
 * @param {Element} element
 */
export function isLabel(element) {
  if (!element.matches('time, header, footer') && !TRIMMING_HINTS.test(hintsOf(element))) return false;
  const parent = parentOf(element);
  if (parent?.closest('p, pre, code, td, th, .katex') || (element.textContent ?? '').length > 160) return false;
  const holdsText = element.querySelector(RICH_TEXT) || / (content|bubble|markdown|prose) /.test(hintsOf(element));
  return !holdsText || / (disclaimer|suggestions?|timestamp|footer) /.test(hintsOf(element));
}

/**
 * The parts of some turns that hold thinking, or a status that stands in for the answer.
 * @param {Element[]} turns
 * @returns {Set<Element>}
 */
export function thinkingIn(turns) {
  /** @type {Set<Element>} */
  const thinking = new Set();
  const leaves = turns.flatMap((turn) => leavesOf(turn, () => false));
  const spoken = leaves.filter((leaf) => !closestMatch(leaf, CONTROL));
  const prose = spoken.filter((leaf) => closestMatch(leaf, RICH_TEXT));
  const final = prose.at(-1) ?? spoken.at(-1);
  for (const turn of turns) {
    for (const element of [turn, ...queryAll(':not(pre *, .katex *, svg *, p *)', turn)]) {
      if (THINKING_HINTS.test(hintsOf(element)) || element.matches('[data-message-part-type*=reason]')) thinking.add(element);
      // What a toggle folds away before the answer is thinking or tool work, in any language.
      const panel = element.matches('details') ? element : foldedBy(element);
      const named = () => THINKING_WORDS.test(nameOf(element.querySelector('summary') ?? element));
      if (panel && !panel.closest('[class*=markdown i] details, .prose details') && ((final && !holds(panel, final) && !panel.querySelector('pre, table')) || named())) thinking.add(panel);
    }
  }
  for (const label of leaves.filter((leaf) => leaf.length < 60 && THINKING_WORDS.test(squeeze(leaf.data)))) {
    if (closestMatch(label, 'p, li, pre, td, th, h1, h2, h3, h4, [class*=markdown i] strong') && !closestMatch(label, CONTROL)) continue;
    // The label's section is the widest box that it begins and that the answer's end is not in.
    const before = leaves[leaves.indexOf(label) - 1];
    const section = lineage(label).filter((around) => !turns.some((turn) => holds(around, turn))
      && !(before && holds(around, before)) && (final === label || !final || !holds(around, final))).at(-1);
    if (section) thinking.add(section);
  }
  return thinking;
}

/** @param {Element} toggle */
function foldedBy(toggle) {
  if (!toggle.hasAttribute('aria-expanded') || toggle.hasAttribute('aria-haspopup')) return null;
  const root = /** @type {Document | ShadowRoot} */ (toggle.getRootNode());
  return root.getElementById(toggle.getAttribute('aria-controls') ?? '');
}
