// What a site says about the state of an answer.
import { CONTROL } from '../../../internal/browser/page/js/code.js';
import { anyOf, closestMatch, hintsOf, holds, lineage, nameOf, parentOf, precedes, queryAll } from '../../../internal/browser/page/js/dom.js';
import { isEnabled } from '../../../internal/browser/page/js/pointer.js';
import { isDrawn, isShown, shownText } from '../../../internal/browser/page/js/sight.js';
import { isAnnouncedMessage } from './chrome.js';
import { BUTTON, SIDE, composerScope, isStop } from './composer.js';
import { ERROR_WORDS, RETRY_WORDS } from './words.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('./answer.js').Found} Found */

const BUSY_STATE = '[aria-busy=true], [data-streaming=true], [data-is-streaming=true], '
  + ':is([data-state], [data-status]):is([data-state=streaming], [data-status=streaming], [data-status=running], [data-status=in_progress])';
const BUSY_HINTS = /(?<! (not|no)) (streaming|typing|generating|loading|loader|pending|spinner|spin|pulse) /;
const ERROR_MARK = '[role=alert], [class*=error i], [data-testid*=error i], [data-state=error], [data-status=error], [class*=snack i], [class*=toast i]';

/**
 * Controls that would stop an answer. Dictation has one too, so those seen before sending do not count.
 * @param {Element | null} composer
 */
export function stopControls(composer) {
  const scope = composer && composerScope(composer);
  const near = scope ? queryAll(BUTTON, parentOf(scope) ?? scope) : [];
  const worded = queryAll('button').slice(-40).filter((button) => /generat|respon|stream/i.test(nameOf(button)));
  return [...near.slice(-40), ...worded].filter((control) => isStop(control) && isShown(control) && isEnabled(control) && !closestMatch(control, SIDE));
}

/**
 * Whether the site says that it is answering.
 * @param {Site} site
 * @param {Element[]} turns
 * @param {Element | null} composer
 * @param {Set<string>} idleStops the names of the stop controls that the idle page had
 */
export function isBusy(site, turns, composer, idleStops) {
  return queryAll(anyOf(site.generating)).some(isDrawn)
    || stopControls(composer).some((control) => !idleStops.has(nameOf(control)))
    || turns.some((turn) => closestMatch(turn, BUSY_STATE) || queryAll(BUSY_STATE, turn).some(isDrawn) || lineage(turn).slice(0, 4).some(statesWork));
}

/**
 * Whether a state attribute, whatever the site calls it, says that a turn is being written.
 * @param {Element} element
 */
function statesWork(element) {
  return [...element.attributes].some(({ name, value }) => /^data-.*(streaming|generating)=true$|^data-.*(state|status)=(streaming|generating|in[_-]progress)$/.test(`${name}=${value}`));
}

/**
 * How the composer's controls look. A page that names nothing still changes them while it answers.
 * @param {Element | null} composer
 */
export function dressOf(composer) {
  const controls = composer ? [composer, ...queryAll(BUTTON, composerScope(composer)).filter(isDrawn)] : [];
  return controls.map((control) => [isEnabled(control), control === composer ? '' : nameOf(control), control.querySelector('svg')?.innerHTML.length]).join();
}

/**
 * Whether something in the rows is named like a sign of work. Such names are not always taken off.
 * @param {Element[]} turns
 */
export function seemsBusy(turns) {
  return turns.flatMap((turn) => [turn, ...queryAll(':not(pre *, p *, li *, table *, svg *)', turn)])
    .some((element) => (element.matches('[role=progressbar]') || BUSY_HINTS.test(hintsOf(element))) && isDrawn(element));
}

/**
 * Whether the manifest's marker is on this answer, or only on earlier ones.
 * @param {Site} site
 * @param {Found | null} answer
 * @param {Node | null} prompt
 * @returns {'here' | 'elsewhere' | ''}
 */
export function finishedMarker(site, answer, prompt) {
  const markers = queryAll(anyOf(site.finished)).filter((marker) => marker.checkVisibility() || isDrawn(marker));
  const last = answer?.bodies.at(-1) ?? answer?.turns.at(-1);
  const turn = answer?.turnSelector ? answer.turns.at(-1) : last;
  /** @param {Element} marker */
  const marksIt = (marker) => last && turn && !marker.closest('pre')
    && (holds(marker, turn) || holds(turn, marker) || (precedes(turn, marker) && !marker.closest(anyOf(site.user_turn))));
  if (markers.some(marksIt)) return 'here';
  const earlier = markers.some((marker) => prompt && precedes(marker, prompt));
  return earlier ? 'elsewhere' : '';
}

/**
 * Whether a bar of controls follows the text, as on most sites once an answer is done.
 * @param {Found | null} answer
 */
export function hasActionBar(answer) {
  const last = answer?.bodies.at(-1);
  return Boolean(last && answer?.turns.flatMap((turn) => queryAll(CONTROL, turn)).some((control) => precedes(last, control) && control.checkVisibility()));
}

/**
 * What is on the page that reports a failure.
 * @param {Site} site
 * @param {Found | null} answer
 * @param {Node | null} prompt
 * @returns {{element: Element, text: string}[]}
 */
export function errorsShown(site, answer, prompt) {
  const named = anyOf(site.error);
  const turns = answer?.turns ?? [];
  /** @param {Element} element */
  const inTurn = (element) => turns.some((turn) => holds(turn, element));
  /** @param {Element} element */
  const inText = (element) => Boolean(element.closest('pre, code, .katex, .katex-error, [class*=markdown i] :is(p, li, td, blockquote), [class*=markdown-alert]'));
  const marked = queryAll(`${named}, ${ERROR_MARK}`).filter((element) => !inText(element) && !isAnnouncedMessage(element) && !(prompt && holds(element, prompt)) && !closestMatch(element, SIDE))
    .filter((element) => isShown(element) && !(prompt && precedes(element, prompt) && element.closest(anyOf(site.turn))))
    .map((element) => ({ element, text: shownText(element, CONTROL) }))
    .filter(({ element, text }) => {
      if (!text || element.matches(named)) return Boolean(text);
      const saysSo = /(?<! (no|not|without)) error(?! boundary) /.test(hintsOf(element)) || element.matches('[data-state=error], [data-status=error]');
      return inTurn(element) ? saysSo || element.matches('[role=alert]') : text.length < 500 && (saysSo || ERROR_WORDS.test(text));
    });
  // "Retry" is also in the bar of a good answer; beside a sentence about a failure it is an error.
  const retries = turns.flatMap((turn) => queryAll(BUTTON, turn)).filter((button) => RETRY_WORDS.test(nameOf(button)) && isShown(button));
  const offered = retries.flatMap((button) => lineage(button).slice(1, 3).filter(inTurn))
    .filter((element) => !answer?.bodySelector || !answer.bodies.some((body) => holds(element, body)))
    .filter((element) => queryAll(BUTTON, element).length === 1)
    .map((element) => ({ element, text: shownText(element, CONTROL) })).filter(({ text }) => text.length < 300 && ERROR_WORDS.test(text));
  return [...marked, ...offered];
}
