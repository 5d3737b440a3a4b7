// Finds what a site asks of the user in its turn: an approval, a choice, or whether to continue. Nothing here is ever pressed.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { childrenOf, closestMatch, collapseSpaces, commonAncestor, contains, hintsOf, outermost, parentOf, pathToRoot, precedes, queryAll, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { FORMULA } from '../../../internal/browser/dom/js/maths.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON, SIDE, isStop } from './composer.js';
import { OPEN_DIALOG } from './dialogs.js';
import { isMarkdown, looksLike } from './structure.js';
import { ACTION_WORDS, ALLOW_WORDS, BARE_CONTINUE_WORDS, CHOOSE_WORDS, CONTINUE_WORDS, GO_AHEAD_WORDS, PERMISSION_WORDS, PLAIN_STOP_WORDS, PREFER_WORDS, RATING_WORDS, REFUSE_WORDS } from './words.js';

/** @typedef {import('./full-answer.js').FullAnswer} FullAnswer */

const OPTION = '[role=radio], [role=option], [role=checkbox], label:has(input[type=radio], input[type=checkbox])';

/** @param {Element} control */
function isInRunningText(control) {
  const paragraph = control.closest('p');
  const words = paragraph ? visibleLine(paragraph, `${CONTROL}, a`) : '';
  return /\p{L}/u.test(words) && !/[?:：？]$/.test(words);
}

/**
 * The controls with visible text that come after the end of the answer.
 * @param {FullAnswer} answer
 */
function closingControls({ rows, leaves, extras, thinking }) {
  const controls = outermost(rows.flatMap((row) => [...(row.matches(BUTTON) ? [row] : []), ...queryAll(`${BUTTON}, ${OPTION}`, row)]))
    .filter((control) => !control.matches('[aria-expanded], [aria-haspopup]') && !control.closest('pre, table') && !isInRunningText(control) && collapseSpaces(textWithin(control) || control.getAttribute('value')))
    .filter((control) => isRendered(control) && canPress(control) && !extras.some(({ box }) => contains(box, control) || contains(control, box)));
  // A card may have a line of small print under its buttons.
  const tail = leaves.slice(-8).filter((leaf) => pathToRoot(leaf).some((ancestor) => isMarkdown(ancestor) || ancestor.matches('p')) && !closestMatch(leaf, `${BUTTON}, ${OPTION}, small`));
  return controls.filter((control) => !tail.some((leaf) => precedes(control, leaf) && !contains(pathToRoot(control)[2] ?? control, leaf))
    && !(ACTION_WORDS.test(markupName(control)) && !control.matches(OPTION)) && !thinking.has(control));
}

/**
 * The text of the card around some buttons, if they ask for approval.
 * @param {Element[]} buttons
 * @param {Element[]} bounds
 */
function cardAsking(buttons, bounds) {
  const [allow, proceed, refuse, yes] = [ALLOW_WORDS, GO_AHEAD_WORDS, REFUSE_WORDS, /^\P{L}*(yes|ok)\b/iu]
    .map((words) => buttons.find((button) => markupName(button).length <= 40 && words.test(markupName(button)) && !button.matches(OPTION)));
  const asking = allow ?? (refuse && proceed) ?? yes;
  if (!asking) return '';
  const card = pathToRoot(asking).slice(1).find((ancestor) => bounds.includes(ancestor) || visibleLine(ancestor, CONTROL)) ?? asking;
  return asking !== yes || PERMISSION_WORDS.test(visibleLine(card, CONTROL)) ? visibleLine(card).slice(-600) : '';
}

/**
 * The text of a card or a dialog that waits for the user's approval, or ''.
 * @param {FullAnswer | null} answer
 * @param {(element: Element) => boolean} isNew
 */
export function approvalAsked(answer, isNew) {
  const dialogs = queryAll(OPEN_DIALOG).filter((dialog) => isNew(dialog) && isRendered(dialog) && !/cookie|notification/i.test(dialog.textContent ?? ''));
  const inDialog = dialogs.map((dialog) => queryAll(BUTTON, dialog).some((button) => ALLOW_WORDS.test(markupName(button))) && visibleLine(dialog).slice(0, 600)).find(Boolean);
  return inDialog || (answer ? cardAsking(closingControls(answer), answer.rows) : '');
}

/**
 * The buttons with which an answer's last question can be answered.
 * @param {FullAnswer} answer
 */
export function choicesOffered(answer) {
  const suggests = /suggest|follow ?up|related|recommend|citation|source|feedback|rating|reaction/;
  const controls = closingControls(answer).filter((control) => !pathToRoot(control).slice(0, 4).some((ancestor) => suggests.test(hintsOf(ancestor)))
    && !PLAIN_STOP_WORDS.test(markupName(control)) && !RATING_WORDS.test(markupName(control)));
  const last = controls.at(-1);
  const group = controls.filter((control) => last && control.localName === last.localName && pathToRoot(control).slice(1, 4).includes(commonAncestor(control, last)) || control === last);
  if (group.length < 2 || new Set(group.map(markupName)).size < group.length) return [];
  const before = answer.leaves.filter((leaf) => precedes(leaf, group[0]));
  const between = answer.leaves.some((leaf) => precedes(group[0], leaf) && precedes(leaf, group[group.length - 1]) && !group.some((control) => contains(control, leaf)));
  const named = group[0].matches(OPTION) || pathToRoot(group[0]).slice(0, 3).some((ancestor) => / (choices?|options?|quick repl\w+) /.test(hintsOf(ancestor)));
  return !between && (named || CHOOSE_WORDS.test(before.slice(-6).map((leaf) => leaf.data).join('').slice(-300))) ? group : [];
}

/**
 * The label of a control that offers the rest of the answer, or ''.
 * @param {FullAnswer} answer
 * @param {boolean} endsSentence
 * @param {(element: Element) => boolean} isNew
 */
export function offerToContinue(answer, endsSentence, isNew) {
  const last = answer.leaves.at(-1);
  const links = answer.rows.flatMap((row) => queryAll('a:not([href^=http])', row)).filter((link) => !isInRunningText(link));
  return markupName([...queryAll(BUTTON).slice(-60), ...links].find((button) => {
    const name = markupName(button);
    const inRows = () => answer.rows.some((row) => contains(row, button));
    if (!CONTINUE_WORDS.test(name) && !(BARE_CONTINUE_WORDS.test(name) && !closestMatch(button, OPEN_DIALOG))) return false;
    // Some bars have an icon for this under every answer.
    if (endsSentence && !/\p{L}/u.test(visibleLine(button))) return false;
    return last && (precedes(last, button) || contains(button, last)) && isRendered(button) && canPress(button) && !isStop(button) && !closestMatch(button, SIDE) && (inRows() || isNew(button));
  }) ?? document.createElement('button'));
}

/**
 * The boxes of answers that are offered as alternatives: similar siblings that are side by side, or that each have a
 * button to choose them.
 * @param {FullAnswer} answer
 * @returns {Element[]}
 */
export function candidatesIn({ leaves, rows }) {
  if (!leaves.length) return [];
  const inReply = new Set(leaves.flatMap(pathToRoot));
  const top = commonAncestor(leaves[0], leaves[leaves.length - 1]);
  /** @param {Element} element */
  const isWritten = (element) => isMarkdown(element) || element.matches(`p, ul, ol, pre, table, [role=table], blockquote, ${FORMULA}`);
  if (pathToRoot(top).some((ancestor) => isWritten(ancestor) && rows.some((row) => contains(row, ancestor)))) return [];
  for (const pending = [top]; pending.length;) {
    const children = childrenOf(/** @type {Element} */ (pending.shift())).filter((child) => child instanceof Element).filter((child) => inReply.has(child));
    const twins = children.filter((child) => children.some((other) => other !== child && (looksLike(child, other) || other.classList[0] === child.classList[0]) && other.localName === child.localName));
    const boxes = twins.map((twin) => twin.getBoundingClientRect());
    const sideBySide = boxes.every((box, i) => box.width > 150 && (!i || (Math.abs(box.top - boxes[0].top) < 20 && Math.abs(box.left - boxes[i - 1].left) > 100)));
    const pickable = twins.every((twin) => queryAll(BUTTON, twin).some((button) => PREFER_WORDS.test(visibleLine(button))));
    if (twins.length >= 2 && twins.length <= 4 && (sideBySide || pickable) && twins.every((twin) => parentOf(twin) && !twin.matches('span, a'))) return twins;
    pending.push(...children.filter((child) => !isWritten(child)));
  }
  return [];
}
