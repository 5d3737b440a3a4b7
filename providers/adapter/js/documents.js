// Finds the documents that go with an answer. Each has a card in the turn, and perhaps an open panel outside it.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, collapseSpaces, contains, outermost, parentOf, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { serialize } from '../../../internal/browser/dom/js/serialize.js';
import { isRendered, isVisible } from '../../../internal/browser/dom/js/visibility.js';
import { PROSE_BLOCK, isCard, isInterface } from './interface.js';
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
  const titles = cards.map((card) => collapseSpaces(leavesOf(card, () => false)[0]?.data).slice(0, 200) || collapseSpaces(card.getAttribute('title')) || 'untitled');
  const panel = cards.length ? firstMatching(site.artifact_panel, isRendered).elements[0] : null;
  return titles.map((title, i) => {
    const heading = headingOutside(title, turns, cards, site);
    // An open panel may show an earlier answer's document, so it must have this card's title, or this must be the only card.
    const alone = titles.length === 1 && !queryAll(anyOf(site.artifact_card)).some((card) => isRendered(card) && !contains(cards[0], card));
    const titled = panel && heading && pathToRoot(heading).slice(0, 5).some((ancestor) => contains(ancestor, panel) && !contains(ancestor, cards[i]));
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
  const transcript = pathToRoot(turns[0]).find((ancestor) => cards.every((card) => contains(ancestor, card)) && ancestor !== turns[0]);
  const leaf = leavesOf(document.body, skip).find((text) => collapseSpaces(text.data) === title && !(transcript && contains(transcript, text)));
  return leaf && (closestMatch(leaf, 'h1, h2, h3') ?? parentOf(leaf));
}

/**
 * The nearest box around a heading that has a document in it, and no part of the conversation.
 * @param {Element} heading
 * @param {Element} card
 */
function documentUnder(heading, card) {
  const box = pathToRoot(heading).find((ancestor) => queryAll(`${PROSE_BLOCK}, .cm-content`, ancestor).some((block) => !contains(block, heading) && isRendered(block)));
  return box && !contains(box, card) && !queryAll('*', box).some(isCard) ? [box] : [];
}
