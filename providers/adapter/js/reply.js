// Reads the watched answer, with its sources and any document beside it.
import { CONTROL } from '../../../internal/browser/page/js/code.js';
import { anyOf, closestMatch, hintsOf, outermost, queryAll, squeeze } from '../../../internal/browser/page/js/dom.js';
import { escapeHtml, serialize } from '../../../internal/browser/page/js/serialize.js';
import { isDrawn, isShown, shownText } from '../../../internal/browser/page/js/sight.js';
import { isInterface } from './chrome.js';
import { firstMatching } from './site.js';
import { lookAtExchange, watchedAnswer } from './watch.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {import('../../../internal/browser/page/js/serialize.js').Content} Content */
/** @typedef {{title: string, url: string}} Citation */

/**
 * @param {Element} marker
 * @returns {Citation[]}
 */
function citationsOf(marker) {
  const inside = [marker, ...queryAll('*', marker)];
  const label = inside.map((element) => element.getAttribute('aria-label') ?? element.getAttribute('title')).find(Boolean);
  const sources = inside.flatMap((element) => {
    const stored = [...element.attributes].find(({ name, value }) => /^data-.*(url|href)$/.test(name) && /^https?:/.test(value))?.value;
    const url = element instanceof HTMLAnchorElement && /^https?:/.test(element.href) ? element.href : stored;
    return url ? [{ url, title: squeeze(element.getAttribute('title') ?? element.getAttribute('aria-label')) || shownText(element) }] : [];
  });
  return sources.length ? sources : [{ url: '', title: squeeze(label).replace(/^\d+: /, '') || shownText(marker) }];
}

/**
 * @param {Site} site
 * @param {Element[]} turns
 */
function citationMarkers(site, turns) {
  const named = turns.flatMap((turn) => queryAll(anyOf(site.citation), turn));
  const alike = () => turns.flatMap((turn) => queryAll('sup:has(a[href]), a[href]:has(sup), [class*=cit i], [class*=source i], [data-testid*=cit i]', turn))
    .filter((element) => element.matches('sup, a:has(sup)') || / (citations?|cite|sources?) /.test(hintsOf(element)))
    .filter((element) => !element.closest('pre') && citationsOf(element)[0].url);
  return outermost((named.length ? named : alike()).filter(isShown));
}

/**
 * @param {Site} site
 * @param {Element[]} turns
 * @returns {{title: string, content: Content | null}[]}
 */
function artifactsOf(site, turns) {
  const cards = outermost(turns.flatMap((turn) => queryAll(`${anyOf(site.artifact_card)}, iframe`, turn)).filter(isShown));
  const titles = cards.map((card) => {
    const first = [...card.querySelectorAll('*')].find((element) => !element.children.length && shownText(element));
    return shownText(first ?? card).slice(0, 200) || squeeze(card.getAttribute('title')) || 'untitled';
  });
  // A panel that no card of this turn opened belongs to an earlier answer.
  const panel = cards.length ? firstMatching(site.artifact_panel, isDrawn).elements[0] : null;
  const opened = titles.findLastIndex((title) => squeeze(panel?.textContent).toLowerCase().includes(title.toLowerCase()));
  const shown = opened < 0 && titles.length === 1 ? 0 : opened;
  return titles.map((title, i) => ({ title, content: panel && i === shown ? serialize([panel], { rules: site, skip: isInterface }) : null }));
}

/** @param {boolean} unanchored */
export function readReply(unanchored) {
  const look = lookAtExchange(unanchored);
  const watched = watchedAnswer();
  if (!watched) return { look, content: serialize([], {}), citations: [], artifacts: [] };
  const { site, answer, errors } = watched;
  const markers = new Set(citationMarkers(site, answer.turns));
  const card = anyOf(site.artifact_card);
  const pictures = answer.turns.flatMap((turn) => queryAll('img[src]', turn)).filter((image) => image.clientWidth >= 100);
  const content = serialize(answer.bodies.length ? answer.bodies : pictures, {
    rules: site,
    skip: (element) => answer.skip(element) || errors.includes(element) || element.matches(card),
    replace(element) {
      if (!markers.has(element) || element.matches('a[href]') || element.querySelector('a[href]')) return null;
      const [{ url }] = citationsOf(element);
      const text = escapeHtml(shownText(element, 'mat-icon'));
      if (url) return `<a href="${escapeHtml(url)}">${text || 'source'}</a>`;
      return /^\d+$/.test(text) ? `[${text}]` : '';
    },
  });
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
