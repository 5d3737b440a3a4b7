// Checks everything between a prompt and the end of the transcript, so that no part of the answer is lost. Whatever is
// not known to be interface, thinking or a tool call counts as answer.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, childrenOf, closestMatch, contains, hintsOf, inPageOrder, outermost, parentOf, pathToRoot, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { extrasIn, isSeparate } from './extras.js';
import { PROSE_BLOCK, isCard, isInterface, isLabel, isToolCall, labelsLikePrompts, thinkingIn } from './interface.js';
import { leavesOf, leavesOfAnswer } from './leaves.js';
import { promptAfter, speakerOf } from './prompt-turn.js';
import { isMarkdown, levelsAfter, looksLike, passagesOf } from './structure.js';
import { BYLINE_WORDS, CLOCK_WORDS, DISCLAIMER_WORDS, FAILURE_NOTICE, FAILURE_SPEAKER, SPEAKER_WORDS } from './words.js';

/** @typedef {import('./structure.js').Scene} Scene */
/** @typedef {import('./answer.js').Found} Found */
/** @typedef {import('./structure.js').Passage} Passage */

/**
 * @typedef {object} AnswerParts
 * @property {Element[]} rows all that follows the prompt
 * @property {Text[]} leaves the answer's text
 * @property {import('./extras.js').Extra[]} extras
 * @property {Set<Element>} thinking includes tool calls
 * @property {Element[]} failures error messages that are shown in place of the answer
 */
/** @typedef {Found & AnswerParts} FullAnswer */

const PANEL_HINTS = / (artifacts?|immersive|viewer|drawer|sidebar|side panel) /;
const SOURCE_HINTS = / (citations?|sources?|references?|footnotes?|related|follow ?ups?|suggest\w*|tooltip|popover|promo|upsell) /;

/**
 * The answer's own turns, and every other row after the prompt's.
 * @param {Scene} scene
 * @param {Found} found
 */
function rowsAfter({ site, prompt, composer }, { turns, loose }) {
  if (!prompt || loose || !turns.length || !precedes(prompt, turns[0])) return turns;
  const ownRow = pathToRoot(prompt).findLast((ancestor) => !contains(ancestor, turns[0])) ?? prompt;
  const next = promptAfter(site, prompt);
  const titles = turns.flatMap((turn) => queryAll('*', turn).filter((part) => part.matches(anyOf(site.artifact_card)) || isCard(part))).map((card) => leavesOf(card, () => false)[0]?.data);
  /** @param {Element} row is a document's panel if its names say so, or it shows the title of a card */
  const isPanel = (row) => row.matches(anyOf(site.artifact_panel)) || (parentOf(row) !== parentOf(turns[0]) && !turns.some((turn) => contains(row, turn))
    && (PANEL_HINTS.test(hintsOf(row)) || (titles.length > 0 && leavesOf(row, () => false).some((leaf) => titles.includes(leaf.data)))));
  const after = levelsAfter(ownRow, composer).flat().filter((row) => (!next || precedes(row, next)) && !isPanel(row));
  return outermost(inPageOrder([...turns, ...after]));
}

/**
 * @param {Scene} scene
 * @param {Found} found
 * @returns {FullAnswer}
 */
export function buildFullAnswer(scene, found) {
  const { site, prompt, isOld } = scene;
  const rows = rowsAfter(scene, found);
  const thinking = thinkingIn(rows);
  for (const part of thinking) if (found.bodies.some((body) => contains(part, body))) thinking.delete(part);
  for (const part of queryAll(anyOf(site.thinking))) if (rows.some((row) => contains(row, part))) thinking.add(part);
  const declared = [site.leave_out, site.artifact_card, site.artifact_panel, site.citation, site.error].map(anyOf).join(', ');
  const labels = found.labels ?? new Set(prompt ? rows.flatMap((row) => labelsLikePrompts(row, prompt)) : []);
  const unseen = `${anyOf(site.leave_out)}, ${anyOf(site.artifact_card)}:not(iframe), ${anyOf(site.artifact_panel)}`;
  const extras = extrasIn(site, rows).filter(({ element }) => !closestMatch(element, unseen) && !isOld(element)
    && (!pathToRoot(element).some((ancestor) => thinking.has(ancestor)) || element.matches('img, iframe')));
  const apart = new Set(extras.filter(isSeparate).map(({ box }) => box));
  /** @param {Element} element */
  const known = (element) => apart.has(element) || thinking.has(element) || labels.has(element) || element.matches(declared) || isInterface(element) || isLabel(element) || isCard(element);

  const taken = new Set(leavesOfAnswer(found));
  const [sample] = taken;
  const style = sample ? getComputedStyle(/** @type {Element} */ (parentOf(sample))) : null;
  const strays = rows.flatMap((row) => passagesOf(row, leavesOf(row, known).filter((leaf) => !taken.has(leaf) && !isOld(leaf)), Math.min(16, parseFloat(style?.fontSize ?? '0'))));
  const failures = failuresIn(rows, strays, found);
  const added = strays.filter((passage) => !failures.some((failure) => contains(failure, passage.box)) && isReplyText(passage, found, style)).map(({ box }) => box);

  const bodies = (added.length ? outermost(inPageOrder([...found.bodies, ...added])) : found.bodies).filter((body) => !failures.some((failure) => contains(failure, body)));
  /** @param {Element} element */
  const skip = (element) => {
    if (apart.has(element) || failures.includes(element)) return true;
    if (added.some((box) => contains(element, box))) return false;
    if (found.bodies.some((body) => contains(body, element))) return found.skip(element);
    return known(element) || (strays.some(({ box }) => box === element) && !found.bodies.some((body) => contains(element, body)));
  };
  const leaves = added.length || failures.length ? bodies.flatMap((body) => leavesOf(body, skip)) : [...taken];
  return { ...found, bodies, skip: added.length || failures.length ? skip : (element) => apart.has(element) || found.skip(element), rows, leaves, extras, thinking, failures };
}

/**
 * Whether a passage that the first search skipped is part of the reply.
 * @param {Passage} passage
 * @param {Found} found
 * @param {CSSStyleDeclaration | null} style that of the answer's text
 */
function isReplyText({ box, turn, text, prose, rich, marked, small, score }, { bodies, turns, bodySelector }, style) {
  if (score < 0 || (!marked && text.length < 200 && [DISCLAIMER_WORDS, BYLINE_WORDS, SPEAKER_WORDS, CLOCK_WORDS].some((words) => words.test(text)))) return false;
  const around = pathToRoot(box).filter((outer) => contains(turn, outer) && !bodies.some((body) => contains(outer, body)));
  if (around.some((outer) => outer.matches('a[href]') || (SOURCE_HINTS.test(hintsOf(outer)) && !isMarkdown(outer)))) return false;
  if (marked || rich || box.matches('pre, code') || getComputedStyle(box).fontFamily.includes('monospace')) return true;
  if (small) return text.length >= 120;
  if (text.length >= 80 || /\s.*[.:!?]$|[。：！？]$/.test(text) || (prose && queryAll('p', box).some((paragraph) => !bodies.some((body) => contains(body, paragraph))))) return true;
  // A few words count if they are placed like a message, or else are styled like the answer.
  if (bodies.some((body) => looksLike(box, body) && body.className !== '')) return true;
  const ownRow = around.includes(turn) && (speakerOf(turn) === 'assistant' || turns.some((other) => other !== turn && other.className !== '' && looksLike(turn, other)));
  const own = getComputedStyle(box);
  const alike = own.color === style?.color && own.fontSize === style.fontSize && own.opacity === '1';
  const inBar = around.slice(0, 3).some((outer) => outer.querySelector(CONTROL));
  return /[\p{L}\p{N}]/u.test(text) && alike && (ownRow || (!bodySelector && !bodies.some(isMarkdown) && !inBar && turns.includes(turn) && bodies.some((body) => contains(turn, body) && precedes(body, box))));
}

/**
 * Rows whose speaker is called "Error", and error notices outside the answer's text.
 * @param {Element[]} rows
 * @param {Passage[]} strays
 * @param {Found} found
 */
function failuresIn(rows, strays, found) {
  /** @param {Element} row */
  const isFromError = (row) => leavesOf(row, (element) => element.matches(`${PROSE_BLOCK}, ${CONTROL}`) || isMarkdown(element)).slice(0, 3)
    .some((leaf) => FAILURE_SPEAKER.test(leaf.data) && pathToRoot(leaf).slice(0, 3).some((ancestor) => / (name|author|sender|speaker) /.test(hintsOf(ancestor))));
  const notices = strays.filter(({ box, text, marked }) => !marked && text.length < 200 && FAILURE_NOTICE.test(text) && !found.bodies.some((body) => contains(box, body)));
  return [...rows.filter(isFromError), ...notices.map(({ box }) => box)];
}

/**
 * Counts, by kind, the parts of the rows that show words and are not returned.
 * @param {FullAnswer} answer
 * @param {(element: Element) => boolean} isReturned is true of what is returned in another form than text
 * @param {(leaf: Text) => boolean} isOld
 */
export function countLeftOut({ rows, leaves, extras, thinking }, isReturned, isOld) {
  /** @type {Record<string, number>} */
  const counts = {};
  const inReply = new Set(leaves.flatMap(pathToRoot));
  const boxes = new Set(extras.map(({ box }) => box));
  /** @param {Element} element */
  const given = (element) => boxes.has(element) || isReturned(element);
  /** @param {Element} element */
  const visit = (element) => {
    if (given(element) || !leavesOf(element, given).some((leaf) => !isOld(leaf))) return;
    const inner = [...thinking].some((part) => part !== element && contains(element, part));
    if (!thinking.has(element) && (inReply.has(element) || inner)) {
      for (const child of childrenOf(element)) if (child instanceof Element && !(inReply.has(child) && child.matches('p, pre, table, .katex'))) visit(child);
      return;
    }
    const kind = !thinking.has(element) ? 'interface' : isToolCall(element) ? 'tool_call' : 'thinking';
    counts[kind] = (counts[kind] ?? 0) + 1;
  };
  rows.forEach(visit);
  return counts;
}
