// Documents beside an answer: a card in the turn, and perhaps an open panel outside it.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, holds, lineage, outermost, parentOf, queryAll, squeeze } from '../../../internal/browser/dom/js/dom.js';
import { serialize } from '../../../internal/browser/dom/js/serialize.js';
import { isRendered, isVisible } from '../../../internal/browser/dom/js/sight.js';
import { PROSE_BLOCK, isCard, isInterface } from './chrome.js';
import { leavesOf } from './leaves.js';
import { firstMatching } from './site.js';

/** @typedef {import('./site.js').Site} Site */

/**
 * @param {Site} site
 * @param {Element[]} turns
 * @returns {{title: string, content: import('../../../internal/browser/dom/js/serialize.js').Content | null}[]}
 */
export function documentsOf(site, turns) {
  const named = turns.flatMap((turn) => queryAll(anyOf(site.artifact_card), turn)).filter((card) => isVisible(card) && !card.matches('iframe'));
  const cards = outermost(named.length ? named : turns.flatMap((turn) => queryAll('*', turn)).filter(isCard).filter(isVisible));
  const titles = cards.map((card) => squeeze(leavesOf(card, () => false)[0]?.data).slice(0, 200) || squeeze(card.getAttribute('title')) || 'untitled');
  const panel = cards.length ? firstMatching(site.artifact_panel, isRendered).elements[0] : null;
  return titles.map((title, i) => {
    const heading = headingOutside(title, turns, cards, site);
    // An open panel may show an earlier answer's document, so it needs this card's title or no rival.
    const alone = titles.length === 1 && !queryAll(anyOf(site.artifact_card)).some((card) => isRendered(card) && !holds(cards[0], card));
    const titled = panel && heading && lineage(heading).slice(0, 5).some((around) => holds(around, panel) && !holds(around, cards[i]));
    const roots = panel ? (titled || alone ? [panel] : []) : heading ? documentUnder(heading, cards[i]) : [];
    /** @param {Element} element */
    const skip = (element) => isInterface(element) || (element === heading && !element.matches('h1'));
    return { title, content: roots.length && titles.lastIndexOf(title) === i ? serialize(roots, { rules: site, skip }) : null };
  });
}

/**
 * Where a card's title is shown again, away from the transcript.
 * @param {string} title
 * @param {Element[]} turns
 * @param {Element[]} cards
 * @param {Site} site
 */
function headingOutside(title, turns, cards, site) {
  /** @param {Element} element */
  const skip = (element) => turns.includes(element) || isCard(element) || element.matches(`nav, a, ${CONTROL}, ${anyOf(site.turn)}, ${anyOf(site.user_turn)}`);
  const transcript = lineage(turns[0]).find((around) => cards.every((card) => holds(around, card)) && around !== turns[0]);
  const leaf = leavesOf(document.body, skip).find((text) => squeeze(text.data) === title && !(transcript && holds(transcript, text)));
  return leaf && (closestMatch(leaf, 'h1, h2, h3') ?? parentOf(leaf));
}

/**
 * The nearest box around a heading that has a document in it, and no part of the conversation.
 * @param {Element} heading
 * @param {Element} card
 */
function documentUnder(heading, card) {
  const box = lineage(heading).find((around) => queryAll(`${PROSE_BLOCK}, .cm-content`, around).some((block) => !holds(block, heading) && isRendered(block)));
  return box && !holds(box, card) && !queryAll('*', box).some(isCard) ? [box] : [];
}
