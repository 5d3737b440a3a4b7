// Writes what is visible as plain HTML, and sets aside the text that is not.
import { CONTROL, codeBlocksIn, isLineNumber } from './code.js';
import { anyOf, childrenOf, closestMatch, outermost, parentOf, queryAll } from './dom.js';
import { FORMULA, formulaOf, fractionOf } from './maths.js';
import { headingLevel, roleOf } from './roles.js';
import { SCREEN_READER_ONLY, enter, gapsOf, hiddenReason, isRendered, sightIn } from './sight.js';

/** @typedef {import('./sight.js').Sight} Sight */
/** @typedef {{text: string, how: string, interface: boolean}} HiddenText */
/** @typedef {{html: string, url: string, hidden: HiddenText[]}} Content */

/**
 * @typedef {object} Reading
 * @property {(element: Element) => boolean} [skip] says what to leave out
 * @property {(element: Element) => string | null} [replace] gives HTML to stand for an element
 * @property {(element: Element) => string} [lead] gives HTML to stand before an element
 * @property {(root: Element) => Element | null} [raw] gives the element of a root whose text is to be kept exactly
 * @property {{code_block?: string[], code_language?: string[], inline_code?: string[]}} [rules]
 */

export const NOT_CONTENT = 'script, style, noscript, template, head, svg, canvas, video, audio, object, embed, iframe, textarea, select, '
  + 'mat-icon, .material-icons, [class*=material-symbols], .google-symbols';
export const HIDDEN_INTERFACE = `${SCREEN_READER_ONLY}, ${CONTROL}, details, dialog, nav, label, [popover], [aria-live], `
  + '[role=dialog], [role=tooltip], [role=tabpanel], [role=listbox], [role=status], [data-state=closed], '
  + '[role=menu], [inert], a[href^="#"], [class*=tooltip i], [class*=dropdown i], [class*=menu i], [class*=modal i], [class*=popover i]';
const KEPT_TAGS = new Set(('p h1 h2 h3 h4 h5 h6 ul ol li blockquote table thead tbody tfoot tr th td caption dl dt dd '
  + 'strong b em i del s sub sup code kbd a').split(' '));
/** @type {Record<string, string>} */
const TAG_FOR_ROLE = { table: 'table', grid: 'table', row: 'tr', cell: 'td', gridcell: 'td', columnheader: 'th', rowheader: 'td', list: 'ul', listitem: 'li' };
/** @type {Record<string, string[]>} */
const KEPT_ATTRIBUTES = { ol: ['start'], td: ['colspan', 'rowspan', 'align'], th: ['colspan', 'rowspan', 'align'] };
// Only rows or items may stand directly in these, so wrappers inside them are dropped.
const STRICT_PARENT = /^(ul|ol|table|thead|tbody|tfoot|tr)$/;

/** @param {string} text */
export function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

class Writer {
  /** @param {Reading} reading */
  constructor(reading) {
    this.reading = reading;
    this.inlineCode = anyOf(reading.rules?.inline_code);
    /** @type {string[]} */
    this.html = [];
    /** @type {HiddenText[]} */
    this.hidden = [];
    /** @type {HiddenText | null} */
    this.hiddenRun = null;
    /** @type {ReturnType<typeof codeBlocksIn>} */
    this.codeBlocks = new Map();
  }

  /**
   * Reports whether the text is visible. Neighbouring hidden pieces are kept as one text.
   * @param {Text} text
   * @param {Sight} sight
   */
  sees(text, sight) {
    const how = hiddenReason(text, sight);
    if (this.hiddenRun && (how === this.hiddenRun.how || !text.data.trim())) {
      this.hiddenRun.text += text.data;
    } else if (text.data.trim()) {
      this.hiddenRun = how ? { text: text.data, how, interface: closestMatch(text, HIDDEN_INTERFACE) !== null } : null;
      if (this.hiddenRun) this.hidden.push(this.hiddenRun);
    }
    return !how;
  }

  /**
   * @param {Node} node
   * @param {Sight} outer
   * @param {string} parentTag the last tag written around it
   */
  node(node, outer, parentTag) {
    if (node instanceof Text) this.text(node, outer, parentTag);
    if (!(node instanceof Element) || node.matches(NOT_CONTENT)) return;
    if (this.reading.lead) this.html.push(this.reading.lead(node));
    const sight = enter(node, outer);
    const stand = sight.hidden ? null : this.reading.replace?.(node);
    if (typeof stand === 'string') this.html.push(stand);
    else if (this.reading.skip?.(node)) return;
    else if (sight.hidden) this.children(node, sight, parentTag);
    else if (!this.special(node, outer, sight)) this.element(node, sight, parentTag);
  }

  /**
   * @param {Element} element
   * @param {Sight} sight
   * @param {string} parentTag
   */
  children(element, sight, parentTag) {
    for (const child of childrenOf(element)) this.node(child, sight, parentTag);
    if (this.hiddenRun && sight.style.display !== 'inline') this.hiddenRun.text += '\n';
  }

  /**
   * @param {Text} text
   * @param {Sight} sight
   * @param {string} parentTag
   */
  text(text, sight, parentTag) {
    if (!this.sees(text, sight)) return;
    const html = escapeHtml(text.data);
    const betweenBlocks = () => !text.data.trim() && [text.previousSibling, text.nextSibling].some(
      (sibling) => !sibling || (sibling instanceof Element && !getComputedStyle(sibling).display.startsWith('inline')),
    );
    const breaks = html.includes('\n') && sight.style.whiteSpaceCollapse !== 'collapse' && parentTag !== 'code' && !betweenBlocks();
    if (!breaks) this.html.push(html);
    else this.html.push((text.previousSibling?.nodeName === 'BR' ? html.replace(/^\n/, '') : html).replaceAll('\n', '<br>'));
  }

  /**
   * Writes an element whose children are not walked, and reports whether it was one.
   * @param {Element} element
   * @param {Sight} outer
   * @param {Sight} sight
   */
  special(element, outer, sight) {
    const block = this.codeBlocks.get(element);
    const formula = element.matches(FORMULA) ? formulaOf(element) : fractionOf(element, sight.style);
    if (block) {
      const language = block.language && ` class="language-${escapeHtml(block.language)}"`;
      const shown = this.code(block.source, block.source === element ? outer : sightIn(parentOf(block.source)));
      // Where spaces collapse, a page indents with no-break spaces.
      const code = getComputedStyle(block.source).whiteSpaceCollapse === 'collapse' ? shown.replaceAll('\u00a0', ' ') : shown;
      if (code.trim()) this.html.push(`<pre><code${language}>${escapeHtml(code)}</code></pre>`);
    } else if (formula) {
      const tag = formula.block ? 'div' : 'span';
      if (showsText(element, sight)) this.html.push(`<${tag} data-math="${formula.block ? 'block' : 'inline'}">${escapeHtml(formula.tex)}</${tag}>`);
      else this.hidden.push({ text: formula.tex, how: 'visibility', interface: false });
    } else if (element instanceof HTMLImageElement) {
      // Icons and tracking pixels are not content, and their alternative text cannot be seen.
      if (element.width > 24 && sight.style.visibility === 'visible' && /^https?:/.test(element.src)) {
        this.html.push(`<img src="${escapeHtml(element.src)}" alt="${escapeHtml(element.alt)}">`);
      }
    } else if (element instanceof HTMLInputElement) {
      if (element.type === 'checkbox' && element.closest('li')) this.html.push(`<input type="checkbox"${element.checked ? ' checked' : ''}>`);
    } else if (element.matches('br, hr')) {
      this.html.push(`<${element.localName}>`);
    } else {
      return block === null;
    }
    return true;
  }

  /**
   * @param {Element} element
   * @param {Sight} sight
   * @param {string} parentTag
   */
  element(element, sight, parentTag) {
    const tag = this.tagFor(element, sight.style, parentTag);
    if (!tag) {
      const [before, after] = sight.style.display === 'inline' || !element.matches(CONTROL) ? gapsOf(sight.style) : [' ', ' '];
      this.html.push(before);
      this.children(element, sight, parentTag);
      this.html.push(after);
      return;
    }
    let attributes = element instanceof HTMLAnchorElement && element.href ? ` href="${escapeHtml(element.href)}"` : '';
    for (const name of KEPT_ATTRIBUTES[tag] ?? []) {
      const value = element.getAttribute(name);
      if (value) attributes += ` ${name}="${escapeHtml(value)}"`;
    }
    this.html.push(`<${tag}${attributes}>`);
    if (tag === 'table' && !element.querySelector('tr, [role=row]')) this.grid(element, sight);
    else this.children(element, sight, tag);
    this.html.push(`</${tag}>`);
  }

  /**
   * Writes a table whose cells are laid out in columns with no rows around them.
   * @param {Element} table
   * @param {Sight} sight
   */
  grid(table, sight) {
    const cells = outermost(queryAll('[role=columnheader], [role=rowheader], [role=cell], [role=gridcell]', table));
    const columns = cells.filter((cell) => cell.matches('[role=columnheader]')).length || sight.style.gridTemplateColumns.split(' ').length;
    for (const [i, cell] of cells.entries()) {
      if (i % columns === 0) this.html.push(i ? '</tr><tr>' : '<tr>');
      this.node(cell, parentOf(cell) === table ? sight : sightIn(parentOf(cell)), 'tr');
    }
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {string} parentTag
   */
  tagFor(element, style, parentTag) {
    if (KEPT_TAGS.has(element.localName)) return element.localName;
    if (element.matches(this.inlineCode) || (parentTag !== 'code' && looksLikeCode(element, style))) return 'code';
    if (/^(super|sub)$/.test(style.verticalAlign) && /^[\p{L}\p{N}+−-]{1,8}$/u.test(element.textContent ?? '')) return style.verticalAlign.slice(0, 3);
    const role = element.hasAttribute('role') ? roleOf(element) : '';
    if (role === 'heading') return `h${Math.min(6, Math.max(1, headingLevel(element)))}`;
    if (Object.hasOwn(TAG_FOR_ROLE, role)) return TAG_FOR_ROLE[role];
    // An inline element is given a block's display by a flex parent, but still reads as part of the line.
    const inline = /^(inline|contents|ruby)/.test(style.display) || (element.localName === 'span' && parentTag !== 'div' && parentTag !== '');
    return inline || STRICT_PARENT.test(parentTag) ? '' : 'div';
  }

  /**
   * @param {Element} root
   * @param {Element} holder has all of the root's drawn text
   */
  raw(root, holder) {
    const text = this.code(holder, sightIn(parentOf(holder)), this.reading.skip);
    // The rest is walked only for what it hides.
    const rest = new Writer({ skip: (element) => element === holder || Boolean(this.reading.skip?.(element)) });
    rest.node(root, sightIn(parentOf(root)), '');
    this.hidden.push(...rest.hidden);
    this.html.push(`<pre data-raw="true">${escapeHtml(text.trim())}</pre>`);
  }

  /**
   * The exact text of a code block, whether its lines end in newlines, br elements or blocks.
   * @param {Element} source
   * @param {Sight} outer
   * @param {Reading['skip']} [skip]
   */
  code(source, outer, skip) {
    const pieces = ['\n'];
    /**
     * @param {Node} node
     * @param {Sight} around
     */
    const read = (node, around) => {
      if (node instanceof Text && node.data && this.sees(node, around)) pieces.push(node.data);
      if (!(node instanceof Element) || node.matches(`${NOT_CONTENT}, ${CONTROL}`) || skip?.(node)) return;
      const sight = enter(node, around);
      if (node !== source && isLineNumber(node, sight.style)) return;
      const isLine = node !== source && !sight.hidden && /^(block|flex|grid|table-row|list-item)$/.test(sight.style.display)
        && !/^(flex|table-row)$/.test(around.style.display);
      const start = pieces.length;
      if (isLine && !pieces[start - 1].endsWith('\n')) pieces.push('\n');
      if (node.localName === 'br' && !sight.hidden) pieces.push('\n');
      for (const child of childrenOf(node)) read(child, sight);
      const endsItself = node.nextSibling instanceof Text && node.nextSibling.data.startsWith('\n');
      if (isLine && !endsItself && (pieces.length === start || !pieces[pieces.length - 1].endsWith('\n'))) pieces.push('\n');
    };
    read(source, outer);
    return pieces.slice(1).join('');
  }
}

/**
 * Whether a piece of a sentence is set apart in a fixed-width font.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function looksLikeCode(element, style) {
  if (element.localName !== 'span' || element.firstElementChild || !element.closest('p, li, td')) return false;
  return element.matches('[class*=font-mono]') || (style.fontFamily.includes('monospace') && style.fontFamily !== getComputedStyle(parentOf(element) ?? element).fontFamily);
}

/**
 * @param {Element} element
 * @param {Sight} sight
 * @returns {boolean}
 */
function showsText(element, sight) {
  return !sight.hidden && childrenOf(element).some((child) => {
    if (child instanceof Text) return Boolean(child.data.trim()) && !hiddenReason(child, sight);
    return child instanceof Element && (child.matches('svg, mjx-math') || showsText(child, enter(child, sight)));
  });
}

/**
 * @param {Element[]} roots
 * @param {Reading} reading
 * @returns {Content}
 */
export function serialize(roots, reading) {
  const writer = new Writer(reading);
  for (const root of roots) {
    const raw = reading.raw?.(root);
    if (raw) {
      writer.html.push(reading.lead?.(root) ?? '');
      writer.raw(root, raw);
      continue;
    }
    writer.codeBlocks = codeBlocksIn(root, reading.rules ?? {});
    const inTable = root.matches('tr, tbody, thead, tfoot');
    writer.html.push(inTable ? '<table>' : '<div>');
    writer.node(root, sightIn(parentOf(root)), '');
    writer.html.push(inTable ? '</table>' : '</div>');
  }
  return { html: writer.html.join(''), url: location.href, hidden: writer.hidden };
}

/**
 * The page, or every match of a selector in it.
 * @param {string} selector
 * @returns {{content: Content, matches: number, drawn: number, frames: number}}
 */
export function extractPage(selector) {
  const roots = selector ? outermost(queryAll(selector)) : [document.body ?? document.documentElement];
  return {
    content: serialize(roots, {}),
    matches: roots.length,
    drawn: roots.filter(isRendered).length,
    frames: roots.flatMap((root) => queryAll('iframe', root)).filter(isRendered).length,
  };
}

export function titleAndAddress() {
  return [document.title.slice(0, 300), location.href];
}
