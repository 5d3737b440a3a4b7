// Reports how each part of a page is found, for a person who is mending a manifest.
import { childrenOf, closestMatch, elementOf, holds, isSelector, lineage, parentOf, queryAll } from '../../../internal/browser/page/js/dom.js';
import { escapeHtml } from '../../../internal/browser/page/js/serialize.js';
import { isDrawn } from '../../../internal/browser/page/js/sight.js';
import { answerAfter } from './answer.js';
import { findFileInput } from './attachments.js';
import { composerScope, findSend, locateComposer } from './composer.js';
import { findModelPicker } from './models.js';
import { lastUserTurn } from './prompt-turn.js';
import { firstMatching } from './site.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {{selector: string, suggestion: string, found: boolean, invalid: string[]}} Part */

// Ids, counters and hashes differ from visit to visit, and may name an account.
const GENERATED = /\d{3}|[0-9a-f]{6}|[:@/]/i;

/**
 * A selector for an element from its stable attributes, that matches nothing which it should not.
 * @param {Element} element
 * @param {(match: Element) => boolean} fits
 */
function suggestSelector(element, fits) {
  /** @param {Element} target */
  const describe = (target) => [
    ...[...target.attributes]
      .filter(({ name, value }) => /^(data-|id$|name$|role$|type$|contenteditable$)/.test(name) && value.length < 40 && !GENERATED.test(name + value) && !/^\d+$/.test(value))
      .map(({ name, value }) => `${target.localName}[${name}="${CSS.escape(value)}"]`),
    ...[...target.classList].filter((name) => !GENERATED.test(name)).map((name) => `${target.localName}.${CSS.escape(name)}`),
    ...(target.matches('button[aria-label]') ? [`button[aria-label=${JSON.stringify(target.getAttribute('aria-label'))}]`] : []),
    target.localName,
  ];
  const own = describe(element);
  const nested = lineage(element).slice(1, 5).flatMap(describe).flatMap((outer) => own.map((inner) => `${outer} ${inner}`));
  return [...own, ...nested].filter(isSelector).find((selector) => {
    const matches = queryAll(selector).filter((match) => match === element || isDrawn(match));
    return matches.includes(element) && matches.every(fits);
  }) ?? '';
}

/**
 * @param {Site} site
 * @param {number} composerHandle
 * @returns {Record<string, Part>}
 */
export function inspectParts(site, composerHandle) {
  /** @type {Record<string, Part>} */
  const parts = {};
  for (const [name, selectors] of Object.entries(site)) {
    const { selector } = firstMatching(selectors, isDrawn);
    parts[name] = { selector, suggestion: '', found: Boolean(selector), invalid: (selectors ?? []).filter((given) => !isSelector(given)) };
  }
  /**
   * @param {string} name
   * @param {Element | null | undefined} element
   * @param {string} selector
   * @param {(match: Element) => boolean} [fits]
   */
  const report = (name, element, selector, fits = (match) => match === element) => {
    parts[name] = { ...parts[name], selector, found: Boolean(element), suggestion: element && !selector ? suggestSelector(element, fits) : '' };
  };
  const composer = locateComposer(site);
  report('composer', composer.element, composer.selector);
  const controls = { send: findSend(site, composerHandle), file_input: findFileInput(site, composerHandle), model_picker: findModelPicker(site) };
  for (const [name, { handle, selector }] of Object.entries(controls)) report(name, elementOf(handle), selector);

  const prompt = lastUserTurn(site, composer.element);
  const answer = answerAfter(site, prompt, composer.element, () => false);
  const [body] = answer?.bodies ?? [];
  const turn = body && answer?.turns.find((row) => holds(row, body));
  /** @param {Element | null | undefined} like @param {Element | null | undefined} unlike */
  const alike = (like, unlike) => (/** @type {Element} */ match) => lineage(match).length === lineage(like ?? match).length
    && !(unlike && (holds(match, unlike) || holds(unlike, match)));
  report('user_turn', prompt, parts.user_turn.selector, alike(prompt, body));
  report('turn', turn, answer?.turnSelector ?? '', alike(turn, prompt));
  report('body', body, answer?.bodySelector ?? '', alike(body, prompt));
  return parts;
}

/**
 * The page's markup with nothing of the account in it: no text, addresses, values or scripts.
 * @param {Site} site
 */
export function scrubbedPage(site) {
  const composer = locateComposer(site).element;
  const scope = composer && composerScope(composer);
  const known = Object.values(site).flat().join();
  /** @param {string} text */
  const blot = (text) => text.replace(/[\p{L}\p{M}\p{S}]/gu, 'x').replace(/\p{N}/gu, '0');
  /**
   * @param {Element} element
   * @param {Attr} attribute
   */
  const scrubbed = (element, { name, value }) => {
    if (/^(class|role|type|contenteditable|hidden|disabled|open|multiple|accept|dir|lang|encoding)$/.test(name)) return value;
    if (/^(aria-label|placeholder)$/.test(name)) {
      const plain = known.includes(value) || element === composer || (scope && holds(scope, element) && !/[.@\d]/.test(value));
      return plain ? value : blot(value);
    }
    if (!/^(id|name|for|data-.*|aria-.*)$/.test(name)) return null;
    const token = /^[\w:-]{0,48}$/.test(value) && (/^(id|name|for|aria-.*|data-.*(test-?id|role|state|type|slot|turn|row|streaming|style|copy))$/.test(name) || /^(true|false|)$/.test(value));
    return token || known.includes(`=${value}]`) ? value.replace(/[0-9a-f-]{8,}|\d{4,}/gi, blot) : blot(value.slice(0, 48));
  };
  /**
   * @param {Node} node
   * @returns {string}
   */
  const write = (node) => {
    if (node instanceof Text) return escapeHtml(blot(node.data));
    if (!(node instanceof Element) || node.matches('script, style, link, meta, noscript, template') || closestMatch(parentOf(node) ?? document, 'svg')) return '';
    const attributes = [...node.attributes].map((attribute) => [attribute.name, scrubbed(node, attribute)])
      .filter(([, value]) => value !== null).map(([name, value]) => ` ${name}="${escapeHtml(value ?? '')}"`).join('');
    const hidden = getComputedStyle(node).display === 'none' ? ' style="display:none"' : '';
    const empty = node.matches('br, hr, img, input, source, wbr, col');
    return `<${node.localName}${attributes}${hidden}>${empty ? '' : `${childrenOf(node).map(write).join('')}</${node.localName}>`}`;
  };
  return `<!doctype html>\n<meta charset="utf-8">\n${write(document.body)}\n`;
}
