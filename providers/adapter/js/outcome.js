// Finds what a site shows when an answer ends: a finished marker, an action bar or an error.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, contains, hintsOf, pathToRoot, precedes, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { hasLayoutBox, isRendered, isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON, SIDE, isStop } from './composer.js';
import { isAnnouncedMessage } from './interface.js';
import { isMarkdown } from './structure.js';
import { ERROR_WORDS, RETRY_WORDS } from './words.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('./full-answer.js').FullAnswer} FullAnswer */

const ERROR_MARK = '[role=alert], [class*=error i], [data-testid*=error i], [data-state=error], [data-status=error], [class*=snack i], [class*=toast i]';

/**
 * Whether the manifest's marker is on this answer, or only on earlier ones.
 * @param {Site} site
 * @param {FullAnswer | null} answer
 * @param {Node | null} prompt
 * @returns {'here' | 'elsewhere' | ''}
 */
export function finishedMarker(site, answer, prompt) {
  const markers = queryAll(anyOf(site.finished)).filter((marker) => hasLayoutBox(marker) || isRendered(marker));
  const last = answer?.bodies.at(-1) ?? answer?.turns.at(-1);
  const turn = answer?.turnSelector ? answer.turns.at(-1) : last;
  /** @param {Element} marker */
  const marksIt = (marker) => last && turn && !marker.closest('pre')
    && (contains(marker, turn) || contains(turn, marker) || (precedes(turn, marker) && !marker.closest(anyOf(site.user_turn))));
  if (markers.some(marksIt)) return 'here';
  const earlier = markers.some((marker) => prompt && precedes(marker, prompt));
  return earlier ? 'elsewhere' : '';
}

/**
 * Whether a bar of controls follows the text, as on most sites once an answer is done.
 * @param {FullAnswer | null} answer
 */
export function hasActionBar(answer) {
  const last = answer?.leaves.at(-1) ?? answer?.extras.at(-1)?.element;
  /** @param {Element} control */
  const acts = (control) => last && precedes(last, control) && hasLayoutBox(control) && canPress(control) && !isStop(control)
    && !control.closest('pre') && !answer?.bodies.some((body) => isMarkdown(body) && contains(body, control));
  return Boolean(answer?.rows.flatMap((row) => queryAll(CONTROL, row)).some(acts));
}

/**
 * @param {Site} site
 * @param {FullAnswer | null} answer
 * @param {Node | null} prompt
 * @returns {{element: Element, text: string}[]}
 */
export function errorsShown(site, answer, prompt) {
  const named = anyOf(site.error);
  const turns = answer?.turns ?? [];
  /** @param {Element} element */
  const inTurn = (element) => turns.some((turn) => contains(turn, element));
  /** @param {Element} element */
  const inText = (element) => Boolean(element.closest('pre, code, .katex, .katex-error, [class*=markdown i] :is(p, li, td, blockquote), [class*=markdown-alert]'));
  const marked = queryAll(`${named}, ${ERROR_MARK}`).filter((element) => !inText(element) && !isAnnouncedMessage(element) && !(prompt && contains(element, prompt)) && !closestMatch(element, SIDE))
    .filter((element) => isVisible(element) && !(prompt && precedes(element, prompt) && element.closest(anyOf(site.turn))))
    .map((element) => ({ element, text: visibleLine(element, CONTROL) }))
    .filter(({ element, text }) => {
      if (!text || element.matches(named)) return Boolean(text);
      const saysSo = /(?<! (no|not|without)) error(?! boundary) /.test(hintsOf(element)) || element.matches('[data-state=error], [data-status=error]');
      return inTurn(element) ? saysSo || element.matches('[role=alert]') : text.length < 500 && (saysSo || ERROR_WORDS.test(text));
    });
  // "Retry" is also in the bar of a good answer; beside a sentence about a failure it is an error.
  const retries = turns.flatMap((turn) => queryAll(BUTTON, turn)).filter((button) => RETRY_WORDS.test(markupName(button)) && isVisible(button));
  const offered = retries.flatMap((button) => pathToRoot(button).slice(1, 3).filter(inTurn))
    .filter((element) => !answer?.bodySelector || !answer.bodies.some((body) => contains(element, body)))
    .filter((element) => queryAll(BUTTON, element).length === 1)
    .map((element) => ({ element, text: visibleLine(element, CONTROL) })).filter(({ text }) => text.length < 300 && ERROR_WORDS.test(text));
  return [...marked, ...offered, ...(answer?.failures ?? []).map((element) => ({ element, text: visibleLine(element, CONTROL) }))];
}
