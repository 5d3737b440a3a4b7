// Defines an element's name. It follows the ARIA algorithm, but omits any sentence that a person cannot see.
import { cached, childrenOf, collapseSpaces, textWithin } from './dom.js';
import { roleOf, valueOf } from './roles.js';
import { childVisibility, hiddenReason, visibilityIn } from './visibility.js';

/** @typedef {import('./visibility.js').Visibility} Visibility */

export const NEVER_RENDERED = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'desc', 'datalist']);
const NAMED_BY_CONTENT = /^(button|link|checkbox|radio|switch|option|tab|menuitem\w*|treeitem|heading|tooltip|row|cell|gridcell|\w+header)$/;
const MAX_NAME_LENGTH = 4000;
// A label for screen readers is a few words. Longer hidden text is not meant for people.
const MAX_HIDDEN_WORDS = 8;

// An element's own `labels` searches the whole document each time.
const labelsByControl = cached((/** @type {ParentNode} */ root) => Map.groupBy(root.querySelectorAll('label'), (label) => label.control));

/** @param {Element} element */
export function labelElements(element) {
  if (!('labels' in element)) return [];
  return labelsByControl(/** @type {ParentNode} */ (element.getRootNode())).get(/** @type {HTMLInputElement} */ (element)) ?? [];
}

class Namer {
  /**
   * @param {Element} root
   * @param {boolean} splitAtWbr whether <wbr> separates words, as it does in Chromium's names
   */
  constructor(root, splitAtWbr) {
    this.root = root;
    this.splitAtWbr = splitAtWbr;
    /** @type {Set<Element>} */
    this.visited = new Set();
    this.length = 0;
    /** @type {string[]} */
    this.unseen = [];
    this.concealed = false;
    this.anyRoleHasContent = false;
  }

  /**
   * @param {Element} element
   * @param {Visibility | null} visibility inside the element, if that is known
   * @param {boolean} referenced it is in what aria-labelledby names, where hidden text counts
   * @returns {string}
   */
  name(element, visibility, referenced) {
    const top = element === this.root && !referenced;
    const labelledBy = !referenced && element.hasAttribute('aria-labelledby') ? element.ariaLabelledByElements : null;
    const labels = labelledBy?.map((label) => this.name(label, null, true)).join(' ') ?? '';
    if (collapseSpaces(labels)) return labels;
    const role = roleOf(element);
    if (element !== this.root && /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/.test(role) && valueOf(element)) return ` ${valueOf(element)} `;
    const own = collapseSpaces(element.getAttribute('aria-label')) || this.nativeName(element, top);
    if (own) return top ? own : ` ${own} `;
    const hasContent = (!top || this.anyRoleHasContent || NAMED_BY_CONTENT.test(role)) && !this.visited.has(element) && !element.matches('input, textarea, select');
    if (hasContent) this.visited.add(element);
    const content = hasContent ? this.content(element, visibility, referenced) : '';
    if (collapseSpaces(content) || (!top && !role)) return content;
    return ['title', 'placeholder', 'aria-placeholder'].map((attribute) => element.getAttribute(attribute)).find(collapseSpaces) ?? content;
  }

  /**
   * @param {Element} element
   * @param {boolean} top
   * @returns {string}
   */
  nativeName(element, top) {
    const labels = top ? labelElements(element) : [];
    const caption = element.matches('fieldset, table') ? element.querySelector(':scope > legend, :scope > caption') : null;
    const text = collapseSpaces([...labels, ...caption && top ? [caption] : []].map((label) => this.name(label, null, false)).join(' '));
    if (text) return text;
    if (element instanceof HTMLInputElement) {
      const standard = { submit: 'Submit', reset: 'Reset', image: element.alt || element.title || 'Submit', button: '' }[element.type];
      if (element.type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
      return standard === undefined ? '' : (element.type === 'image' && element.alt) || element.value || standard;
    }
    if (element instanceof SVGElement) return collapseSpaces(element.querySelector(':scope > title')?.textContent);
    return element.matches('img, area') ? collapseSpaces(element.getAttribute('alt')) : '';
  }

  /**
   * @param {Element} element
   * @param {Visibility | null} known
   * @param {boolean} referenced
   * @returns {string}
   */
  content(element, known, referenced) {
    const visibility = known ?? visibilityIn(element);
    let text = '';
    for (const child of childrenOf(element)) {
      if (this.length > MAX_NAME_LENGTH) break;
      if (child instanceof Text) text += this.markText(child, visibility, referenced);
      if (!(child instanceof Element) || child === this.root || NEVER_RENDERED.has(child.localName) || child.getAttribute('aria-hidden') === 'true') continue;
      const inner = childVisibility(child, visibility);
      if (!(referenced && visibility.hidden) && (inner.style.display === 'none' || inner.style.visibility !== 'visible')) continue;
      const gap = inner.style.display !== 'inline' || child.localName === 'br' || (child.localName === 'wbr' && this.splitAtWbr) ? ' ' : '';
      text += gap + this.name(child, inner, referenced) + gap;
    }
    return visibility.hidden ? text : generated(element, '::before') + text + generated(element, '::after');
  }

  /**
   * Hidden text is replaced by a marker, until it is known how much of it there is.
   * @param {Text} text
   * @param {Visibility} visibility
   * @param {boolean} referenced
   */
  markText(text, visibility, referenced) {
    this.length += text.length;
    const how = text.data.trim() ? hiddenReason(text, visibility) : '';
    if (!how) return text.data.replaceAll('\0', '');
    if ((how === 'display' || how === 'visibility') && !referenced) return '';
    if (how === 'opacity' || how === 'colour' || how === 'tiny') this.concealed = true;
    return `\0${this.unseen.push(text.data) - 1}\0`;
  }
}

/** Follows the same rules, but reads content from the markup alone, and from an element of any role. */
class MarkupNamer extends Namer {
  anyRoleHasContent = true;

  /**
   * An icon's label describes the picture, so it counts only where there is no text or title.
   * @type {Namer['content']}
   */
  content(element, _, referenced) {
    const text = textWithin(element);
    const icon = text.trim() || collapseSpaces(element.getAttribute('title')) ? null : element.querySelector('[aria-label], img[alt]');
    return icon ? this.name(icon, null, referenced) : text;
  }
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.startsWith('"') || style.display === 'none') return '';
  const [shown, spoken = shown] = style.content.split('" / "');
  const text = spoken.replace(/^"|"$/g, '').replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, (_, code, itself) => itself ?? String.fromCodePoint(parseInt(code, 16)));
  return text.length > 40 ? '' : style.display === 'inline' ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {Visibility | null} [visibility] inside the element, if that is known
 * @param {boolean} [splitAtWbr] false keeps a word whole where it may wrap, as it is read on the screen
 */
export function accessibleName(element, visibility = null, splitAtWbr = true) {
  const namer = new Namer(element, splitAtWbr);
  const marked = namer.name(element, visibility, false);
  if (!namer.unseen.length) return collapseSpaces(marked);
  const mark = /\0(\d+)\0/g;
  const seen = collapseSpaces(marked.replace(mark, ' '));
  const unseen = collapseSpaces(namer.unseen.join(' '));
  const isLabel = unseen.length <= 10 * MAX_HIDDEN_WORDS && unseen.split(' ').length <= MAX_HIDDEN_WORDS && !(seen && namer.concealed);
  return isLabel ? collapseSpaces(marked.replace(mark, (_, index) => namer.unseen[Number(index)] ?? '')) : seen;
}

/**
 * The name that a screen reader speaks, including hidden sentences. It must not leave the page.
 * @param {Element} element
 * @param {Visibility | null} [visibility] inside the element, if that is known
 */
export function screenReaderName(element, visibility = null) {
  const namer = new Namer(element, false);
  return collapseSpaces(namer.name(element, visibility, false).replace(/\0(\d+)\0/g, (_, index) => namer.unseen[Number(index)] ?? ''));
}

/**
 * The name to match against known words such as "Stop". It reads no style, so it is cheap enough for every
 * control at every poll, and it includes hidden text and icon ligatures.
 * @param {Element} element
 */
export function markupName(element) {
  return collapseSpaces(new MarkupNamer(element, false).name(element, null, false)).slice(0, 200);
}

/**
 * All the text that a person sees in an element.
 * @param {Element} element
 * @param {Visibility} [visibility] inside it
 * @param {(text: Text, how: string) => void} [onHidden]
 * @returns {string} with a newline wherever a block ends
 */
export function visibleText(element, visibility = visibilityIn(element), onHidden = () => {}) {
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      const how = child.data.trim() ? hiddenReason(child, visibility) : visibility.hidden;
      if (how) onHidden(child, how);
      else text += child.data;
    } else if (child instanceof Element && !NEVER_RENDERED.has(child.localName) && !child.matches('textarea, select')) {
      const inner = childVisibility(child, visibility);
      const breaks = !inner.hidden && !/^(inline|contents|table-cell)/.test(inner.style.display) && visibility.style.display !== 'flex';
      if (breaks && text && !text.endsWith('\n')) text += '\n';
      text += child.localName === 'br' && !inner.hidden ? '\n' : visibleText(child, inner, onHidden);
      if (breaks && !text.endsWith('\n')) text += '\n';
      else if (!breaks && !inner.hidden && !inner.style.display.startsWith('inline') && visibility.style.whiteSpaceCollapse === 'collapse') text += ' ';
    }
  }
  return text;
}
