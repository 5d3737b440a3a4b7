// Finds an answer by the page's structure alone.
import { childrenOf, closestMatch, commonAncestor, hintsOf, holds, lineage, outermost, parentOf, precedes, squeeze } from '../../../internal/browser/page/js/dom.js';
import { PROSE_BLOCK, isInterface, isLabel, thinkingIn } from './chrome.js';
import { SIDE, composerScope } from './composer.js';
import { leavesOf } from './leaves.js';
import { inColumn, speakerOf } from './prompt-turn.js';
import { CLOCK_WORDS, SPEAKER_WORDS } from './words.js';

/**
 * @typedef {object} Answer
 * @property {Element[]} turns the rows that it stands in
 * @property {Element[]} bodies what to read
 * @property {(element: Element) => boolean} skip what to leave out of them
 * @property {number} score how much it looks like an answer
 */

/**
 * A run of text that belongs together.
 * @typedef {{box: Element, turn: Element, text: string, rich: boolean, marked: boolean, score: number}} Passage
 */

/**
 * @typedef {object} Surroundings
 * @property {(element: Element) => boolean} leaveOut
 * @property {(leaf: Text) => boolean} isOld says that the text was there before the prompt was sent
 * @property {number} fontSize the prompt's, or 0
 */

const MARKDOWN_HINTS = / (markdown|prose|md|rich text) /;
const BODY_HINTS = / (content|bubble|body|(message|msg) text) /;

/**
 * What follows a prompt, as one list of siblings for each step outward from it. The answer is in
 * one of these: the nearest hold the rest of the user's own row, and the farthest the page's footer.
 * @param {Node} prompt
 * @param {Element | null} composer
 * @returns {Element[][]}
 */
export function levelsAfter(prompt, composer) {
  const scope = composer && composerScope(composer);
  const end = scope && precedes(prompt, scope) ? scope : null;
  const ownRow = lineage(prompt).slice(0, 8).findLast((around) => speakerOf(around) === 'user' && !(scope && holds(around, scope)));
  const levels = [];
  for (let node = ownRow ?? prompt, parent = parentOf(node); parent; node = parent, parent = parentOf(node)) {
    const siblings = childrenOf(parent);
    const after = siblings.slice(siblings.indexOf(node) + 1).filter((sibling) => sibling instanceof Element)
      .filter((sibling) => (!end || precedes(sibling, end)) && !sibling.matches(`${SIDE}, script, style`) && inColumn(sibling, composer));
    const nextPrompt = after.findIndex((sibling) => speakerOf(sibling) === 'user' && sibling.textContent?.trim());
    if (after.length) levels.push(nextPrompt < 0 ? after : after.slice(0, nextPrompt));
    const scrolls = /auto|scroll/.test(getComputedStyle(parent).overflowY) && parent.clientHeight > innerHeight / 3;
    if (parent === document.body || (end && holds(parent, end)) || (levels.length && (scrolls || parent.matches('[role=log], main')))) break;
  }
  return levels;
}

/**
 * @param {Element[][]} levels
 * @param {Surroundings} surroundings
 * @returns {Answer | null}
 */
export function bestAnswer(levels, surroundings) {
  /** @type {Answer | null} */
  let best = null;
  let distance = 0;
  for (const level of levels) {
    const answer = answerIn(level, surroundings);
    // A row that says it is the assistant's is the answer's place even while it is empty.
    if (level.some((row) => speakerOf(row) === 'assistant' && !isInterface(row) && !isLabel(row))) return answer;
    if (answer.bodies.length && (answer.score -= 40 * distance++) > (best?.score ?? -Infinity)) best = answer;
  }
  return best;
}

/**
 * Picks the text of an answer out of its rows. Losing a part is worse than keeping a label, so
 * only short, plain passages at the edges are dropped.
 * @param {Element[]} turns
 * @param {Surroundings} surroundings
 * @returns {Answer}
 */
export function answerIn(turns, { leaveOut, isOld, fontSize }) {
  const thinking = thinkingIn(turns);
  /** @param {Element} element */
  const outside = (element) => leaveOut(element) || thinking.has(element) || isInterface(element) || isLabel(element);
  const passages = turns.flatMap((turn) => passagesOf(turn, leavesOf(turn, outside).filter((leaf) => !isOld(leaf)), fontSize));
  const main = passages.reduce((a, b) => (b.score > a.score ? b : a), passages[0]);
  if (!main || main.score < 0) return { turns, bodies: [], skip: outside, score: 0 };

  /** @param {Passage} passage */
  const belongs = (passage) => passage === main || holds(main.box, passage.box)
    || (passage.score >= 0 && (passage.marked || passage.rich || passage.text.length >= 120 || looksLike(passage.box, main.box)));
  const span = passages.slice(passages.findIndex(belongs), passages.findLastIndex(belongs) + 1);
  const kept = span.filter((passage) => belongs(passage) || passage.score >= 0);
  const dropped = new Set(passages.filter(({ box }) => !kept.some((passage) => holds(box, passage.box))).map(({ box }) => box));
  const bodies = turns.flatMap((turn) => {
    const boxes = kept.filter((passage) => passage.turn === turn).map(({ box }) => box);
    return boxes.length ? [boxes.reduce(commonAncestor)] : [];
  });
  const spoken = lineage(main.box).some((around) => holds(main.turn, around) && speakerOf(around) === 'assistant');
  return { turns, bodies, skip: (element) => dropped.has(element) || outside(element), score: main.score + (spoken ? 300 : 0) };
}

/**
 * @param {Element} a
 * @param {Element} b
 */
function looksLike(a, b) {
  return a.localName === b.localName && a.className === b.className && (a.className !== '' || parentOf(a) === parentOf(b));
}

/**
 * @param {Element} turn
 * @param {Text[]} leaves
 * @param {number} fontSize
 * @returns {Passage[]}
 */
function passagesOf(turn, leaves, fontSize) {
  /** @type {Map<Element, Passage & {prose: boolean}>} */
  const passages = new Map();
  /** @type {Map<Element, ReturnType<typeof placeOf>>} */
  const places = new Map();
  for (const leaf of leaves) {
    const parent = /** @type {Element} */ (parentOf(leaf));
    const place = places.get(parent) ?? placeOf(parent, turn, leaf === leaves[0] && leaves.length > 1);
    places.set(parent, place);
    const passage = passages.get(place.box) ?? { ...place, turn, text: '', score: 0 };
    passages.set(place.box, { ...passage, text: passage.text.length < 200 ? passage.text + leaf.data : passage.text, rich: passage.rich || place.rich, prose: passage.prose || place.prose });
  }
  return [...passages.values()].map((passage) => {
    const text = squeeze(passage.text);
    const inBody = lineage(passage.box).slice(0, 2).some((around) => holds(turn, around) && BODY_HINTS.test(hintsOf(around)));
    const small = parseFloat(getComputedStyle(passage.box).fontSize) < fontSize - 1.5;
    const worded = CLOCK_WORDS.test(text) || SPEAKER_WORDS.test(text);
    const label = !passage.marked && !passage.rich && ((worded && (small || !(passage.prose || inBody))) || (small && !inBody && !passage.prose && text.length < 40));
    const score = Math.min(text.length, 100) + (passage.marked ? 200 : 0) + (passage.prose ? 100 : 0) + (inBody ? 60 : 0) - (small ? 50 : 0);
    return { ...passage, text, score: label ? -1 : Math.max(0, score) };
  });
}

/**
 * The box that a piece of text belongs to: the rendered Markdown around it, or else its own block.
 * @param {Element} parent
 * @param {Element} turn
 * @param {boolean} first
 */
function placeOf(parent, turn, first) {
  const line = lineage(parent);
  const inside = line.slice(0, line.indexOf(turn) + 1);
  const marked = inside.findLast((around) => !around.matches(PROSE_BLOCK) && (MARKDOWN_HINTS.test(markdownHints(around)) || around.hasAttribute('data-markdown-text-style')));
  const block = inside.findLast((around) => around.matches(PROSE_BLOCK));
  if (first && !marked && SPEAKER_WORDS.test(squeeze(parent.textContent))) return { box: parent, marked: false, prose: false, rich: false };
  const plain = inside.find((around) => getComputedStyle(around).display !== 'inline') ?? turn;
  const box = marked ?? (block ? (block === turn ? turn : /** @type {Element} */ (parentOf(block))) : plain);
  return { box, marked: Boolean(marked), prose: Boolean(block), rich: block?.matches('ul, ol, pre, table, [role=table]') ?? false };
}

/**
 * "md" is also a size in utility classes such as rounded-md, and "not-prose" says the opposite.
 * @param {Element} element
 */
function markdownHints(element) {
  return hintsOf(element).replace(/ (rounded|shadow|text|gap|w|h|p|size|blur|col|max w|not) (md|prose)(?= )| md (?=\d)/g, ' ');
}

/**
 * The last message of a page on which no prompt can be told apart.
 * @param {Element | null} composer
 * @returns {Element[]}
 */
export function lastMessage(composer) {
  const scope = composer && composerScope(composer);
  const leaves = leavesOf(document.body, (element) => element === scope || element.matches(`${SIDE}, header, footer`) || isInterface(element) || isLabel(element));
  const places = [...new Set(leaves.map(parentOf))].map((parent) => placeOf(/** @type {Element} */ (parent), document.body, false))
    .filter(({ box }) => box !== document.body && inColumn(box, composer));
  /** @param {Element} box */
  const spokenRow = (box) => lineage(box).slice(0, 6).findLast((around) => speakerOf(around) === 'assistant' && !(scope && holds(around, scope))
    && ![...around.children].some((child) => speakerOf(child) === 'user'));
  const last = places.findLast(({ box, marked }) => marked || spokenRow(box));
  if (!last || closestMatch(last.box, SIDE)) return [];
  const alike = childrenOf(parentOf(last.box) ?? last.box).filter((node) => node instanceof Element).filter((sibling) => looksLike(sibling, last.box));
  const row = spokenRow(last.box);
  return row ? [row] : outermost(alike.length === childrenOf(parentOf(last.box) ?? last.box).length ? [last.box] : alike);
}
