// Finds the sources that an answer cites.
import { anyOf, collapseSpaces, hintsOf, outermost, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { escapeHtml } from '../../../internal/browser/dom/js/serialize.js';
import { isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';

/** @typedef {{title: string, url: string}} Citation */

/**
 * @param {Element} marker
 * @returns {Citation[]}
 */
export function citationsOf(marker) {
  const inside = [marker, ...queryAll('*', marker)];
  const label = inside.map((element) => element.getAttribute('aria-label') ?? element.getAttribute('title')).find(Boolean);
  const sources = inside.flatMap((element) => {
    const stored = [...element.attributes].find(({ name, value }) => /^data-.*(url|href)$/.test(name) && /^https?:/.test(value))?.value;
    const url = element instanceof HTMLAnchorElement && /^https?:/.test(element.href) ? element.href : stored;
    return url ? [{ url, title: collapseSpaces(element.getAttribute('title') ?? element.getAttribute('aria-label')) || visibleLine(element) }] : [];
  });
  return sources.length ? sources : [{ url: '', title: collapseSpaces(label).replace(/^\d+: /, '') || visibleLine(marker) }];
}

/**
 * @param {import('./site.js').Site} site
 * @param {Element[]} turns
 */
export function citationMarkers(site, turns) {
  const named = turns.flatMap((turn) => queryAll(anyOf(site.citation), turn));
  const alike = () => turns.flatMap((turn) => queryAll(':not(pre *, svg *, .katex *)', turn)).filter(looksCited);
  return outermost((named.length ? named : alike()).filter(isVisible));
}

/** @param {Element} element */
function looksCited(element) {
  const number = () => /^\[?\d{1,3}\]?$/.test(collapseSpaces(element.textContent));
  const linked = () => Boolean(citationsOf(element)[0].url);
  // A box of prose may be named for the citations that it has.
  if (/ (citations?|cite|sources?|footnote) /.test(hintsOf(element)) && !element.querySelector('p, pre, table') && !element.matches('p')) return linked() || number();
  if (element.matches('sup, a:has(sup)')) return linked();
  if (!element.matches('a[href^=http]') || element.closest('td, th')) return false;
  // A pill is a link in a box of its own.
  const wrapper = element.parentElement?.childNodes.length === 1 ? element.parentElement : element;
  return number() || / (pill|chip|inline flex) /.test(hintsOf(wrapper));
}

/**
 * The HTML that replaces a marker in the text, or null if its own link will do.
 * @param {Element} marker
 */
export function citationHtml(marker) {
  if (marker.matches('a[href]') || marker.querySelector('a[href]')) return null;
  const [{ url }] = citationsOf(marker);
  const text = escapeHtml(visibleLine(marker, 'mat-icon'));
  if (url) return `<a href="${escapeHtml(url)}">${text || 'source'}</a>`;
  return /^\[?\d+\]?$/.test(text) ? `[${text.replace(/\D/g, '')}]` : '';
}
