// Tells the interface around an answer, and the model's thinking, from the answer itself.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { closestMatch, hasMatch, hintsOf, holds, lineage, parentOf, precedes, queryAll, squeeze, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { leavesOf } from './leaves.js';
import { speakerOf } from './prompt-turn.js';
import { ERROR_WORDS, THINKING_WORDS } from './words.js';

export const PROSE_BLOCK = 'p, ul, ol, pre, table, blockquote, h1, h2, h3, h4, h5, h6, [role=table], .katex-display';
const RICH_TEXT = 'p, li, pre, code, td, th, blockquote, .katex';
const INTERFACE = `${CONTROL}, form, nav, [role=status], [role=alert], [role=progressbar], [role=tooltip], [role=dialog]`;
const THINKING_HINTS = /(?<! (has|with|no|not|without|after|show|hide)) (think|thinking|thoughts?|reasoning|cot|turn status) /;
const TOOL_HINTS = /(?<! (has|with|no|not|without|after|show|hide)) ((tool|function) (calls?|use|steps?|invocation|request|result)|(chat|agent) steps?) /;
const TOGGLE = 'summary, [aria-expanded]';
const TRIMMING_HINTS = new RegExp('(?<! (has|with|no|show|hide)) (avatar|author|sender|username|nickname|name|timestamp|time|date|meta|metadata|badge|actions?|toolbar|feedback|'
  + 'suggestions?|disclaimer|status|typing|loading|loader|spinner|skeleton|stats|statistics|footer|header|placeholder(?! \\w+ \\d)|cursor(?! (pointer|default|text|auto))) ');

/**
 * Whether an element is never part of an answer, wherever it stands.
 * @param {Element} element
 */
export function isInterface(element) {
  // A word in a sentence or a column's heading can be a control too.
  if (element.matches('button, [role=button]') && element.closest('p, th, [role=columnheader]') && !element.closest('pre')) return false;
  if (element.matches(INTERFACE) && !isAnnouncedMessage(element)) return !hasMatch(element, 'pre, table, img') || element.matches('form, [role=alert], [role=dialog]');
  return element.matches('[data-markdown-copy=exclude], [data-copy=false]');
}

/**
 * Whether a live region is an ordinary message, as some pages make each so that it is read aloud, or
 * a note that is set off in one.
 * @param {Element} element
 */
export function isAnnouncedMessage(element) {
  if (!element.matches('[role=alert], [role=status]')) return false;
  const hints = [element, ...queryAll('*', element).slice(0, 8)].map(hintsOf).join('');
  if (/ (error|exception|fail\w*|danger|toast|typing|loading|spinner) /.test(hints)) return false;
  const note = / (info|note|tip|success|callout|admonition) /.test(hints) || (element.matches('[role=status]') && / markdown /.test(hints));
  if (note && hasMatch(element, 'p')) return !ERROR_WORDS.test(textWithin(element));
  return !/ (alert|warning|status) /.test(hintsOf(element)) && / (bubble|markdown|(message|msg) (content|body)) /.test(hintsOf(element));
}

/**
 * Where a row is built like the prompt's, what stands above and below the place of the text is a
 * name, a time or a bar, whatever it says.
 * @param {Element} row
 * @param {Node} prompt
 */
export function labelsLikePrompts(row, prompt) {
  const path = lineage(prompt).reverse();
  const labels = [];
  /** @param {Element} element */
  const build = (element) => `${element.localName} ${element.className} ${getComputedStyle(element).fontSize}`;
  /** @param {Element} element */
  const short = (element) => squeeze(textWithin(element)).length < 60 && !hasMatch(element, 'ul, ol, pre, table');
  for (let depth = path.findIndex((around) => parentOf(around) === parentOf(row)), twin = row; depth >= 0 && path[depth + 1]; depth++) {
    const [own, twins, text] = [[...path[depth].children], [...twin.children], path[depth + 1]];
    if (!own.includes(text) || own.length !== twins.length || own.some((child, i) => child.localName !== twins[i].localName)) break;
    const { top, bottom } = text.getBoundingClientRect();
    for (const [i, child] of own.entries()) {
      const box = child.getBoundingClientRect();
      const stacked = box.bottom <= top + 1 || box.top >= bottom - 1;
      if (child !== text && stacked && child.textContent?.trim() && short(child) && short(twins[i]) && build(child) === build(twins[i]) && !child.matches('p')) labels.push(twins[i]);
    }
    twin = twins[own.indexOf(text)];
  }
  return labels;
}

/**
 * The name that opens a row's text, as in "<b>Bot:</b> …", where the prompt is opened in the same way.
 * @param {Element} row
 * @param {Node} prompt
 */
export function openingName(row, prompt) {
  const [own, twin] = [lineage(prompt).find((around) => parentOf(around) === parentOf(row)), row]
    .map((turn) => turn && leavesOf(turn, isInterface)[0]).map((leaf) => (leaf && /^[^:]{1,24}:\s*$/.test(leaf.data) ? parentOf(leaf) : null));
  const alone = twin && twin !== row && squeeze(twin.textContent).endsWith(':') && squeeze(twin.textContent).length <= 25;
  return alone && own?.localName === twin.localName && !holds(own, prompt) ? [twin] : [];
}

/**
 * Whether an element stands for a document that is shown elsewhere: named so, and no more than a title.
 * @param {Element} element
 */
export function isCard(element) {
  const hints = hintsOf(element);
  if (!/ (artifacts?|immersive|textdoc) | (canvas|report|document|research) (card|chip|entry|preview|tile) /.test(hints) || element.closest('pre, p')) return false;
  const length = squeeze(textWithin(element)).length;
  return length > 0 && length < 240 && !hasMatch(element, 'pre, table, ul, ol, [class*=markdown i], p + p') && !/ (panel|viewer|has|with) /.test(hints);
}

/**
 * Whether an element is named like a label or a bar of a message, and is as short as one.
 * @param {Element} element
 */
export function isLabel(element) {
  if (!element.matches('time, header, footer') && !TRIMMING_HINTS.test(hintsOf(element))) return false;
  const parent = parentOf(element);
  if (parent?.closest('p, pre, code, td, th, .katex') || textWithin(element).length > 160) return false;
  const holdsText = hasMatch(element, RICH_TEXT) || / (content|bubble|markdown|prose) /.test(hintsOf(element));
  return !holdsText || / (disclaimer|suggestions?|timestamp|footer) /.test(hintsOf(element));
}

/**
 * Whether a part that is named for thinking is an ordinary message: nothing in it folds or bears that
 * name, and it says that the assistant speaks, as a message before it does.
 * @param {Element} element
 */
function isMisnamed(element) {
  const inner = queryAll('*', element);
  if (inner.some((part) => part.matches(TOGGLE) || THINKING_HINTS.test(hintsOf(part)) || TOOL_HINTS.test(hintsOf(part)))) return false;
  /** @param {Element} box */
  const speaks = (box) => [...box.children].some((child) => speakerOf(child) === 'assistant');
  const earlier = [...element.parentElement?.children ?? []].filter((sibling) => precedes(sibling, element) && sibling.classList[0] === element.classList[0]);
  return speaks(element) && earlier.some(speaks);
}

/**
 * Whether a part that thinkingIn has found is a tool's work.
 * @param {Element} element
 */
export function isToolCall(element) {
  const label = squeeze(leavesOf(element, () => false).slice(0, 3).map((leaf) => leaf.data).join(' ')).slice(0, 80);
  return TOOL_HINTS.test(hintsOf(element)) || /\b(tools?|function|call(ed|ing)|search(ed|ing)|brows(ed|ing)|ran|used)\b/i.test(label);
}

/**
 * The parts of some turns that hold thinking, a tool's work, or a status that stands in for the answer.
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
      const hints = hintsOf(element);
      if (((THINKING_HINTS.test(hints) || TOOL_HINTS.test(hints)) && !isMisnamed(element)) || element.matches('[data-message-part-type*=reason]')) thinking.add(element);
      // What a toggle folds away before the answer is thinking or tool work, in any language.
      const panel = element.matches('details') ? element : foldedBy(element);
      const named = () => THINKING_WORDS.test(markupName(element.querySelector('summary') ?? element));
      if (panel && !panel.closest('[class*=markdown i] details, .prose details') && ((final && !holds(panel, final) && !panel.querySelector('pre, table')) || named())) thinking.add(panel);
    }
  }
  for (const label of leaves.filter((leaf) => leaf.length < 60 && THINKING_WORDS.test(squeeze(leaf.data)))) {
    if (closestMatch(label, 'p, li, pre, td, th, h1, h2, h3, h4, [class*=markdown i] strong') && !closestMatch(label, CONTROL)) continue;
    if (!closestMatch(label, CONTROL) && isInSentence(label, leaves)) continue;
    // The label's section is the widest box that it begins and that the answer's end is not in.
    const before = leaves[leaves.indexOf(label) - 1];
    const section = lineage(label).filter((around) => !turns.some((turn) => holds(around, turn))
      && !(before && holds(around, before)) && (final === label || !final || !holds(around, final))).at(-1);
    if (section) thinking.add(section);
  }
  return thinking;
}

/**
 * Whether other words share a text's line, as where a page gives each word an element.
 * @param {Text} leaf
 * @param {Text[]} leaves
 */
function isInSentence(leaf, leaves) {
  /** @param {Text} text */
  const blockOf = (text) => lineage(text).find((around) => !getComputedStyle(around).display.startsWith('inline'));
  const at = leaves.indexOf(leaf);
  const line = leaves.slice(Math.max(0, at - 1), at + 3).filter((text) => blockOf(text) === blockOf(leaf));
  return !THINKING_WORDS.test(squeeze(line.map((text) => text.data).join(' ').replace(/[\p{S}·]|\d+(\.\d+)?\s?s$/gu, '')).replace(/ for$/, ''));
}

/** @param {Element} toggle */
function foldedBy(toggle) {
  if (!toggle.hasAttribute('aria-expanded') || toggle.hasAttribute('aria-haspopup')) return null;
  const root = /** @type {Document | ShadowRoot} */ (toggle.getRootNode());
  return root.getElementById(toggle.getAttribute('aria-controls') ?? '');
}
