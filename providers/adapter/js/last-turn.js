// Finds the last exchange of a conversation on a page whose markup has no meaningful names.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { closestMatch, collapseSpaces, contains, parentOf, pathToRoot, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON, SIDE } from './composer.js';
import { PROSE_BLOCK, isInterface } from './interface.js';
import { leavesOf } from './leaves.js';
import { RATING_WORDS, SPEAKER_WORDS, USER_WORDS } from './words.js';

const OUTSIDE_TRANSCRIPT = `${SIDE}, ${CONTROL}, form, pre, table, li li`;

/** The prompts under a label such as "You said", which may be for screen readers only. */
export function labelledPrompts() {
  /** @param {Element} label */
  const wordsOf = (label) => collapseSpaces(label.textContent?.slice(0, 200));
  const labels = queryAll('h1, h2, h3, h4, h5, h6, b, strong, span, div, dt, p, pre')
    .filter((element) => element.firstChild instanceof Text && !element.firstChild.nextSibling)
    .filter((element) => USER_WORDS.test(wordsOf(element)) || SPEAKER_WORDS.test(wordsOf(element).replace(/: .*/, '')))
    .filter((element) => !closestMatch(parentOf(element) ?? element, OUTSIDE_TRANSCRIPT) && isRendered(element));
  const own = labels.filter((label) => USER_WORDS.test(wordsOf(label)));
  // A lone "You" may be any text, so there must be another speaker's label or the word "said".
  return own.filter((label) => labels.length > own.length || / said/i.test(wordsOf(label))).flatMap((label) => {
    const row = pathToRoot(label).slice(0, 6).find((ancestor) => leavesOf(ancestor, (element) => element === label || isInterface(element)).length);
    if (row && row !== document.body && !labels.some((rival) => rival !== label && contains(row, rival))) return [row];
    const beside = /: ./.test(wordsOf(label)) ? label : pathToRoot(label).find((ancestor) => parentOf(ancestor) === row)?.nextElementSibling;
    return beside ? [beside] : [];
  });
}

/**
 * The bubbles that are aligned with the right edge of the composer's column.
 * @param {Element} scope the composer's box
 */
export function rightAlignedBubbles(scope) {
  const column = scope.getBoundingClientRect();
  const leaves = leavesOf(document.body, (element) => element === scope || element.matches(`${OUTSIDE_TRANSCRIPT}, header, a`));
  return [...new Set(leaves.flatMap((leaf) => pathToRoot(leaf).slice(0, 4)))].filter((element) => {
    const { left, right } = element.getBoundingClientRect();
    if (left - column.left < 60 || Math.abs(column.right - right) > Math.min(80, (left - column.left) / 2) || parentOf(element)?.closest('p, li')) return false;
    const style = getComputedStyle(element);
    return style.display !== 'inline' && style.position !== 'fixed' && style.backgroundColor !== 'rgba(0, 0, 0, 0)' && parseFloat(style.paddingTop) >= 6 && precedes(element, scope);
  });
}

/**
 * The last row with text and then a rating control, which only an answer has, unless a similar row follows.
 * @param {Element | null} composer
 * @returns {Element[]}
 */
export function lastRatedRow(composer) {
  const control = queryAll(BUTTON).findLast((button) => RATING_WORDS.test(markupName(button)) && isRendered(button) && !closestMatch(button, SIDE));
  const row = control && pathToRoot(control).find((ancestor) => queryAll(PROSE_BLOCK, ancestor).some((block) => precedes(block, control) && leavesOf(block, isInterface).length));
  if (!row || row === document.body || (composer && contains(row, composer))) return [];
  const followed = pathToRoot(row).some((ancestor) => [...parentOf(ancestor)?.children ?? []].some((sibling) => precedes(ancestor, sibling)
    && sibling.localName === ancestor.localName && sibling.classList[0] === ancestor.classList[0] && !(composer && contains(sibling, composer)) && leavesOf(sibling, isInterface).length));
  return followed ? [] : [row];
}
