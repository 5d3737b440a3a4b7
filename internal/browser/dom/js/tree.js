// Reads what a person can see and use as a tree of roles, names, states and text.
import { drawnLines, editorName, isCodeEditor, keyboardOf } from './code-editors.js';
import { childrenOf, closestMatch, collapseSpaces } from './dom.js';
import { elementOf, handleOf } from './handles.js';
import { linesFor, truncate } from './lines.js';
import { NEVER_RENDERED, accessibleName, labelElements, visibleText } from './names.js';
import { refOf } from './refs.js';
import { GROUPS_BY_ROLE, WIDGETS_BY_ROLE, isEditingHost, roleOf, statesOf, valueOf } from './roles.js';
import { HIDDEN_INTERFACE } from './serialize.js';
import { childVisibility, gapsOf, hasVisibleBox, hiddenReason, isRendered, parentVisibility } from './visibility.js';

/** @typedef {import('./visibility.js').Visibility} Visibility */
/** @typedef {import('./lines.js').Item} Item */
/** @typedef {{text: string, how: string, interface: boolean}} Hidden */

const OPERABLE = 'a[href], button, input, select, textarea, summary, iframe, [role], [contenteditable]';
// Sites hide these and draw their own, which passes clicks on to them.
const RESTYLED = 'input:is([type=checkbox], [type=radio], [type=file], [type=range]), select';
const GROUPS_WITH_REFS = /^(dialog|alertdialog|form|main|navigation|region|table|grid|list(box|item)|tabpanel|article|complementary)$/;
const SHORTEST_REF = '- [ref=e1]\n'.length;
const MAX_OPTIONS = 25;
const MAX_HIDDEN_LENGTH = 200_000;

export class TreeReader {
  /**
   * @param {number} budget how many characters to read, at the least
   * @param {(element: Element) => boolean} [skip]
   */
  constructor(budget, skip = () => false) {
    this.left = budget;
    this.skip = skip;
    /** @type {Hidden[]} */
    this.hidden = [];
    this.hiddenLength = 0;
    this.canvasArea = 0;
    /** The words of the line that is being read, and the links among them. */
    this.run = { text: '', own: false, links: /** @type {Item[]} */ ([]) };
    /** This is set where the text is already part of a name. */
    this.mute = false;
  }

  /** @param {Element} root */
  read(root) {
    /** @type {Item[]} */
    const items = [];
    this.element(root, parentVisibility(root), items);
    this.endRun(items);
    return items;
  }

  /**
   * @param {Node} node
   * @param {string} how
   */
  hide(node, how) {
    const text = this.hiddenLength < MAX_HIDDEN_LENGTH ? node.textContent?.trim() : '';
    if (!text || text.length < 12) return;
    this.hiddenLength += text.length;
    const hasCode = node instanceof Element && node.querySelector('script, style');
    if (!hasCode) this.hidden.push({ text: text.slice(0, MAX_HIDDEN_LENGTH), how, interface: closestMatch(node, HIDDEN_INTERFACE) !== null });
    else childrenOf(node).forEach((child) => NEVER_RENDERED.has(child.nodeName.toLowerCase()) || child instanceof Comment || this.hide(child, how));
  }

  /** @param {Item[]} into */
  endRun(into) {
    const { text, own, links } = this.run;
    if (!text && !links.length) return;
    this.run = { text: '', own: false, links: [] };
    const value = own ? collapseSpaces(text) : '';
    if (value) into.push({ role: 'text', value, inRow: value });
    into.push(...links.map((link) => (value ? { ...link, inRow: '' } : link)));
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {Item[]} into
   * @param {boolean} [mute] whether to read only their controls
   */
  children(element, visibility, into, mute = this.mute) {
    const wasMute = this.mute;
    this.mute = mute;
    for (const child of childrenOf(element)) {
      if (this.left <= 0) break;
      if (child instanceof Element) this.element(child, visibility, into);
      else if (child instanceof Text && !mute) this.text(child, visibility);
    }
    this.mute = wasMute;
  }

  /**
   * @param {Text} text
   * @param {Visibility} visibility
   */
  text(text, visibility) {
    const words = collapseSpaces(text.data);
    const how = words ? hiddenReason(text, visibility) : '';
    if (how) return this.hide(text, how);
    this.run.text += text.data;
    this.run.own ||= /[^\s|·•,/]/.test(words) || (words !== '' && !this.run.links.length);
    this.left -= words.length;
  }

  /**
   * @param {Element} element
   * @param {Visibility} outer
   * @param {Item[]} into
   */
  element(element, outer, into) {
    if (!NEVER_RENDERED.has(element.localName) && !this.skip(element)) this.styled(element, outer, childVisibility(element, outer), into);
  }

  /**
   * @param {Element} element
   * @param {Visibility} outer
   * @param {Visibility} visibility inside it
   * @param {Item[]} into
   */
  styled(element, outer, visibility, into) {
    const tag = element.localName;
    if (visibility.hidden && (outer.hidden || visibility.hidden === 'display' || !element.matches(RESTYLED))) return this.hide(element, visibility.hidden);
    if (isCodeEditor(element)) return this.editor(element, visibility, into);
    const role = roleOf(element);
    const behind = tag === 'label' ? hiddenControlOf(element) : null;
    if (behind) return this.proxyLabel(element, behind, visibility, into);
    if (WIDGETS_BY_ROLE.has(role) || tag === 'select' || /^(heading|img|progressbar|meter)$/.test(role)) return this.leaf(element, role, visibility, into);
    const inline = /^(inline|contents|ruby)/.test(visibility.style.display) && tag !== 'br';
    if (/^(iframe|frame|canvas|video|audio|embed|object)$/.test(tag)) return this.embedded(element, visibility, into);
    if (tag === 'svg' && element.hasAttribute('aria-label')) return this.leaf(element, 'img', visibility, into);
    if (!this.mute && (tag === 'pre' || (tag === 'code' && !inline))) return this.code(element, visibility, into);
    const interactions = this.mute ? [] : interactionsOf(element, visibility, outer);
    if (GROUPS_BY_ROLE.has(role) || interactions.length) return this.group(element, role, interactions, visibility, into);
    const [before, after] = /^(del|s|strike)$/.test(tag) && !this.mute ? ['~~', '~~'] : inline ? gapsOf(visibility.style) : ['', ''];
    if (!inline) this.endRun(into);
    this.run.text += before;
    if (namesItsControl(element)) this.controlsOnly(element, visibility, into);
    else this.children(element, visibility, into);
    this.run.text += after;
    if (!inline) this.endRun(into);
  }

  /**
   * Reads a label as the control that the site has hidden behind it.
   * @param {Element} label
   * @param {Element} control
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  proxyLabel(label, control, visibility, into) {
    const [role, name] = [roleOf(control), collapseSpaces(visibleText(label, visibility, (text, how) => this.hide(text, how)))];
    if (!name && !hasVisibleBox(label, visibility)) return;
    this.endRun(into);
    into.push({ role, name, value: valueOf(control), states: statesOf(control, role), ref: refOf(control), inRow: name });
    this.left -= name.length + role.length;
    this.children(label, visibility, into, true);
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  controlsOnly(element, visibility, into) {
    if (!this.mute) visibleText(element, visibility, (text, how) => this.hide(text, how));
    if (element.querySelector(OPERABLE) || element.localName.includes('-')) this.children(element, visibility, into, true);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  leaf(element, role, visibility, into) {
    const operable = WIDGETS_BY_ROLE.has(role) || role === 'listbox';
    if (this.mute && !operable) return this.children(element, visibility, into);
    const isField = element.matches('input, select, textarea');
    const seen = isField ? '' : collapseSpaces(visibleText(element, visibility, (text, how) => this.hide(text, how)));
    const blank = !seen && !element.matches(RESTYLED) && (!hasVisibleBox(element, visibility) || (!isField && showsNothing(element, visibility)));
    if (blank || (isField && visibility.style.visibility !== 'visible')) return;
    const name = accessibleName(element, visibility);
    if (!operable && !name && !valueOf(element)) return;
    const bare = (/** @type {string} */ text) => text.replaceAll(' ', '').toLowerCase();
    const content = valueOf(element) || (bare(name).includes(bare(seen)) && !isEditingHost(element) ? '' : seen);
    const value = truncate(content, 500).replaceAll('\n', '\\n');
    /** @type {Item} */
    const item = { role, name, value: value + optionsOf(element), states: statesOf(element, role), ref: operable ? refOf(element) : '', inRow: value || (isField ? '' : name), node: element };
    this.left -= Math.min(name.length, 300) + value.length + role.length + (operable ? SHORTEST_REF : 0);
    if (!isField && element.querySelector(OPERABLE)) {
      const { run } = this;
      this.run = { text: '', own: false, links: [] };
      this.children(element, visibility, (item.children = []), true);
      this.endRun(item.children);
      this.run = run;
    }
    if (role === 'link' && visibility.style.display === 'inline') {
      this.run.text += seen ? visibleText(element, visibility) : '';
      this.run.links.push(item);
    } else {
      this.endRun(into);
      into.push(item);
    }
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {string[]} interactions
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  group(element, role, interactions, visibility, into) {
    this.endRun(into);
    /** @type {Item[]} */
    const children = [];
    this.children(element, visibility, children);
    this.endRun(children);
    const isCell = /cell$|header$/.test(role);
    if (!children.length && !isCell && !(interactions.length && hasVisibleBox(element, visibility))) return;
    if (!interactions.length && children.length === 1 && children[0].ref && /^(listitem|group)$/.test(role)) return void into.push(children[0]);
    // A pointer cursor on a wrapper of nothing but controls belongs to those controls.
    const wrapsControls = interactions.join() === 'clickable' && !role && !element.hasAttribute('onclick') && children.length > 0
      && children.every((child) => WIDGETS_BY_ROLE.has(child.role));
    if (wrapsControls) return void into.push(...children);
    const named = !isCell && role !== 'row' && (element.hasAttributes() || element.matches('table, fieldset'));
    const name = named ? accessibleName(element, visibility) : '';
    if (name && children[0]?.role === 'text' && children[0].value === name) children.shift();
    const ref = interactions.length || GROUPS_WITH_REFS.test(role) ? refOf(element) : '';
    const onlyText = !role && children.every((child) => child.role === 'text');
    into.push({
      role: GROUPS_BY_ROLE.has(role) ? role : 'generic', name, ref, children, box: element, states: [...statesOf(element, role), ...interactions],
      inRow: onlyText ? children.map((child) => child.value).join(' ') : undefined,
    });
    this.left -= isCell ? 1 : 6;
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  code(element, visibility, into) {
    this.endRun(into);
    const value = visibleText(element, visibility, (text, how) => this.hide(text, how)).replace(/^\n+|\s+$/g, '');
    if (value) into.push({ role: 'code', value });
    this.left -= value.length;
    if (element.querySelector(OPERABLE)) this.children(element, visibility, into, true);
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  editor(element, visibility, into) {
    this.endRun(into);
    const { lines, whole } = drawnLines(element);
    const textOf = (/** @type {Element} */ line) => (line.querySelector('.cm-placeholder') ? '' : visibleText(line, undefined, (text, how) => this.hide(text, how)));
    const value = lines.map((line) => textOf(line).replaceAll('\u00a0', ' ').replace(/\n$/, '')).join('\n').replace(/^\n+|\s+$/g, '');
    const states = [...statesOf(keyboardOf(element), 'textbox').filter((state) => state !== 'required'), ...whole ? [] : ['only the lines that are drawn']];
    const name = element.matches('.cm-content') ? accessibleName(element, visibility) : editorName(element);
    into.push({ role: 'textbox', name, states, ref: refOf(element), children: value ? [{ role: 'code', value }] : [], node: element });
    this.left -= value.length + SHORTEST_REF;
  }

  /**
   * @param {Element} element
   * @param {Visibility} visibility
   * @param {Item[]} into
   */
  embedded(element, visibility, into) {
    if (!hasVisibleBox(element, visibility)) return;
    this.endRun(into);
    const { x, y, width, height } = element.getBoundingClientRect();
    /** @type {Item} */
    const item = { role: element.localName, name: accessibleName(element, visibility), ref: refOf(element) };
    if (element.matches('iframe, frame')) Object.assign(item, { role: 'iframe', frame: handleOf(element) });
    if (element instanceof HTMLCanvasElement) {
      this.canvasArea += width * height;
      item.states = [`size=${Math.round(width)}x${Math.round(height)}`, ...window === top ? [`at=${Math.round(x)},${Math.round(y)}`] : []];
    }
    into.push(item);
  }

  /** @param {Item[]} items */
  result(items) {
    return { ...linesFor(items), hidden: this.hidden, cut: this.left <= 0, drawing: this.canvasArea > (innerWidth * innerHeight) / 10 };
  }
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isInSnapshot(element) {
  const label = proxyLabelOf(element);
  if (label) return isInSnapshot(label);
  const outer = parentVisibility(element);
  const visibility = childVisibility(element, outer);
  if (element.matches(RESTYLED)) return !outer.hidden && isRendered(element);
  return !visibility.hidden && (hasVisibleBox(element, visibility) || visibleText(element, visibility).trim() !== '');
}

/**
 * A link whose words are all in its background's colour is as hidden as they are.
 * @param {Element} element
 * @param {Visibility} visibility
 */
function showsNothing(element, visibility) {
  return element.localName !== 'button' && visibility.style.display === 'inline' && !element.firstElementChild && collapseSpaces(element.textContent) !== '';
}

/** @param {Element} label */
function hiddenControlOf(label) {
  const { control } = /** @type {HTMLLabelElement} */ (label);
  return control?.matches('input:is([type=checkbox], [type=radio], [type=file])') && (!isRendered(control) || parentVisibility(control).hidden) ? control : null;
}

/**
 * The label that a person sees and uses in place of a hidden control.
 * @param {Element} control
 */
export function proxyLabelOf(control) {
  return labelElements(control).find((label) => hiddenControlOf(label) && isRendered(label));
}

/** @param {Element} element */
function namesItsControl(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control !== null && isRendered(control) && !control.matches('[aria-label], [aria-labelledby]');
}

/** @param {Element} element */
function optionsOf(element) {
  if (!(element instanceof HTMLSelectElement)) return '';
  const labels = [...element.options].filter((option) => !option.hidden).map((option) => truncate(collapseSpaces(option.label), 60));
  const more = labels.length > MAX_OPTIONS ? `, and ${labels.length - MAX_OPTIONS} more` : '';
  return ` (options: ${labels.slice(0, MAX_OPTIONS).join(', ')}${more})`;
}

/**
 * What can be done to an element that has no role to say so.
 * @param {Element} element
 * @param {Visibility} visibility
 * @param {Visibility} outer
 */
function interactionsOf(element, { style }, outer) {
  if (element === document.body || element === document.documentElement) return [];
  const interactions = element.hasAttribute('inert') ? ['inert'] : [];
  const pointer = style.cursor === 'pointer' && outer.style.cursor !== 'pointer' && !(element instanceof HTMLLabelElement && element.control && isRendered(element.control));
  if (pointer || element.hasAttribute('onclick')) interactions.push('clickable');
  if (element.getAttribute('draggable') === 'true' || (/^(grab|move)$/.test(style.cursor) && style.cursor !== outer.style.cursor)) interactions.push('draggable');
  if (/auto|scroll/.test(style.overflow) && element.scrollHeight > element.clientHeight + 1) interactions.push('scrollable');
  return interactions;
}

/**
 * @param {number} handle of the element to start at; 0 for the document
 * @param {number} budget
 */
export function readTree(handle, budget) {
  const reader = new TreeReader(budget);
  const root = handle ? elementOf(handle) : document.body ?? document.documentElement;
  return reader.result(root ? reader.read(root) : []);
}
