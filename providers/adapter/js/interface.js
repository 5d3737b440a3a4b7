// Distinguishes an answer from the interface around it, and from the model's thinking.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { closestMatch, collapseSpaces, contains, hasMatch, hintsOf, parentOf, pathToRoot, precedes, queryAll, textWithin } from '../../../internal/browser/dom/js/dom.js';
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
const LABEL_HINTS = new RegExp('(?<! (has|with|no|show|hide)) (avatar|author|sender|username|nickname|name|timestamp|time|date|meta|metadata|badge|actions?|toolbar|feedback|'
  + 'suggestions?|disclaimer|status|typing|loading|loader|spinner|skeleton|stats|statistics|footer|header|placeholder(?! \\w+ \\d)|cursor(?! (pointer|default|text|auto))) ');

/**
 * Whether an element is never part of an answer, wherever it is.
 * @param {Element} element
 */
export function isInterface(element) {
  // A word in a sentence or a column's heading can be a control too.
  if (element.matches('button, [role=button]') && element.closest('p, th, [role=columnheader]') && !element.closest('pre')) return false;
  if (element.matches(INTERFACE) && !isAnnouncedMessage(element)) return !hasMatch(element, 'pre, table, img') || element.matches('form, [role=alert], [role=dialog]');
  return element.matches('[data-markdown-copy=exclude], [data-copy=false]');
}

/**
 * Whether a live region is an ordinary message, or a callout in one. Some pages make every message a live region so
 * that it is read aloud.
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
 * The labels of a row that is built like the prompt's. Whatever is above or below the place of its text is a name, a
 * time or a toolbar.
 * @param {Element} row
 * @param {Node} prompt
 */
export function labelsLikePrompts(row, prompt) {
  const path = pathToRoot(prompt).reverse();
  const labels = [];
  /** @param {Element} element */
  const build = (element) => `${element.localName} ${element.className} ${getComputedStyle(element).fontSize}`;
  /** @param {Element} element */
  const short = (element) => collapseSpaces(textWithin(element)).length < 60 && !hasMatch(element, 'ul, ol, pre, table');
  for (let depth = path.findIndex((ancestor) => parentOf(ancestor) === parentOf(row)), twin = row; depth >= 0 && path[depth + 1]; depth++) {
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
 * The speaker's name at the start of a row, as in "<b>Bot:</b> …", if the prompt starts in the same way.
 * @param {Element} row
 * @param {Node} prompt
 */
export function openingName(row, prompt) {
  const [own, twin] = [pathToRoot(prompt).find((ancestor) => parentOf(ancestor) === parentOf(row)), row]
    .map((turn) => turn && leavesOf(turn, isInterface)[0]).map((leaf) => (leaf && /^[^:]{1,24}:\s*$/.test(leaf.data) ? parentOf(leaf) : null));
  const alone = twin && twin !== row && collapseSpaces(twin.textContent).endsWith(':') && collapseSpaces(twin.textContent).length <= 25;
  return alone && own?.localName === twin.localName && !contains(own, prompt) ? [twin] : [];
}

/**
 * Whether an element is the card of a document that is shown elsewhere. It is named as one, and has little more than a title.
 * @param {Element} element
 */
export function isCard(element) {
  const hints = hintsOf(element);
  if (!/ (artifacts?|immersive|textdoc) | (canvas|report|document|research) (card|chip|entry|preview|tile) /.test(hints) || element.closest('pre, p')) return false;
  const length = collapseSpaces(textWithin(element)).length;
  return length > 0 && length < 240 && !hasMatch(element, 'pre, table, ul, ol, [class*=markdown i], p + p') && !/ (panel|viewer|has|with) /.test(hints);
}

/**
 * Whether an element is named like a label or a bar of a message, and is as short as one.
 * @param {Element} element
 */
export function isLabel(element) {
  if (!element.matches('time, header, footer') && !LABEL_HINTS.test(hintsOf(element))) return false;
  const parent = parentOf(element);
  if (parent?.closest('p, pre, code, td, th, .katex') || textWithin(element).length > 160) return false;
  const hasText = hasMatch(element, RICH_TEXT) || / (content|bubble|markdown|prose) /.test(hintsOf(element));
  return !hasText || / (disclaimer|suggestions?|timestamp|footer) /.test(hintsOf(element));
}

/**
 * Whether a part that is named like thinking is an ordinary message: nothing in it is collapsible or named so, and it
 * is marked as the assistant's, like a message before it.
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
 * Whether a part that thinkingIn has found is a tool call.
 * @param {Element} element
 */
export function isToolCall(element) {
  const label = collapseSpaces(leavesOf(element, () => false).slice(0, 3).map((leaf) => leaf.data).join(' ')).slice(0, 80);
  return TOOL_HINTS.test(hintsOf(element)) || /\b(tools?|function|call(ed|ing)|search(ed|ing)|brows(ed|ing)|ran|used)\b/i.test(label);
}

/**
 * The parts of some turns that contain thinking, a tool call, or a status in place of the answer.
 * @param {Element[]} turns
 * @returns {Set<Element>}
 */
export function thinkingIn(turns) {
  /** @type {Set<Element>} */
  const thinking = new Set();
  const leaves = turns.flatMap((turn) => leavesOf(turn, () => false));
  const inReply = leaves.filter((leaf) => !closestMatch(leaf, CONTROL));
  const prose = inReply.filter((leaf) => closestMatch(leaf, RICH_TEXT));
  const final = prose.at(-1) ?? inReply.at(-1);
  for (const turn of turns) {
    for (const element of [turn, ...queryAll(':not(pre *, .katex *, svg *, p *)', turn)]) {
      const hints = hintsOf(element);
      if (((THINKING_HINTS.test(hints) || TOOL_HINTS.test(hints)) && !isMisnamed(element)) || element.matches('[data-message-part-type*=reason]')) thinking.add(element);
      // A collapsible section before the answer is thinking or a tool call, in any language.
      const panel = element.matches('details') ? element : panelControlledBy(element);
      const named = () => THINKING_WORDS.test(markupName(element.querySelector('summary') ?? element));
      if (panel && !panel.closest('[class*=markdown i] details, .prose details') && ((final && !contains(panel, final) && !panel.querySelector('pre, table')) || named())) thinking.add(panel);
    }
  }
  for (const label of leaves.filter((leaf) => leaf.length < 60 && THINKING_WORDS.test(collapseSpaces(leaf.data)))) {
    if (closestMatch(label, 'p, li, pre, td, th, h1, h2, h3, h4, [class*=markdown i] strong') && !closestMatch(label, CONTROL)) continue;
    if (!closestMatch(label, CONTROL) && isInSentence(label, leaves)) continue;
    // The label's section is the widest box that starts with it and does not contain the end of the answer.
    const before = leaves[leaves.indexOf(label) - 1];
    const section = pathToRoot(label).filter((ancestor) => !turns.some((turn) => contains(ancestor, turn))
      && !(before && contains(ancestor, before)) && (final === label || !final || !contains(ancestor, final))).at(-1);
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
  const blockOf = (text) => pathToRoot(text).find((ancestor) => !getComputedStyle(ancestor).display.startsWith('inline'));
  const at = leaves.indexOf(leaf);
  const line = leaves.slice(Math.max(0, at - 1), at + 3).filter((text) => blockOf(text) === blockOf(leaf));
  return !THINKING_WORDS.test(collapseSpaces(line.map((text) => text.data).join(' ').replace(/[\p{S}·]|\d+(\.\d+)?\s?s$/gu, '')).replace(/ for$/, ''));
}

/** @param {Element} toggle */
function panelControlledBy(toggle) {
  if (!toggle.hasAttribute('aria-expanded') || toggle.hasAttribute('aria-haspopup')) return null;
  const root = /** @type {Document | ShadowRoot} */ (toggle.getRootNode());
  return root.getElementById(toggle.getAttribute('aria-controls') ?? '');
}
