// Finds the parts of an answer that are not text: pictures, files, drawings and frames.
import { CONTROL } from '../../../internal/browser/dom/js/code.js';
import { anyOf, closestMatch, collapseSpaces, contains, hasMatch, hintsOf, parentOf, pathToRoot, queryAll, textWithin } from '../../../internal/browser/dom/js/dom.js';
import { handleOf } from '../../../internal/browser/dom/js/handles.js';
import { FORMULA } from '../../../internal/browser/dom/js/maths.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { PROSE_BLOCK } from './interface.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {'picture' | 'file' | 'drawing' | 'frame'} Kind */
/**
 * The box is the element with its caption or card.
 * @typedef {{kind: Kind, element: Element, box: Element}} Extra
 */

const CANDIDATE = 'img, [role=img], [style*=background-image], svg, canvas, iframe, object, embed, video, audio, textarea, a[href], a[download], '
  + 'button, [role=button], [class*=file i], [class*=attachment i], [data-testid*=file i]';
const DECORATION_HINTS = / (avatar|favicon|icon|logo|emoji|spinner|loader|lottie|citations?|sources?) /;
const FILE_NAME = /[^\s/\\:"'<>|()]+\.(csv|tsv|xlsx?|docx?|pptx?|od[tsp]|pdf|txt|md|rtf|json|jsonl|xml|ya?ml|html?|zip|gz|tar|7z|png|jpe?g|gif|webp|svg|mp[34]|wav|ics|py|ipynb|js|ts|go|sh|sql|parquet|bin)(?![\w.])/i;

/**
 * @param {Element} element
 * @param {Element} row
 */
function isDecoration(element, row) {
  const around = pathToRoot(element).slice(0, 4).filter((outer) => contains(row, outer) && outer !== row && !hasMatch(outer, PROSE_BLOCK));
  return around.some((outer) => DECORATION_HINTS.test(hintsOf(outer))) || /\b(avatar|logo|favicon|profile (picture|photo))\b/i.test(element.getAttribute('alt') ?? '');
}

/** @param {Element} element */
function isLarge(element) {
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height) >= 32 && Math.max(width, height) >= 80;
}

/** @param {HTMLImageElement} image */
function isPicture(image) {
  const written = image.closest('p, li, td, figure') !== null;
  // An image that has not loaded has no size, so its position and its alt text decide.
  if (!image.naturalWidth && !image.hasAttribute('width')) return (written && !image.closest('a, button')) || /\s/.test(image.alt.trim()) || FILE_NAME.test(image.alt);
  return isLarge(image) || (written && image.width > 24) || (image.width > 24 && image.naturalWidth >= 256 && image.naturalWidth !== image.naturalHeight);
}

/** @param {Element} svg */
function isDrawing(svg) {
  if (!isLarge(svg) || svg.parentElement?.closest('svg')) return false;
  if (svg.querySelector('text, foreignObject')) return true;
  const [, , width = Infinity, height = Infinity] = (svg.getAttribute('viewBox') ?? '').split(/[\s,]+/).map(Number);
  const sized = svg.hasAttribute('viewBox') || svg.hasAttribute('width') || svg.hasAttribute('style');
  return sized && Math.max(width, height) > 64 && !svg.querySelector(':scope > use') && !closestMatch(svg, `${CONTROL}, a, [aria-hidden=true]`)
    && (svg.querySelectorAll('path, rect, circle, ellipse, line, polyline, polygon, image').length > 1 || svg.matches('[role], [aria-label], [width]'));
}

/** @param {Element} element */
function offersFile(element) {
  if (element.matches('a[download], a[href^="sandbox:"], a[href^="blob:"], a[href^="data:"], a[href^="attachment:"]')) return true;
  const text = collapseSpaces(textWithin(element));
  if (text.length > 120 || element.querySelector('pre, table') || closestMatch(element, 'pre, code')) return false;
  const named = FILE_NAME.test(`${text} ${element.getAttribute('aria-label') ?? ''}`);
  const hints = pathToRoot(element).slice(0, 3).map(hintsOf).join('');
  // A link in a sentence is in the text, with its address.
  if (element.matches('a')) return !element.closest('p, li, td') && (named || / (file|attachment|download) /.test(hints));
  if (element.matches(CONTROL)) return named || (/^\P{L}*download\s+(?!(the )?(code|table|image|picture|as|chat|conversation)\b)\S/iu.test(text)) || (/ download (button|file) /.test(hints) && text !== '');
  return named && / (file|attachment) /.test(hintsOf(element)) && !element.querySelector('a, button') && !closestMatch(element, 'p, [class*=code i]');
}

/**
 * @param {Element} element
 * @param {Element} row
 * @returns {Kind | null}
 */
function extraKindOf(element, row) {
  if (element.matches('iframe, object, embed')) return isLarge(element) || element.hasAttribute('title') ? 'frame' : null;
  if (element.matches('video, audio')) return 'file';
  if (element instanceof HTMLTextAreaElement) return element.value.trim() && !element.closest('.monaco-editor, .cm-editor') ? 'file' : null;
  if (element instanceof HTMLImageElement) return element.currentSrc || element.src ? (isPicture(element) && !isDecoration(element, row) ? 'picture' : null) : null;
  if (element.matches('svg, canvas')) {
    return (element.matches('svg') ? isDrawing(element) : isLarge(element)) && !isDecoration(element, row) && !closestMatch(element, FORMULA) ? 'drawing' : null;
  }
  if (element.matches('[role=img], [style*=background-image]') && backgroundOf(element)) return isLarge(element) && !isDecoration(element, row) ? 'picture' : null;
  return offersFile(element) && !element.querySelector('img[width], svg text') ? 'file' : null;
}

/** @param {Element} element */
function backgroundOf(element) {
  return /^url\("(.*)"\)$/.exec(getComputedStyle(element).backgroundImage)?.[1] ?? '';
}

/**
 * A file's card, which also gives its type and size.
 * @param {Element} element
 * @param {Element} row
 */
function cardOf(element, row) {
  /** @param {Element} ancestor */
  const addsLittle = (ancestor) => ancestor !== row && contains(row, ancestor) && !ancestor.matches(PROSE_BLOCK) && collapseSpaces(textWithin(ancestor)).length < collapseSpaces(textWithin(element)).length + 60;
  return pathToRoot(element).slice(1, 5).filter(addsLittle).findLast((ancestor) => / (file|attachment|download) /.test(hintsOf(ancestor))) ?? element;
}

/**
 * @param {Site} site
 * @param {Element[]} rows
 * @returns {Extra[]}
 */
export function extrasIn(site, rows) {
  const cited = anyOf(site.citation);
  /** @type {Extra[]} */
  const extras = [];
  for (const row of rows) {
    for (const element of [...(row.matches(CANDIDATE) ? [row] : []), ...queryAll(CANDIDATE, row)]) {
      const kind = extraKindOf(element, row);
      if (!kind || !isRendered(element.matches('audio') ? parentOf(element) ?? element : element) || closestMatch(element, cited)) continue;
      const last = extras.at(-1);
      // A link around a picture, or a second link to the same file, is not a separate file.
      if (last?.kind === 'file' && kind !== 'file' && contains(last.element, element)) extras.pop();
      else if (last && contains(last.box, element)) {
        if (last.kind === 'file' && !addressOf(last.element) && addressOf(element)) last.element = element;
        continue;
      }
      extras.push({ kind, element, box: kind === 'file' ? cardOf(element, row) : element });
    }
  }
  const shown = new Set(extras.filter(({ kind }) => kind !== 'file').map(({ element }) => addressOf(element)).filter(Boolean));
  return extras.filter(({ kind, element }) => kind !== 'file' || !shown.has(addressOf(element)));
}

/**
 * Whether an extra is a separate item, and not a link or a picture within the text.
 * @param {Extra} extra
 */
export function isSeparate({ element, kind }) {
  return !element.parentElement?.closest('p, li, td') || (kind === 'picture' && !/^https?:/.test(addressOf(element)));
}

/** @param {Element} element */
export function addressOf(element) {
  if (element instanceof HTMLImageElement || element instanceof HTMLMediaElement) return element.currentSrc || element.src;
  const given = ['href', 'src', 'data'].map((name) => element.getAttribute(name)).find(Boolean);
  return given ? URL.parse(given, document.baseURI)?.href ?? given : backgroundOf(element);
}

/**
 * @param {Extra} extra
 * @returns {{kind: Kind, title: string, url: string, text: string, handle: number, downloads: boolean}} downloads says that a press saves it
 */
export function describeExtra({ kind, element, box }) {
  const address = addressOf(element);
  const path = /^(https?|sandbox):/.test(address) ? URL.parse(address)?.pathname.split(/[/=]/).at(-1) ?? '' : '';
  const labels = ['download', 'alt', 'aria-label', 'title'].map((name) => element.getAttribute(name));
  const shown = kind === 'file' && !element.matches('textarea') ? [visibleLine(box), markupName(element)] : [];
  const named = kind === 'file' ? [labels[0], ...[...shown, path].map((text) => FILE_NAME.exec(text)?.[0])] : [];
  const caption = element.closest('figure')?.querySelector('figcaption')?.textContent;
  const title = [...named, ...shown, ...labels, caption, element.querySelector(':scope > title')?.textContent, path].map(collapseSpaces).find(Boolean) ?? kind;
  const words = element.matches('svg') ? queryAll('text, foreignObject', element).map((label) => visibleLine(label)).filter(Boolean).join('\n') : '';
  const button = kind === 'file' && !address ? [element, ...queryAll(CONTROL, box)].find((control) => control.matches(CONTROL) && /\bdownload\b/i.test(markupName(control) + hintsOf(control))) : null;
  return {
    kind,
    title: title.slice(0, 200),
    // A data URL contains the whole file, so it is cut.
    url: address.startsWith('data:') ? `${address.split(',')[0].slice(0, 60)},…` : address.slice(0, 2000),
    text: element instanceof HTMLTextAreaElement ? element.value : words,
    handle: handleOf(button ?? element),
    downloads: address.startsWith('sandbox:') || Boolean(button),
  };
}
