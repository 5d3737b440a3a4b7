// Copies a page's markup for a bug report, with nothing of the account in it.
import { childrenOf, closestMatch, parentOf, queryAll, shadowRoots } from '../../../internal/browser/dom/js/dom.js';
import { escapeHtml } from '../../../internal/browser/dom/js/serialize.js';

const INTERFACE_WORDS = 'a action actions add ai answer anything app artifact ask assistant attach author avatar bad bar block body bot box bubble btn button '
  + 'cancel card chat citation close closed code complete composer container content conversation copy delete dictate dislike done edit editor error false '
  + 'file files flex footer form generating good grid group header helpful hidden history human icon id input item items language like list loading main '
  + 'markdown menu message messages model more new off on open panel polite prompt prose query question reasoning regenerate reply response retry role root '
  + 'row search select send share sidebar source sources start state status stop streaming submit table text textarea thinking thought title to true turn '
  + 'type upload user voice wrapper your';
const FIXED_VALUE = /^(role|type|contenteditable|hidden|disabled|open|multiple|accept|dir|encoding)$/;
// Developers write these, but may build them from a title, a name or an id.
const DEVELOPERS_NAME = /^(class|part|slot|data-(test-?id|slot))$/;
const WORD = /\p{Lu}?[\p{Ll}\p{M}]+|[\p{L}\p{M}]+/gu;

/** @param {string} text */
function mask(text) {
  return text.replace(/[\p{L}\p{M}\p{S}]/gu, 'x').replace(/\p{N}/gu, '0');
}

/** @param {string} text */
function wordSetOf(text) {
  return new Set(text.match(WORD)?.map((word) => word.toLowerCase()));
}

/**
 * Whether a piece of a name is a counter, a hash or a token.
 * @param {string} piece
 */
export function looksGenerated(piece) {
  return /\d{4}|\d[a-z]+\d|^[0-9a-f]{8,}$/i.test(piece) || /[A-Z].?[A-Z].?[A-Z]/.test(piece) || (piece.length > 7 && /\d/.test(piece));
}

/** @param {import('./site.js').Site} site */
export function scrubbedPage(site) {
  const harmless = wordSetOf(`${INTERFACE_WORDS} ${Object.values(site).flat().join()}`);
  const labels = queryAll('[aria-label], [title], [alt], [placeholder]').flatMap((element) => ['aria-label', 'title', 'alt', 'placeholder'].map((name) => element.getAttribute(name)));
  const written = wordSetOf([document.title, ...labels, ...[document.body, ...shadowRoots()].flatMap(textsIn)].join(' '));
  /**
   * @param {string} value
   * @param {(word: string) => boolean} keep
   */
  const maskWords = (value, keep) => value.replace(/[\p{L}\p{M}\p{N}]+/gu, (piece) => (
    looksGenerated(piece) ? mask(piece) : piece.replace(WORD, (word) => (harmless.has(word.toLowerCase()) || keep(word.toLowerCase()) ? word : mask(word)))
  ));
  /** @param {Attr} attribute */
  const scrubbed = ({ name, value }) => {
    if (FIXED_VALUE.test(name)) return value;
    if (DEVELOPERS_NAME.test(name)) return maskWords(value, (word) => word.length < 3 || !written.has(word));
    if (!/^(id|name|for|placeholder|data-.*|aria-.*)$/.test(name)) return null;
    return /^\d{1,3}$/.test(value) ? value : maskWords(value.slice(0, 80), () => false).replace(/\p{N}|\p{So}/gu, mask);
  };
  /**
   * @param {Node} node
   * @returns {string}
   */
  const write = (node) => {
    if (node instanceof Text) return escapeHtml(mask(node.data));
    if (!(node instanceof Element) || node.matches('script, style, link, meta, noscript, template') || closestMatch(parentOf(node) ?? document, 'svg')) return '';
    const attributes = [...node.attributes].map((attribute) => [maskWords(attribute.name, () => true), scrubbed(attribute)])
      .filter(([, value]) => value !== null).map(([name, value]) => ` ${name}="${escapeHtml(value ?? '')}"`).join('');
    const hidden = getComputedStyle(node).display === 'none' ? ' style="display:none"' : '';
    const empty = node.matches('br, hr, img, input, source, wbr, col');
    return `<${node.localName}${attributes}${hidden}>${empty ? '' : `${childrenOf(node).map(write).join('')}</${node.localName}>`}`;
  };
  return `<!doctype html>\n<meta charset="utf-8">\n${write(document.body)}\n`;
}

/** @param {Node} root */
function textsIn(root) {
  const texts = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text = walker.nextNode(); text; text = walker.nextNode()) if (!text.parentElement?.matches('script, style')) texts.push(text.textContent);
  return texts;
}
