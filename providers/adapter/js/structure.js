// Finds an answer by the page's structure alone.
import { isStyledAsCode } from '../../../internal/browser/dom/js/code.js';
import { childrenOf, closestMatch, collapseSpaces, commonAncestor, contains, hintsOf, outermost, parentOf, pathToRoot, precedes, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { SIDE, composerScope } from './composer.js';
import { PROSE_BLOCK, isCard, isInterface, isLabel, labelsLikePrompts, openingName, thinkingIn } from './interface.js';
import { lastRatedRow } from './last-turn.js';
import { leavesOf } from './leaves.js';
import { inColumn, isReversed, speakerOf } from './prompt-turn.js';
import { CLOCK_WORDS, SPEAKER_WORDS } from './words.js';

/**
 * @typedef {object} Answer
 * @property {Element[]} turns the rows that contain it
 * @property {Element[]} bodies what to read
 * @property {(element: Element) => boolean} skip what to leave out of them
 * @property {Set<Element>} [labels] what skip leaves out because it is built like the prompt's name and time
 * @property {number} score how much it looks like an answer
 */

/**
 * A run of text that belongs together.
 * @typedef {{box: Element, turn: Element, text: string, prose: boolean, rich: boolean, marked: boolean, small: boolean, score: number}} Passage
 */

/**
 * What an answer is looked for in.
 * @typedef {object} Scene
 * @property {import('./site.js').Site} site
 * @property {Node | null} prompt null for the last answer on the page
 * @property {Element | null} composer
 * @property {(node: Text | Element) => boolean} isOld says that it was there before the prompt was sent
 */
/** @typedef {Scene & {leaveOut: (element: Element) => boolean}} Surroundings */

const BODY_HINTS = / (content|bubble|body|(message|msg) text|(bot|ai|assistant) (message|msg)) /;

/**
 * What follows a prompt, as one list of siblings for each of its ancestors. The answer is in one of these lists. The
 * nearest have the rest of the user's own row, and the farthest the page's footer.
 * @param {Node} prompt
 * @param {Element | null} composer
 * @returns {Element[][]}
 */
export function levelsAfter(prompt, composer) {
  const scope = composer && composerScope(composer);
  const end = scope && precedes(prompt, scope) ? scope : null;
  const ownRow = pathToRoot(prompt).slice(0, 8).findLast((ancestor) => speakerOf(ancestor) === 'user' && !(scope && contains(ancestor, scope)));
  const column = inColumn(prompt, composer) ? composer : null;
  const levels = [];
  for (let node = ownRow ?? prompt, parent = parentOf(node); parent; node = parent, parent = parentOf(node)) {
    const siblings = isReversed(parent) ? childrenOf(parent).reverse() : childrenOf(parent);
    const after = siblings.slice(siblings.indexOf(node) + 1).filter((sibling) => sibling instanceof Element)
      .filter((sibling) => (!end || precedes(sibling, end)) && !(composer && contains(sibling, composer)) && !sibling.matches(`${SIDE}, script, style`) && inColumn(sibling, column));
    const nextPrompt = after.findIndex((sibling) => speakerOf(sibling) === 'user' && textWithin(sibling).trim());
    if (after.length) levels.push(nextPrompt < 0 ? after : after.slice(0, nextPrompt));
    const scrolls = /auto|scroll/.test(getComputedStyle(parent).overflowY) && parent.clientHeight > innerHeight / 3;
    if (parent === document.body || (end && contains(parent, end)) || (levels.length && (scrolls || parent.matches('[role=log], main')))) break;
  }
  return levels;
}

/**
 * The only row above a prompt, which is where a list that grows upward has its answer.
 * @param {Node} prompt
 * @returns {Element[]}
 */
export function rowAbove(prompt) {
  for (const row of pathToRoot(prompt).slice(0, 8)) {
    const siblings = childrenOf(parentOf(row) ?? row).filter((node) => node instanceof Element);
    const above = siblings.slice(0, siblings.indexOf(row)).slice(-4).filter((sibling) => leavesOf(sibling, isInterface).length);
    if (above.length === 1 && above[0].localName === row.localName && speakerOf(above[0]) !== 'user') return above;
  }
  return [];
}

/**
 * The widest boxes in which all text is new.
 * @param {Scene} scene
 */
export function freshRows({ composer, isOld }) {
  const leaves = leavesOf(document.body, (element) => element === composer || element.matches(SIDE) || (isInterface(element) && !(composer && contains(element, composer))));
  const standing = new Set([composer ?? document.body, ...leaves.filter(isOld)].flatMap(pathToRoot));
  const rows = leaves.filter((leaf) => !isOld(leaf)).map((leaf) => pathToRoot(leaf).findLast((ancestor) => !standing.has(ancestor)));
  return [...new Set(rows)].filter((row) => row !== undefined);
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
    // A row that is marked as the assistant's is the answer, even while it is empty.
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
export function answerIn(turns, { leaveOut, isOld, prompt }) {
  const fontSize = prompt ? Math.min(16, parseFloat(getComputedStyle(pathToRoot(prompt)[0]).fontSize)) : 0;
  const labels = new Set(prompt ? turns.flatMap((turn) => labelsLikePrompts(turn, prompt)).concat(turns.slice(0, 1).flatMap((turn) => openingName(turn, prompt))) : []);
  const thinking = thinkingIn(turns);
  /** @param {Element} element */
  const outside = (element) => leaveOut(element) || thinking.has(element) || labels.has(element) || isInterface(element) || isLabel(element) || isCard(element);
  const passages = turns.flatMap((turn) => passagesOf(turn, leavesOf(turn, outside).filter((leaf) => !isOld(leaf)), fontSize));
  const main = passages.reduce((a, b) => (b.score > a.score ? b : a), passages[0]);
  if (!main || main.score < 0) return { turns, bodies: [], skip: outside, labels, score: 0 };

  /** @param {Passage} passage */
  const belongs = (passage) => passage === main || contains(main.box, passage.box)
    || (passage.score >= 0 && (passage.marked || passage.rich || passage.text.length >= 120 || continues(passage, main)));
  const span = passages.slice(passages.findIndex(belongs), passages.findLastIndex(belongs) + 1);
  const kept = span.filter((passage) => belongs(passage) || passage.score >= 0);
  const dropped = new Set(passages.filter(({ box }) => !kept.some((passage) => contains(box, passage.box))).map(({ box }) => box));
  const bodies = turns.flatMap((turn) => {
    const boxes = kept.filter((passage) => passage.turn === turn).map(({ box }) => box);
    return boxes.length ? [boxes.reduce(commonAncestor)] : [];
  });
  const inReply = pathToRoot(main.box).some((ancestor) => contains(main.turn, ancestor) && speakerOf(ancestor) === 'assistant');
  return { turns, bodies, skip: (element) => dropped.has(element) || outside(element), labels, score: main.score + (inReply ? 300 : 0) };
}

/**
 * Whether a short passage reads as part of the same text as the main one.
 * @param {Passage} passage
 * @param {Passage} main
 */
function continues({ box, text, prose, small }, main) {
  const sentence = /\s.*[.:!?]$|[。：！？]$/.test(text);
  if (looksLike(box, main.box) && (box.className || prose === main.prose)) return true;
  if (small || CLOCK_WORDS.test(text)) return false;
  if (prose) return contains(box, main.box) || sentence || precedes(main.box, box) || (box.matches(PROSE_BLOCK) && main.box.matches(PROSE_BLOCK));
  return sentence && (contains(box, main.box) || (main.rich && precedes(box, main.box)));
}

/**
 * @param {Element} a
 * @param {Element} b
 */
export function looksLike(a, b) {
  return a.localName === b.localName && a.className === b.className && (a.className !== '' || parentOf(a) === parentOf(b));
}

/**
 * @param {Element} turn
 * @param {Text[]} leaves
 * @param {number} fontSize that of ordinary text
 * @returns {Passage[]}
 */
export function passagesOf(turn, leaves, fontSize) {
  /** @type {Map<Element, Passage>} */
  const passages = new Map();
  /** @type {Map<Element, ReturnType<typeof placeOf>>} */
  const places = new Map();
  for (const leaf of leaves) {
    const parent = /** @type {Element} */ (parentOf(leaf));
    const place = places.get(parent) ?? placeOf(parent, turn, leaf === leaves[0] && leaves.length > 1);
    places.set(parent, place);
    const passage = passages.get(place.box) ?? { ...place, turn, text: '', small: false, score: 0 };
    passages.set(place.box, { ...passage, text: passage.text.length < 200 ? passage.text + leaf.data : passage.text, rich: passage.rich || place.rich, prose: passage.prose || place.prose });
  }
  return [...passages.values()].map((passage) => {
    const text = collapseSpaces(passage.text);
    const inBody = pathToRoot(passage.box).slice(0, 2).some((ancestor) => contains(turn, ancestor) && BODY_HINTS.test(hintsOf(ancestor)));
    const small = parseFloat(getComputedStyle(passage.box).fontSize) < fontSize - 1.5;
    const worded = CLOCK_WORDS.test(text) || SPEAKER_WORDS.test(text);
    const label = !passage.marked && !passage.rich && ((worded && (small || !(passage.prose || inBody) || passage.box.matches('h1, h2, h3, h4, h5, h6'))) || (small && !inBody && !passage.prose && text.length < 40));
    const score = Math.min(text.length, 100) + (passage.marked ? 200 : 0) + (passage.prose ? 100 : 0) + (inBody ? 60 : 0) - (small ? 50 : 0);
    return { ...passage, text, small, score: label ? -1 : Math.max(0, score) };
  });
}

/**
 * The box that a piece of text belongs to: the rendered Markdown around it, or else its own block.
 * @param {Element} parent
 * @param {Element} turn
 * @param {boolean} first
 */
function placeOf(parent, turn, first) {
  const line = pathToRoot(parent);
  const inside = line.slice(0, line.indexOf(turn) + 1);
  const marked = inside.findLast((ancestor) => !ancestor.matches(PROSE_BLOCK) && isMarkdown(ancestor));
  const code = inside.findLast((ancestor) => ancestor !== turn && isStyledAsCode(ancestor));
  const block = inside.findLast((ancestor) => ancestor.matches(PROSE_BLOCK)) ?? code;
  if (first && !marked && SPEAKER_WORDS.test(collapseSpaces(parent.textContent))) return { box: parent, marked: false, prose: false, rich: false };
  const plain = inside.find((ancestor) => getComputedStyle(ancestor).display !== 'inline') ?? turn;
  const box = marked ?? (block ? (block === turn ? turn : /** @type {Element} */ (parentOf(block))) : plain);
  return { box, marked: Boolean(marked), prose: Boolean(block), rich: block !== undefined && (block === code || block.matches('ul, ol, pre, table, [role=table]')) };
}

/**
 * Whether an element is named for rendered Markdown. "md" is also a size, and "not-prose" says the opposite.
 * @param {Element} element
 */
export function isMarkdown(element) {
  return /(?<! (not|max w)) (markdown|prose|rich text) /.test(hintsOf(element)) || element.hasAttribute('data-markdown-text-style')
    || [...element.classList].some((name) => /^md($|[-_](body|content|text|render|preview))/.test(name));
}

/**
 * The last message of a page on which no prompt can be identified.
 * @param {Element | null} composer
 * @returns {Element[]}
 */
export function lastMessage(composer) {
  const scope = composer && composerScope(composer);
  const leaves = leavesOf(document.body, (element) => element === scope || element.matches(`${SIDE}, header, footer`) || isInterface(element) || isLabel(element));
  const places = [...new Set(leaves.map(parentOf))].map((parent) => placeOf(/** @type {Element} */ (parent), document.body, false))
    .filter(({ box }) => box !== document.body && inColumn(box, composer));
  /** @param {Element} box */
  const assistantRow = (box) => pathToRoot(box).slice(0, 6).findLast((ancestor) => speakerOf(ancestor) === 'assistant' && !(scope && contains(ancestor, scope))
    && ![...ancestor.children].some((child) => speakerOf(child) === 'user'));
  const last = places.findLast(({ box, marked }) => marked || assistantRow(box));
  if (!last || closestMatch(last.box, SIDE)) return lastRatedRow(composer);
  const alike = childrenOf(parentOf(last.box) ?? last.box).filter((node) => node instanceof Element).filter((sibling) => looksLike(sibling, last.box));
  const row = assistantRow(last.box);
  return row ? [row] : outermost(alike.length === childrenOf(parentOf(last.box) ?? last.box).length ? [last.box] : alike);
}
