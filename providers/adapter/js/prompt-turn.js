// Finds the user's turn. An answer is only ever taken from after it.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, commonAncestor, contains, hintsOf, outermost, parentOf, pathToRoot, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { SIDE, composerScope } from './composer.js';
import { labelledPrompts, rightAlignedBubbles } from './last-turn.js';
import { leavesOf, textOf } from './leaves.js';
import { firstMatching } from './site.js';
import { normalize } from './words.js';

/** @typedef {import('./site.js').Site} Site */

// Alignment does not show whose bubble it is, so "right", "end" and "self" are not among these.
const USER_HINTS = new RegExp(' (user|human) (message|msg|turn|query|bubble|prompt|question|row|text|chat) '
  + '| (message|msg|turn|chat|bubble|from|role|item) (user(?! (select|drag))|human|sent|outgoing|me(?! (\\d|auto|px))|mine) | group query ');
const ASSISTANT_HINTS = / (assistant|bot|ai|model|agent|answer|response|reply|received|incoming) /;

/**
 * Whose message an element says it is.
 * @param {Element} element
 * @returns {'user' | 'assistant' | ''}
 */
export function speakerOf(element) {
  for (const { name, value } of element.attributes) {
    if (!name.startsWith('data-') && name !== 'aria-label') continue;
    if (/(^|:)(user|human)([- ](message|turn).*)?$/i.test(value) || /^(chat )?message from (user|you)$/i.test(value)) return 'user';
    if (/(^|:)(assistant|ai|bot|model)([- ](message|turn).*)?$/i.test(value)) return 'assistant';
  }
  if (/^(chat )?message from (assistant|ai|bot)$/i.test(element.getAttribute('aria-label') ?? '')) return 'assistant';
  const hints = hintsOf(element);
  if (element.matches('.user, .human, [data-user-message-bubble]') || USER_HINTS.test(hints)) return 'user';
  return ASSISTANT_HINTS.test(hints) ? 'assistant' : '';
}

/** Matches a prompt against its echo, the copy that the page shows, which may be rendered or shortened. */
export class Echo {
  /** @param {string} prompt */
  constructor(prompt) {
    this.text = prompt;
    this.symbols = !normalize(prompt);
    this.whole = normalize(prompt, this.symbols);
    const rendered = prompt.replace(/\]\([^)\s]*\)|<\/?[a-z][^<>]*>|^\s*(\d+[.)]|`{3}\S*)|&\w+;/gim, '');
    this.leastRendered = Math.max(1, normalize(rendered, this.symbols).length);
    this.marked = this.leastRendered < this.whole.length;
  }

  /**
   * Whether the text could be the start of the prompt as shown.
   * @param {string} text
   */
  mayBegin(text) {
    const start = normalize(text.slice(0, 200), this.symbols);
    if (!start) return false;
    if (this.whole.startsWith(start.slice(0, 16))) return true;
    if (this.marked && this.whole.slice(0, 100).includes(start.slice(0, 6))) return true;
    const [, labelled] = /^\s*[\p{L} ]{1,12}:\s(.{1,200})/su.exec(text) ?? [];
    return Boolean(labelled) && this.whole.startsWith(normalize(labelled, this.symbols).slice(0, 16) || ' ');
  }

  /**
   * @param {string} text
   * @returns {'whole' | 'enough' | 'part' | 'other'} how much of the prompt the text is
   */
  judge(text) {
    const shown = normalize(text, this.symbols);
    if (shown === this.whole || normalize(text.replace(/^\s*[\p{L} ]{1,12}:\s/u, ''), this.symbols) === this.whole) return 'whole';
    if (this.whole.startsWith(shown)) {
      const isTruncated = shown.length >= 200 || (shown.length >= 20 && /(…|\.{3})\s*$/.test(text));
      return isTruncated || shown.length >= this.leastRendered ? 'enough' : 'part';
    }
    if (!this.marked) return 'other';
    let at = 0;
    for (const character of shown) if (!(at = this.whole.indexOf(character, at) + 1)) return 'other';
    return shown.length >= this.leastRendered * 0.95 ? 'enough' : 'part';
  }
}

/** @param {Element} element */
function isDecoration(element) {
  return element.matches(CONTROL) || (/ (code|codeblock) (header|language|lang) /.test(hintsOf(element)) && !element.querySelector('pre'));
}

/**
 * Every place in the transcript that shows the prompt, in order.
 * @param {Echo} echo
 * @param {Site} site
 * @param {Element | null} composer
 * @returns {Node[]}
 */
export function echoesOf(echo, site, composer) {
  const elsewhere = `${CONTROL}, [contenteditable=true], ${anyOf(site.avoid)}, ${anyOf(site.chip)}`;
  /** @param {Element} element */
  const skip = (element) => element === composer || element.matches(elsewhere) || (element.matches(SIDE) && !(composer && contains(element, composer)));
  /** @param {Element} root */
  const within = (root) => {
    /** @type {Node[]} */
    const found = [];
    for (const leaf of leavesOf(root, skip)) {
      const last = found.at(-1);
      const match = (last && contains(last, leaf)) || !echo.mayBegin(leaf.data) ? null : widestEcho(echo, leaf, root, anyOf(site.chip));
      if (match) found.push(match);
    }
    return found;
  };
  const turns = firstMatching(site.user_turn, isRendered).elements;
  if (turns.length) return turns.flatMap((turn) => within(turn).slice(0, 1));
  const shown = within(document.body).filter((node) => !closestMatch(node, 'a[href]'));
  const above = shown.filter((node) => inColumn(node, composer));
  // A transcript may have a pane of its own, which is wider than a list of chats.
  const found = above.length ? above : shown.filter((node) => pathToRoot(node).some((ancestor) => composer && !contains(ancestor, composer) && ancestor.clientWidth > innerWidth * 0.4));
  const inTranscript = found.filter((node) => !isTitle(node));
  return inTranscript.length ? inTranscript : found;
}

/**
 * @param {Echo} echo
 * @param {Text} leaf
 * @param {Element} root
 * @param {string} chip
 */
function widestEcho(echo, leaf, root, chip) {
  /** @type {Node | null} */
  let widest = null;
  let length = 0;
  for (let node = /** @type {Node | null} */ (leaf); node; node = node === root ? null : parentOf(node)) {
    const text = textOf(leavesOf(node, (element) => isDecoration(element) || element.matches(chip)));
    const verdict = echo.judge(text);
    if (verdict === 'whole') return node;
    if (verdict === 'other') break;
    if (verdict === 'enough' && text.length > length) [widest, length] = [node, text.length];
  }
  return widest;
}

/**
 * Sites name a conversation after its first prompt, in a header or a list.
 * @param {Node} node
 */
export function isTitle(node) {
  const around = pathToRoot(node).slice(0, 5);
  if (around.some((element) => speakerOf(element) === 'user')) return false;
  return around.some((element) => element.matches('header, h1, h2') || / (title|sidebar|topbar|breadcrumb) /.test(hintsOf(element)));
}

/**
 * Whether a node lies above or below the composer, and not in a panel beside it.
 * @param {Node} node
 * @param {Element | null} composer
 */
export function inColumn(node, composer) {
  if (!composer) return true;
  const column = composerScope(composer).getBoundingClientRect();
  const boxes = pathToRoot(node).filter((ancestor) => !contains(ancestor, composer)).map((ancestor) => ancestor.getBoundingClientRect());
  return !boxes.length || boxes.some(({ left, right }) => right > column.left && left < column.right);
}

/**
 * The key by which a virtual list identifies a node's row. It outlasts the node.
 * @param {Node} node
 */
export function rowKeyOf(node) {
  for (const element of pathToRoot(node).slice(0, 10)) {
    for (const { name, value } of element.attributes) {
      if (/^(aria-posinset|data-(.*-)?(key|index)|data-(message|turn|item)-id)$/.test(name)) return `${name}=${value}`;
    }
  }
  return '';
}

/**
 * The last prompt of a conversation, for when its text is not known.
 * @param {Site} site
 * @param {Element | null} composer
 * @returns {Element | null}
 */
export function lastUserTurn(site, composer) {
  const named = firstMatching(site.user_turn, isRendered).elements.at(-1);
  if (named) return named;
  const scope = composer && composerScope(composer);
  /** @param {Element} element */
  const inTranscript = (element) => isRendered(element) && !closestMatch(element, `${SIDE}, ${CONTROL}, form, pre`)
    && !(scope && (contains(scope, element) || contains(element, scope))) && leavesOf(element, isDecoration).length > 0
    && !queryAll('*', element).some((inner) => /^(assistant|bot|ai)$/.test(inner.getAttribute('data-role') ?? ''));
  const all = queryAll('*', document.body);
  let turns = outermost(all.filter((element) => speakerOf(element) === 'user' && inTranscript(element)));
  // If no name marks a prompt, it is the bubble that is aligned to the right.
  const pushed = () => outermost(all.filter((element) => element.matches('.flex-col.items-end, .self-end, .ml-auto, .chat-end, .message-right, .message.right') && inTranscript(element)))
    .filter((element) => !scope || precedes(element, scope));
  for (const find of [pushed, labelledPrompts, () => (scope ? rightAlignedBubbles(scope) : [])]) if (!turns.length) turns = outermost(find());
  return (turns.length > 1 && isReversed(commonAncestor(turns[0], turns[1])) ? turns[0] : turns.at(-1)) ?? null;
}

/**
 * The next prompt that the manifest's selectors find. A match at another depth than this prompt's is part of an answer.
 * @param {Site} site
 * @param {Node} prompt
 */
export function promptAfter(site, prompt) {
  const own = closestMatch(prompt, anyOf(site.user_turn));
  /** @param {Element} turn */
  const isNext = (turn) => isRendered(turn) && precedes(own ?? prompt, turn) && !closestMatch(turn, anyOf(site.turn)) && (!own || Math.abs(pathToRoot(turn).length - pathToRoot(own).length) <= 2);
  return firstMatching(site.user_turn, isNext).elements[0] ?? null;
}

/**
 * Whether a list is drawn from its last child down to its first.
 * @param {Element} list
 */
export function isReversed(list) {
  const { display, flexDirection } = getComputedStyle(list);
  return display.endsWith('flex') && flexDirection === 'column-reverse';
}
