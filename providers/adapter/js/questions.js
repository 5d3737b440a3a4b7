// What a site asks of the user in its turn: leave to act, a choice, or whether to go on. Nothing here is ever pressed.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { childrenOf, closestMatch, commonAncestor, hintsOf, holds, lineage, outermost, parentOf, precedes, queryAll, squeeze, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { FORMULA } from '../../../internal/browser/dom/js/maths.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, shownText } from '../../../internal/browser/dom/js/sight.js';
import { BUTTON, SIDE, isStop } from './composer.js';
import { OPEN_DIALOG } from './dialogs.js';
import { isMarkdown, looksLike } from './structure.js';
import { ACTION_WORDS, ALLOW_WORDS, BARE_CONTINUE_WORDS, CHOOSE_WORDS, CONTINUE_WORDS, GO_AHEAD_WORDS, PERMISSION_WORDS, PLAIN_STOP_WORDS, PREFER_WORDS, RATING_WORDS, REFUSE_WORDS } from './words.js';

/** @typedef {import('./account.js').Account} Account */

const OPTION = '[role=radio], [role=option], [role=checkbox], label:has(input[type=radio], input[type=checkbox])';

/** @param {Element} control */
function isInRunningText(control) {
  const paragraph = control.closest('p');
  const words = paragraph ? shownText(paragraph, `${CONTROL}, a`) : '';
  return /\p{L}/u.test(words) && !/[?:：？]$/.test(words);
}

/**
 * The controls with words of their own that no more of the answer follows.
 * @param {Account} account
 */
function closingControls({ rows, leaves, extras, thinking }) {
  const controls = outermost(rows.flatMap((row) => [...(row.matches(BUTTON) ? [row] : []), ...queryAll(`${BUTTON}, ${OPTION}`, row)]))
    .filter((control) => !control.matches('[aria-expanded], [aria-haspopup]') && !control.closest('pre, table') && !isInRunningText(control) && squeeze(textWithin(control) || control.getAttribute('value')))
    .filter((control) => isRendered(control) && canPress(control) && !extras.some(({ box }) => holds(box, control) || holds(control, box)));
  // A card may have a line of small print under its buttons.
  const tail = leaves.slice(-8).filter((leaf) => lineage(leaf).some((around) => isMarkdown(around) || around.matches('p')) && !closestMatch(leaf, `${BUTTON}, ${OPTION}, small`));
  return controls.filter((control) => !tail.some((leaf) => precedes(control, leaf) && !holds(lineage(control)[2] ?? control, leaf))
    && !(ACTION_WORDS.test(markupName(control)) && !control.matches(OPTION)) && ![...thinking].some((part) => part === control));
}

/**
 * The card around some buttons, if they ask for leave.
 * @param {Element[]} buttons
 * @param {Element[]} bounds
 */
function cardAsking(buttons, bounds) {
  const [allow, proceed, refuse, yes] = [ALLOW_WORDS, GO_AHEAD_WORDS, REFUSE_WORDS, /^\P{L}*(yes|ok)\b/iu]
    .map((words) => buttons.find((button) => markupName(button).length <= 40 && words.test(markupName(button)) && !button.matches(OPTION)));
  const asking = allow ?? (refuse && proceed) ?? yes;
  if (!asking) return '';
  const card = lineage(asking).slice(1).find((around) => bounds.includes(around) || shownText(around, CONTROL)) ?? asking;
  return asking !== yes || PERMISSION_WORDS.test(shownText(card, CONTROL)) ? shownText(card).slice(-600) : '';
}

/**
 * The text of a card or a dialog that waits for the user's leave, or ''.
 * @param {Account | null} account
 * @param {(element: Element) => boolean} isNew
 */
export function approvalAsked(account, isNew) {
  const dialogs = queryAll(OPEN_DIALOG).filter((dialog) => isNew(dialog) && isRendered(dialog) && !/cookie|notification/i.test(dialog.textContent ?? ''));
  const inDialog = dialogs.map((dialog) => queryAll(BUTTON, dialog).some((button) => ALLOW_WORDS.test(markupName(button))) && shownText(dialog).slice(0, 600)).find(Boolean);
  return inDialog || (account ? cardAsking(closingControls(account), account.rows) : '');
}

/**
 * The buttons with which an answer's last question can be answered.
 * @param {Account} account
 */
export function choicesOffered(account) {
  const suggests = /suggest|follow ?up|related|recommend|citation|source|feedback|rating|reaction/;
  const controls = closingControls(account).filter((control) => !lineage(control).slice(0, 4).some((around) => suggests.test(hintsOf(around)))
    && !PLAIN_STOP_WORDS.test(markupName(control)) && !RATING_WORDS.test(markupName(control)));
  const last = controls.at(-1);
  const group = controls.filter((control) => last && control.localName === last.localName && lineage(control).slice(1, 4).includes(commonAncestor(control, last)) || control === last);
  if (group.length < 2 || new Set(group.map(markupName)).size < group.length) return [];
  const before = account.leaves.filter((leaf) => precedes(leaf, group[0]));
  const between = account.leaves.some((leaf) => precedes(group[0], leaf) && precedes(leaf, group[group.length - 1]) && !group.some((control) => holds(control, leaf)));
  const named = group[0].matches(OPTION) || lineage(group[0]).slice(0, 3).some((around) => / (choices?|options?|quick repl\w+) /.test(hintsOf(around)));
  return !between && (named || CHOOSE_WORDS.test(before.slice(-6).map((leaf) => leaf.data).join('').slice(-300))) ? group : [];
}

/**
 * The label of a control that offers the rest of the answer, or ''.
 * @param {Account} account
 * @param {boolean} endsSentence
 * @param {(element: Element) => boolean} isNew
 */
export function offerToContinue(account, endsSentence, isNew) {
  const last = account.leaves.at(-1);
  const links = account.rows.flatMap((row) => queryAll('a:not([href^=http])', row)).filter((link) => !isInRunningText(link));
  return markupName([...queryAll(BUTTON).slice(-60), ...links].find((button) => {
    const name = markupName(button);
    const inRows = () => account.rows.some((row) => holds(row, button));
    if (!CONTINUE_WORDS.test(name) && !(BARE_CONTINUE_WORDS.test(name) && !closestMatch(button, OPEN_DIALOG))) return false;
    // Some bars have an icon for this under every answer.
    if (endsSentence && !/\p{L}/u.test(shownText(button))) return false;
    return last && (precedes(last, button) || holds(button, last)) && isRendered(button) && canPress(button) && !isStop(button) && !closestMatch(button, SIDE) && (inRows() || isNew(button));
  }) ?? document.createElement('button'));
}

/**
 * The boxes of answers that are offered as alternatives: twins that stand side by side, or that each
 * have a button by which to prefer them.
 * @param {Account} account
 * @returns {Element[]}
 */
export function candidatesIn({ leaves, rows }) {
  if (!leaves.length) return [];
  const spoken = new Set(leaves.flatMap(lineage));
  const top = commonAncestor(leaves[0], leaves[leaves.length - 1]);
  /** @param {Element} element */
  const isWritten = (element) => isMarkdown(element) || element.matches(`p, ul, ol, pre, table, [role=table], blockquote, ${FORMULA}`);
  if (lineage(top).some((around) => isWritten(around) && rows.some((row) => holds(row, around)))) return [];
  for (const pending = [top]; pending.length;) {
    const children = childrenOf(/** @type {Element} */ (pending.shift())).filter((child) => child instanceof Element).filter((child) => spoken.has(child));
    const twins = children.filter((child) => children.some((other) => other !== child && (looksLike(child, other) || other.classList[0] === child.classList[0]) && other.localName === child.localName));
    const boxes = twins.map((twin) => twin.getBoundingClientRect());
    const abreast = boxes.every((box, i) => box.width > 150 && (!i || (Math.abs(box.top - boxes[0].top) < 20 && Math.abs(box.left - boxes[i - 1].left) > 100)));
    const pickable = twins.every((twin) => queryAll(BUTTON, twin).some((button) => PREFER_WORDS.test(shownText(button))));
    if (twins.length >= 2 && twins.length <= 4 && (abreast || pickable) && twins.every((twin) => parentOf(twin) && !twin.matches('span, a'))) return twins;
    pending.push(...children.filter((child) => !isWritten(child)));
  }
  return [];
}
