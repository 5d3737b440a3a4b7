// Reads the watched answer, with its citations, documents and extras.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, collapseSpaces, contains, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { escapeHtml, serialize } from '../../../internal/browser/dom/js/serialize.js';
import { isRendered, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { citationHtml, citationMarkers, citationsOf } from './citations.js';
import { documentsOf } from './documents.js';
import { describeExtra } from './extras.js';
import { countLeftOut } from './full-answer.js';
import { isCard } from './interface.js';
import { candidatesIn, choicesOffered } from './questions.js';
import { rawTextIn, withoutSpeakers } from './raw-text.js';
import { firstMatching } from './site.js';
import { observeExchange, watchedAnswer } from './watch.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('./citations.js').Citation} Citation */

/** @param {boolean} unanchored */
export function readReply(unanchored) {
  const observation = observeExchange(unanchored, true);
  const watched = watchedAnswer();
  if (!watched) return { observation, content: serialize([], {}) };
  const { site, answer, errors, prompt, isOld } = watched;
  const markers = new Set(citationMarkers(site, answer.turns));
  const card = anyOf(site.artifact_card);
  const choices = choicesOffered(answer);
  const candidates = candidatesIn(answer);
  const headings = new Map(candidates.map((box, i) => [answer.bodies.find((body) => contains(box, body)) ?? box, `<h2>Candidate ${i + 1} of ${candidates.length}</h2>`]));
  /** @param {Element} element */
  const numbersCandidate = (element) => candidates.some((box) => box !== element && contains(box, element)) && !element.closest('p, li, pre, td')
    && /^\p{L}+ [1-4A-D]$/u.test(collapseSpaces(element.textContent?.slice(0, 40)));
  /** @param {Element} element */
  const skip = (element) => answer.skip(element) || errors.includes(element) || element.matches(card) || choices.includes(element) || numbersCandidate(element);
  const content = serialize(answer.bodies, {
    rules: site,
    skip,
    lead: (element) => headings.get(element) ?? '',
    replace: (element) => (markers.has(element) ? citationHtml(element) : null),
    raw: (body) => (markers.size ? null : rawTextIn(body, skip, Boolean(answer.bodySelector))),
  });
  content.html = withoutSpeakers(content.html, answer, prompt);
  if (choices.length) content.html += `<ul>${choices.map((choice) => `<li>${escapeHtml(visibleLine(choice) || collapseSpaces(choice.getAttribute('value')))}</li>`).join('')}</ul>`;
  const citations = new Map([...markers].flatMap(citationsOf).filter(({ url, title }) => url || title).map((c) => [c.url || c.title, c]));
  return {
    observation,
    content,
    citations: [...citations.values()],
    artifacts: [...documentsOf(site, answer.rows), ...answer.extras.map(describeExtra)],
    leftOut: countLeftOut(answer, (element) => markers.has(element) || choices.includes(element) || element.matches(card) || isCard(element), isOld),
    candidates: candidates.length,
  };
}

/**
 * The links on a page of search results.
 * @param {Site} site
 * @returns {{links: Citation[], selector: string}}
 */
export function readResults(site) {
  /** @param {Element} link */
  const listed = (link) => link instanceof HTMLAnchorElement && isRendered(link) && !closestMatch(link, 'nav, [role=navigation], footer');
  const { elements, selector } = firstMatching(site.result, listed);
  const links = (selector ? elements : queryAll('a[href]').filter(listed)).map((link) => {
    const first = [...link.querySelectorAll('*')].find((element) => !element.children.length && visibleLine(element));
    const title = collapseSpaces(link.getAttribute('aria-label')) || visibleLine(first ?? link, CONTROL);
    return { url: /** @type {HTMLAnchorElement} */ (link).href, title };
  });
  return { links, selector };
}
