// Reads the watched answer, with its sources and any document beside it.
import { CONTROL } from '../../../internal/browser/page/js/code.js';
import { anyOf, closestMatch, queryAll, squeeze } from '../../../internal/browser/page/js/dom.js';
import { serialize } from '../../../internal/browser/page/js/serialize.js';
import { isDrawn, shownText } from '../../../internal/browser/page/js/sight.js';
import { artifactsOf } from './artifacts.js';
import { citationHtml, citationMarkers, citationsOf } from './citations.js';
import { rawTextIn, withoutSpeakers } from './raw-text.js';
import { firstMatching } from './site.js';
import { lookAtExchange, watchedAnswer } from './watch.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('./citations.js').Citation} Citation */

/** @param {boolean} unanchored */
export function readReply(unanchored) {
  const look = lookAtExchange(unanchored);
  const watched = watchedAnswer();
  if (!watched) return { look, content: serialize([], {}), citations: [], artifacts: [] };
  const { site, answer, errors, prompt } = watched;
  const markers = new Set(citationMarkers(site, answer.turns));
  const card = anyOf(site.artifact_card);
  const pictures = answer.turns.flatMap((turn) => queryAll('img[src]', turn)).filter((image) => image.clientWidth >= 100);
  /** @param {Element} element */
  const skip = (element) => answer.skip(element) || errors.includes(element) || element.matches(card);
  const content = serialize(answer.bodies.length ? answer.bodies : pictures, {
    rules: site,
    skip,
    replace: (element) => (markers.has(element) ? citationHtml(element) : null),
    raw: (body) => (markers.size ? null : rawTextIn(body, skip, Boolean(answer.bodySelector))),
  });
  content.html = withoutSpeakers(content.html, answer, prompt);
  const citations = new Map([...markers].flatMap(citationsOf).filter(({ url, title }) => url || title).map((c) => [c.url || c.title, c]));
  return { look, content, citations: [...citations.values()], artifacts: artifactsOf(site, answer.turns) };
}

/**
 * The links on a page of search results.
 * @param {Site} site
 * @returns {{links: Citation[], selector: string}}
 */
export function readResults(site) {
  /** @param {Element} link */
  const listed = (link) => link instanceof HTMLAnchorElement && isDrawn(link) && !closestMatch(link, 'nav, [role=navigation], footer');
  const { elements, selector } = firstMatching(site.result, listed);
  const links = (selector ? elements : queryAll('a[href]').filter(listed)).map((link) => {
    const first = [...link.querySelectorAll('*')].find((element) => !element.children.length && shownText(element));
    const title = squeeze(link.getAttribute('aria-label')) || shownText(first ?? link, CONTROL);
    return { url: /** @type {HTMLAnchorElement} */ (link).href, title };
  });
  return { links, selector };
}
