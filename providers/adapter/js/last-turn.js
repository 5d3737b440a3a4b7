// Finds the last exchange of a conversation on a page whose markup has no telling names.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { closestMatch, holds, lineage, parentOf, precedes, queryAll, squeeze } from '../../../internal/browser/dom/js/dom.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered } from '../../../internal/browser/dom/js/sight.js';
import { PROSE_BLOCK, isInterface } from './chrome.js';
import { BUTTON, SIDE } from './composer.js';
import { leavesOf } from './leaves.js';
import { RATING_WORDS, SPEAKER_WORDS, USER_WORDS } from './words.js';

const AWAY = `${SIDE}, ${CONTROL}, form, pre, table, li li`;

/** The prompts that stand under a label such as "You said", which only a screen reader may show. */
export function labelledPrompts() {
  /** @param {Element} label */
  const wordsOf = (label) => squeeze(label.textContent?.slice(0, 200));
  const labels = queryAll('h1, h2, h3, h4, h5, h6, b, strong, span, div, dt, p, pre')
    .filter((element) => element.firstChild instanceof Text && !element.firstChild.nextSibling)
    .filter((element) => USER_WORDS.test(wordsOf(element)) || SPEAKER_WORDS.test(wordsOf(element).replace(/: .*/, '')))
    .filter((element) => !closestMatch(parentOf(element) ?? element, AWAY) && isRendered(element));
  const own = labels.filter((label) => USER_WORDS.test(wordsOf(label)));
  const others = labels.filter((label) => !own.includes(label));
  // One such word may be anyone's, so it needs another speaker or the word "said".
  return own.filter((label) => others.length || / said/i.test(wordsOf(label))).flatMap((label) => {
    const row = lineage(label).slice(0, 6).find((around) => leavesOf(around, (element) => element === label || isInterface(element)).length);
    if (row && row !== document.body && ![...own, ...others].some((rival) => rival !== label && holds(row, rival))) return [row];
    const beside = /: ./.test(wordsOf(label)) ? label : lineage(label).find((around) => parentOf(around) === row)?.nextElementSibling;
    return beside ? [beside] : [];
  });
}

/**
 * The bubbles that are drawn against the far side of the composer's column.
 * @param {Element} scope the composer's box
 */
export function farBubbles(scope) {
  const column = scope.getBoundingClientRect();
  const leaves = leavesOf(document.body, (element) => element === scope || element.matches(`${AWAY}, header, a`));
  return [...new Set(leaves.flatMap((leaf) => lineage(leaf).slice(0, 4)))].filter((element) => {
    const { left, right } = element.getBoundingClientRect();
    if (left - column.left < 60 || Math.abs(column.right - right) > Math.min(80, (left - column.left) / 2) || parentOf(element)?.closest('p, li')) return false;
    const style = getComputedStyle(element);
    return style.display !== 'inline' && style.position !== 'fixed' && style.backgroundColor !== 'rgba(0, 0, 0, 0)' && parseFloat(style.paddingTop) >= 6 && precedes(element, scope);
  });
}

/**
 * The last row that has text and then a control which only an answer has, if no row like it follows.
 * @param {Element | null} composer
 * @returns {Element[]}
 */
export function lastRatedRow(composer) {
  const control = queryAll(BUTTON).findLast((button) => RATING_WORDS.test(markupName(button)) && isRendered(button) && !closestMatch(button, SIDE));
  const row = control && lineage(control).find((around) => queryAll(PROSE_BLOCK, around).some((block) => precedes(block, control) && leavesOf(block, isInterface).length));
  if (!row || row === document.body || (composer && holds(row, composer))) return [];
  const followed = lineage(row).some((around) => [...parentOf(around)?.children ?? []].some((sibling) => precedes(around, sibling)
    && sibling.localName === around.localName && sibling.classList[0] === around.classList[0] && !(composer && holds(sibling, composer)) && leavesOf(sibling, isInterface).length));
  return followed ? [] : [row];
}
