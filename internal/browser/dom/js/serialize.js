// Writes what is visible as plain HTML, and collects the hidden text separately.
import { CONTROL, codeBlocksIn, isLineNumber } from './code.js';
import { anyOf, childrenOf, closestMatch, outermost, parentOf, queryAll } from './dom.js';
import { FORMULA, formulaOf, fractionOf } from './maths.js';
import { headingLevel, roleOf } from './roles.js';
import { SCREEN_READER_ONLY, childVisibility, gapsOf, hiddenReason, visibilityIn } from './visibility.js';

/** @typedef {import('./visibility.js').Visibility} Visibility */
/** @typedef {{text: string, how: string, interface: boolean}} HiddenText */
/** @typedef {{html: string, url: string, hidden: HiddenText[]}} Content */

/**
 * @typedef {object} Options
 * @property {(element: Element) => boolean} [skip] says what to leave out
 * @property {(element: Element) => string | null} [replace] gives HTML to write in place of an element
 * @property {(element: Element) => string} [lead] gives HTML to write before an element
 * @property {(root: Element) => Element | null} [raw] gives the element of a root whose text is to be kept exactly
 * @property {(element: Element) => Node[]} [childrenOf] gives those to write, if not all
 * @property {(root: Element) => ReturnType<typeof codeBlocksIn>} [codeBlocksOf] gives them, if they are known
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
// Only rows or items are valid children of these, so wrappers inside them are dropped.
const STRICT_PARENT = /^(ul|ol|table|thead|tbody|tfoot|tr)$/;

/** @param {string} text */
export function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

class Writer {
  /** @param {Options} options */
  constructor(options) {
    this.options = options;
    this.inlineCode = anyOf(options.rules?.inline_code);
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
   * @param {Visibility} visibility
   */
  acceptText(text, visibility) {
    const how = hiddenReason(text, visibility);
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
   * @param {Visibility} outer
   * @param {string} parentTag the last tag written around it
   */
  node(node, outer, parentTag) {
    if (node instanceof Text) this.text(node, outer, parentTag);
    if (!(node instanceof Element) || node.matches(NOT_CONTENT)) return;
    if (this.options.lead) this.html.push(this.options.lead(node));
    const visibility = childVisibility(node, outer);
    const replacement = visibility.hidden ? null : this.options.replace?.(node);
    if (typeof replacement === 'string') this.html.push(replacement);
    else if (this.options.skip?.(node)) return;
    else if (visibility.hidden) this.children(node, visibility, parentTag);
    else if (!this.special(node, outer, visibility)) this.element(node, visibility, parentTag);
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {string} parentTag
   */
  children(element, visibility, parentTag) {
    for (const child of (this.options.childrenOf ?? childrenOf)(element)) this.node(child, visibility, parentTag);
    if (this.hiddenRun && visibility.style.display !== 'inline') this.hiddenRun.text += '\n';
  }

  /**
   * @param {Text} text
   * @param {Visibility} visibility
   * @param {string} parentTag
   */
  text(text, visibility, parentTag) {
    if (!this.acceptText(text, visibility)) return;
    const html = escapeHtml(text.data);
    const betweenBlocks = () => !text.data.trim() && [text.previousSibling, text.nextSibling].some(
      (sibling) => !sibling || (sibling instanceof Element && !getComputedStyle(sibling).display.startsWith('inline')),
    );
    const breaks = html.includes('\n') && visibility.style.whiteSpaceCollapse !== 'collapse' && parentTag !== 'code' && !betweenBlocks();
    if (!breaks) this.html.push(html);
    else this.html.push((text.previousSibling?.nodeName === 'BR' ? html.replace(/^\n/, '') : html).replaceAll('\n', '<br>'));
  }

  /**
   * Writes an element whose children are not walked, and reports whether it was one.
   * @param {Element} element
   * @param {Visibility} outer
   * @param {Visibility} visibility
   */
  special(element, outer, visibility) {
    const block = this.codeBlocks.get(element);
    const formula = element.matches(FORMULA) ? formulaOf(element) : fractionOf(element, visibility.style);
    if (block) {
      const language = block.language && ` class="language-${escapeHtml(block.language)}"`;
      const shown = this.code(block.source, block.source === element ? outer : visibilityIn(parentOf(block.source)));
      // Where spaces collapse, a page indents with no-break spaces.
      const code = getComputedStyle(block.source).whiteSpaceCollapse === 'collapse' ? shown.replaceAll('\u00a0', ' ') : shown;
      if (code.trim()) this.html.push(`<pre><code${language}>${escapeHtml(code)}</code></pre>`);
    } else if (formula) {
      const tag = formula.block ? 'div' : 'span';
      if (showsText(element, visibility)) this.html.push(`<${tag} data-math="${formula.block ? 'block' : 'inline'}">${escapeHtml(formula.tex)}</${tag}>`);
      else this.hidden.push({ text: formula.tex, how: 'visibility', interface: false });
    } else if (element instanceof HTMLImageElement) {
      // Icons and tracking pixels are not content, and their alternative text cannot be seen.
      if (element.width > 24 && visibility.style.visibility === 'visible' && /^https?:/.test(element.src)) {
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
   * @param {Visibility} visibility
   * @param {string} parentTag
   */
  element(element, visibility, parentTag) {
    const tag = this.tagFor(element, visibility.style, parentTag);
    if (!tag) {
      const [before, after] = visibility.style.display === 'inline' || !element.matches(CONTROL) ? gapsOf(visibility.style) : [' ', ' '];
      this.html.push(before);
      this.children(element, visibility, parentTag);
      this.html.push(after);
      return;
    }
    const href = element instanceof HTMLAnchorElement && element.href;
    let attributes = href ? ` href="${escapeHtml(href)}"` : '';
    for (const name of KEPT_ATTRIBUTES[tag] ?? []) {
      const value = element.getAttribute(name);
      if (value) attributes += ` ${name}="${escapeHtml(value)}"`;
    }
    this.html.push(`<${tag}${attributes}>`);
    if (tag === 'table' && !element.querySelector('tr, [role=row]')) this.grid(element, visibility);
    else this.children(element, visibility, tag);
    this.html.push(`</${tag}>`);
  }

  /**
   * Writes a table whose cells are laid out in columns with no rows around them.
   * @param {Element} table
   * @param {Visibility} visibility
   */
  grid(table, visibility) {
    const cells = outermost(queryAll('[role=columnheader], [role=rowheader], [role=cell], [role=gridcell]', table));
    const columns = cells.filter((cell) => cell.matches('[role=columnheader]')).length || visibility.style.gridTemplateColumns.split(' ').length;
    for (const [i, cell] of cells.entries()) {
      if (i % columns === 0) this.html.push(i ? '</tr><tr>' : '<tr>');
      this.node(cell, parentOf(cell) === table ? visibility : visibilityIn(parentOf(cell)), 'tr');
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
   * @param {Element} container has all of the root's drawn text
   */
  raw(root, container) {
    const text = this.code(container, visibilityIn(parentOf(container)), this.options.skip);
    // The rest is walked only to collect its hidden text.
    const rest = new Writer({ skip: (element) => element === container || Boolean(this.options.skip?.(element)) });
    rest.node(root, visibilityIn(parentOf(root)), '');
    this.hidden.push(...rest.hidden);
    this.html.push(`<pre data-raw="true">${escapeHtml(text.trim())}</pre>`);
  }

  /**
   * The exact text of a code block, whether its lines end in newlines, br elements or blocks.
   * @param {Element} source
   * @param {Visibility} outer
   * @param {Options['skip']} [skip]
   */
  code(source, outer, skip) {
    const pieces = ['\n'];
    /**
     * @param {Node} node
     * @param {Visibility} around
     */
    const read = (node, around) => {
      if (node instanceof Text && node.data && this.acceptText(node, around)) pieces.push(node.data);
      if (!(node instanceof Element) || node.matches(`${NOT_CONTENT}, ${CONTROL}`) || skip?.(node)) return;
      const visibility = childVisibility(node, around);
      if (node !== source && isLineNumber(node, visibility.style)) return;
      const isLine = node !== source && !visibility.hidden && /^(block|flex|grid|table-row|list-item)$/.test(visibility.style.display)
        && !/^(flex|table-row)$/.test(around.style.display);
      const start = pieces.length;
      if (isLine && !pieces[start - 1].endsWith('\n')) pieces.push('\n');
      if (node.localName === 'br' && !visibility.hidden) pieces.push('\n');
      for (const child of childrenOf(node)) read(child, visibility);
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
 * @param {Visibility} visibility
 * @returns {boolean}
 */
function showsText(element, visibility) {
  return !visibility.hidden && childrenOf(element).some((child) => {
    if (child instanceof Text) return Boolean(child.data.trim()) && !hiddenReason(child, visibility);
    return child instanceof Element && (child.matches('svg, mjx-math') || showsText(child, childVisibility(child, visibility)));
  });
}

/**
 * @param {Element[]} roots
 * @param {Options} options
 * @returns {Content}
 */
export function serialize(roots, options) {
  const writer = new Writer(options);
  for (const root of roots) {
    const raw = options.raw?.(root);
    if (raw) {
      writer.html.push(options.lead?.(root) ?? '');
      writer.raw(root, raw);
      continue;
    }
    writer.codeBlocks = options.codeBlocksOf?.(root) ?? codeBlocksIn(root, options.rules ?? {});
    const inTable = root.matches('tr, tbody, thead, tfoot');
    writer.html.push(inTable ? '<table>' : '<div>');
    writer.node(root, visibilityIn(parentOf(root)), '');
    writer.html.push(inTable ? '</table>' : '</div>');
  }
  return { html: writer.html.join(''), url: location.href, hidden: writer.hidden };
}
