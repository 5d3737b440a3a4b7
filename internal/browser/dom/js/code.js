// Finds code blocks, which sites wrap in headers, buttons and line numbers.
import { anyOf, childrenOf, collapseSpaces, contains, hintsOf, outermost, parentOf, pathToRoot, queryAll } from './dom.js';
import { visibleLine } from './visibility.js';

/**
 * @typedef {object} CodeBlock
 * @property {Element} source contains the code and nothing else
 * @property {string} language
 */

export const CONTROL = 'button, [role=button], [role=toolbar], [role=menu], [role=tablist], [role=combobox]';
const CODE_SOURCE = 'pre, .cm-content';
const PROSE = 'p, li, h1, h2, h3, h4, h5, h6, table, blockquote';
const LANGUAGE_NAME = /^[\w#+.-]{1,20}( [\w#+.-]{1,12})?$/;

/**
 * Finds the code blocks in root, each under its outermost wrapper. A header that is beside its block and not inside it
 * maps to null.
 * @param {Element} root
 * @param {{code_block?: string[], code_language?: string[]}} rules
 * @returns {Map<Element, CodeBlock | null>}
 */
export function codeBlocksIn(root, rules) {
  /** @type {Map<Element, CodeBlock | null>} */
  const blocks = new Map();
  const [declared, label] = [anyOf(rules.code_block), anyOf(rules.code_language)];
  const anyBlock = `${declared}, ${CODE_SOURCE}`;
  const bare = queryAll('code', root).filter(standsAlone).filter((code) => !code.closest(anyBlock));
  const styled = outermost([root, ...queryAll('div', root)].filter((box) => isStyledAsCode(box, anyBlock) && !bare.some((code) => contains(box, code))));
  for (const found of [...outermost(root.matches(anyBlock) ? [root] : queryAll(anyBlock, root)), ...bare, ...styled]) {
    const source = sourceIn(found);
    const wrapper = found.matches(declared) ? found : wrapperOf(found, root);
    const header = wrapper === root ? null : headerBeside(wrapper);
    if (header) blocks.set(header, null);
    const labelled = wrapper.querySelector(label)?.textContent ?? languageAttribute(source, wrapper);
    const language = collapseSpaces(labelled ?? (header ? visibleLine(header, CONTROL) : textAround(source, wrapper)));
    blocks.set(wrapper, { source, language: LANGUAGE_NAME.test(language) && !/^code( snippet)?$/i.test(language) ? language.toLowerCase().replace(' ', '') : '' });
  }
  return blocks;
}

/**
 * A code element with no pre is a block if it is drawn as one or keeps its line breaks.
 * @param {Element} code
 */
function standsAlone(code) {
  const { display, whiteSpaceCollapse } = getComputedStyle(code);
  return display === 'block' || (whiteSpaceCollapse !== 'collapse' && /\S\s*\n\s*\S/.test(code.textContent ?? '') && !code.closest('p'));
}

/**
 * Whether a plain box is styled as code: a fixed-width font, with its spaces or its lines kept.
 * @param {Element} box
 * @param {string} anyBlock
 */
export function isStyledAsCode(box, anyBlock = CODE_SOURCE) {
  /** @param {Element | null} element */
  const isFixed = (element) => element !== null && /mono|courier|consol|menlo/i.test(getComputedStyle(element).fontFamily);
  if (box.localName !== 'div' || !isFixed(box) || isFixed(document.body) || box.closest(anyBlock) || box.querySelector(`${anyBlock}, ${PROSE}`)) return false;
  const children = [...box.children];
  // A box that also has the header is the wrapper, and its code is further in.
  if (children.length > 1 && children.length <= 3 && children[0].localName === 'div' && children[0].className !== children[1].className && isHeader(children[0]) && children[0].textContent?.trim()) return false;
  const lines = children.length > 1 && children.every((line) => line.localName === 'div');
  if (isHeader(box) && box.nextElementSibling && !/\n/.test(box.textContent ?? '')) return false;
  return Boolean(box.textContent?.trim()) && (getComputedStyle(box).whiteSpaceCollapse !== 'collapse' || lines || box.querySelector('br') !== null);
}

/** @param {Element} block */
function sourceIn(block) {
  const inner = queryAll(CODE_SOURCE, block).at(-1) ?? block;
  const codes = queryAll('code', inner);
  return codes.length === 1 ? codes[0] : inner;
}

/**
 * Climbs while the parent adds nothing but controls and a language's name.
 * @param {Element} block
 * @param {Element} root
 */
function wrapperOf(block, root) {
  let wrapper = block;
  for (let parent = parentOf(wrapper); wrapper !== root && parent && parent !== root; parent = parentOf(wrapper)) {
    const others = childrenOf(parent).filter((node) => node !== wrapper && node.textContent?.trim());
    const isDecoration = others.length <= 3 && others.every((node) => node instanceof Element && isHeader(node));
    if (parent.matches(`${PROSE}, td, th, ul, ol`) || !isDecoration) break;
    wrapper = parent;
  }
  return wrapper;
}

/** @param {Element} element */
function isHeader(element) {
  if (element.matches(CONTROL)) return true;
  if (element.matches(`${PROSE}, ${CODE_SOURCE}, code`) || element.querySelector(`${PROSE}, ${CODE_SOURCE}`)) return false;
  const text = visibleLine(element, CONTROL);
  const decorated = element.querySelector(CONTROL) || / (code|lang|language|header|banner|toolbar|copy|label) /.test(hintsOf(element));
  return !text || (LANGUAGE_NAME.test(text) && Boolean(decorated || /^[a-z][a-z0-9#+]*$/.test(text)));
}

/** @param {Element} wrapper */
function headerBeside(wrapper) {
  const before = wrapper.previousElementSibling;
  return before && (before.querySelector(CONTROL) || / (code|lang|language) /.test(hintsOf(before))) && isHeader(before) ? before : null;
}

/**
 * @param {Element} source
 * @param {Element} wrapper
 */
function languageAttribute(source, wrapper) {
  for (const element of pathToRoot(source).filter((ancestor) => contains(wrapper, ancestor))) {
    const named = element.getAttribute('data-language') ?? element.getAttribute('data-lang')
      ?? /(?:^|\s)(?:language|lang|highlight-source)-([\w#+.-]+)/.exec(element.getAttribute('class') ?? '')?.[1]
      ?? /^(\S+) code$/.exec(element.getAttribute('aria-label') ?? '')?.[1];
    if (named) return /^(unknown|undefined|null|none)$/.test(named) ? '' : named;
  }
  return wrapper.querySelector('[data-language]')?.getAttribute('data-language') ?? null;
}

/**
 * The first text in the wrapper that comes before the code and is not a control's.
 * @param {Element} source
 * @param {Element} wrapper
 */
function textAround(source, wrapper) {
  const walker = document.createTreeWalker(wrapper, NodeFilter.SHOW_TEXT);
  for (let text = walker.nextNode(); text && !source.contains(text); text = walker.nextNode()) {
    const parent = /** @type {Element} */ (text.parentElement);
    if (text.textContent?.trim() && !wrapper.contains(parent.closest(CONTROL)) && visibleLine(parent)) return text.textContent;
  }
  return '';
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isLineNumber(element, style) {
  if (!/^\s*\d[\d\s]*$/.test(element.textContent ?? '')) return false;
  // Where a whole line cannot be selected, a number in it is still code.
  const apart = style.userSelect === 'none' && getComputedStyle(parentOf(element) ?? element).userSelect !== 'none';
  return apart || / (line ?numbers?|lineno|gutter|ln) /.test(hintsOf(element));
}
