// Reads a whole conversation, also from a list that keeps only some of its turns in the document.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, inPageOrder, pathToRoot } from '../../../internal/browser/dom/js/dom.js';
import { escapeHtml, serialize } from '../../../internal/browser/dom/js/serialize.js';
import { forgetLayout, isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { answerOf } from './answer.js';
import { citationHtml, citationMarkers } from './citations.js';
import { describeExtra, extrasIn } from './extras.js';
import { isInterface } from './interface.js';
import { digestOf, leavesOf, textOf } from './leaves.js';
import { rowKeyOf } from './prompt-turn.js';
import { firstMatching } from './site.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {{element: Element, speaker: 'user' | 'assistant'}} Turn */

/** @param {Site} site */
function turnsShown(site) {
  const shown = (/** @type {Element} */ element) => isRendered(element) && !closestMatch(element, anyOf(site.artifact_panel));
  const prompts = new Set(firstMatching(site.user_turn, shown).elements);
  /** @type {Turn[]} */
  const turns = inPageOrder([...prompts, ...firstMatching(site.turn, shown).elements]).map((element) => ({ element, speaker: prompts.has(element) ? 'user' : 'assistant' }));
  const scrolls = (/** @type {Element} */ box) => /auto|scroll/.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight;
  return { turns, scroller: (turns[0] && pathToRoot(turns[0].element).slice(1).find(scrolls)) ?? document.scrollingElement ?? document.body };
}

/** @param {Turn} turn */
const identityOf = ({ element, speaker }) => `${speaker} ${rowKeyOf(element)} ${digestOf(textOf(leavesOf(element, (inner) => inner.matches(CONTROL))))}`;

/**
 * Scrolls to the top, and returns what changes if that loads earlier turns.
 * @param {Site} site
 */
export function scrollToStart(site) {
  const { turns, scroller } = turnsShown(site);
  const before = scroller.scrollTop;
  scroller.scrollTo({ top: -scroller.scrollHeight, behavior: 'instant' });
  forgetLayout();
  anchor = null;
  return turns.length ? `${identityOf(turns[0])} ${before} ${scroller.scrollHeight}` : '';
}

/** @type {{identity: string, bottom: number} | null} the last turn that was read, and where it was left */
let anchor = null;

/**
 * @param {Site} site
 * @param {Turn} turn
 */
function readTurn(site, { element, speaker }) {
  const extras = extrasIn(site, [element]).map(describeExtra).map(({ kind, title }) => `<p>[${kind}: ${escapeHtml(title)}]</p>`).join('');
  const answer = speaker === 'assistant' ? answerOf({ site, prompt: null, composer: null, isOld: () => false }, [element], anyOf(site.turn)) : null;
  const markers = new Set(answer ? citationMarkers(site, [element]) : []);
  const content = serialize(answer?.bodies ?? [element], {
    rules: site,
    skip: answer?.skip ?? ((inner) => isInterface(inner) || inner.matches(`${anyOf(site.chip)}, ${anyOf(site.leave_out)}`)),
    replace: (inner) => (markers.has(inner) ? citationHtml(inner) : null),
  });
  return { speaker, content: { ...content, html: content.html + extras } };
}

/**
 * Reads the turns after those that it last read, and scrolls on, but never past the last of them.
 * @param {Site} site
 */
export function readNextTurns(site) {
  const { turns, scroller } = turnsShown(site);
  const last = anchor;
  // Two turns may say the same, so the place decides between them.
  const distance = (/** @type {Turn} */ turn) => Math.abs(turn.element.getBoundingClientRect().bottom - (last?.bottom ?? 0));
  const known = last && turns.filter((turn) => identityOf(turn) === last.identity).sort((a, b) => distance(a) - distance(b))[0];
  if (!turns.length || (last && !known)) return { lost: true };
  const fresh = turns.slice(known ? turns.indexOf(known) + 1 : 0).map((turn) => readTurn(site, turn));
  const newest = turns[turns.length - 1];
  const before = scroller.scrollTop;
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  scroller.scrollBy({ top: Math.max(0, newest.element.getBoundingClientRect().bottom - top - 20), behavior: 'instant' });
  forgetLayout();
  anchor = { identity: identityOf(newest), bottom: newest.element.getBoundingClientRect().bottom };
  const left = getComputedStyle(scroller).flexDirection === 'column-reverse' ? -scroller.scrollTop : scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
  return { turns: fresh, moved: Math.abs(scroller.scrollTop - before) >= 1, atEnd: left < 2 };
}
