// Reads what a person can see and use as a tree of roles, names, states and text.
import { farFromAction } from './changes.js';
import { childrenOf, closestMatch, elementOf, handleOf, squeeze } from './dom.js';
import { linesFor, shortened } from './lines.js';
import { NEVER_DRAWN, accessibleName, labelElements, seenText } from './names.js';
import { refOf } from './refs.js';
import { GROUPS_BY_ROLE, WIDGETS_BY_ROLE, isEditingHost, roleOf, statesOf, valueOf } from './roles.js';
import { HIDDEN_INTERFACE } from './serialize.js';
import { enter, gapsOf, hasVisibleBox, hiddenReason, isRendered, sightAround } from './sight.js';

/** @typedef {import('./sight.js').Sight} Sight */
/** @typedef {import('./lines.js').Item} Item */

const OPERABLE = 'a[href], button, input, select, textarea, summary, iframe, [role], [contenteditable]';
// Sites hide these and draw their own, which passes clicks on to them.
export const RESTYLED = 'input:is([type=checkbox], [type=radio], [type=file], [type=range]), select';
const GROUPS_WITH_REFS = /^(dialog|alertdialog|form|main|navigation|region|table|grid|list(box|item)|tabpanel|article|complementary)$/;
const SHORTEST_REF = '- [ref=e1]\n'.length;
const MOST_OPTIONS = 25;
const MOST_HIDDEN = 200_000;

export class TreeReader {
  /**
   * @param {number} budget how many characters to read, at the least
   * @param {(element: Element) => boolean} [skip]
   */
  constructor(budget, skip = () => false) {
    this.left = budget;
    this.skip = skip;
    /** @type {{text: string, how: string, interface: boolean}[]} */
    this.hidden = [];
    this.hiddenLength = 0;
    this.canvasArea = 0;
    /** The words of the line that is being read, and the links among them. */
    this.run = { text: '', own: false, links: /** @type {Item[]} */ ([]) };
    /** Set where the words are already in a name. */
    this.mute = false;
  }

  /** @param {Element} root */
  read(root) {
    /** @type {Item[]} */
    const items = [];
    this.element(root, sightAround(root), items);
    this.endRun(items);
    return items;
  }

  /**
   * @param {Node} node
   * @param {string} how
   */
  hide(node, how) {
    const text = this.hiddenLength < MOST_HIDDEN ? node.textContent?.trim() : '';
    if (!text || text.length < 12) return;
    this.hiddenLength += text.length;
    const hasCode = node instanceof Element && node.querySelector('script, style');
    if (!hasCode) this.hidden.push({ text: text.slice(0, MOST_HIDDEN), how, interface: closestMatch(node, HIDDEN_INTERFACE) !== null });
    else childrenOf(node).forEach((child) => NEVER_DRAWN.has(child.nodeName.toLowerCase()) || child instanceof Comment || this.hide(child, how));
  }

  /** @param {Item[]} into */
  endRun(into) {
    const { text, own, links } = this.run;
    if (!text && !links.length) return;
    this.run = { text: '', own: false, links: [] };
    const value = own ? squeeze(text) : '';
    if (value) into.push({ role: 'text', value, inRow: value });
    into.push(...links.map((link) => (value ? { ...link, inRow: '' } : link)));
  }

  /**
   * @param {Element} element
   * @param {Sight} sight
   * @param {Item[]} into
   */
  children(element, sight, into) {
    for (const child of childrenOf(element)) {
      if (this.left <= 0) return;
      if (child instanceof Element) this.element(child, sight, into);
      else if (child instanceof Text && !this.mute) this.text(child, sight);
    }
  }

  /**
   * @param {Text} text
   * @param {Sight} sight
   */
  text(text, sight) {
    const words = squeeze(text.data);
    const how = words ? hiddenReason(text, sight) : '';
    if (how) return this.hide(text, how);
    this.run.text += text.data;
    this.run.own ||= /[^\s|·•,/]/.test(words) || (words !== '' && !this.run.links.length);
    this.left -= words.length;
  }

  /**
   * @param {Element} element
   * @param {Sight} outer
   * @param {Item[]} into
   */
  element(element, outer, into) {
    const tag = element.localName;
    if (NEVER_DRAWN.has(tag) || this.skip(element)) return;
    const sight = enter(element, outer);
    if (sight.hidden && (outer.hidden || sight.hidden === 'display' || !element.matches(RESTYLED))) return this.hide(element, sight.hidden);
    const role = roleOf(element);
    const behind = tag === 'label' ? controlBehind(element) : null;
    if (behind) return this.standIn(element, behind, sight, into);
    if (WIDGETS_BY_ROLE.has(role) || tag === 'select' || /^(heading|img|progressbar|meter)$/.test(role)) return this.leaf(element, role, sight, into);
    const inline = /^(inline|contents|ruby)/.test(sight.style.display) && tag !== 'br';
    if (/^(iframe|frame|canvas|video|audio|embed|object)$/.test(tag)) return this.embedded(element, sight, into);
    if (tag === 'svg' && element.hasAttribute('aria-label')) return this.leaf(element, 'img', sight, into);
    if (!this.mute && (tag === 'pre' || (tag === 'code' && !inline))) return this.code(element, sight, into);
    const handles = this.mute ? [] : gesturesOf(element, sight, outer);
    if (GROUPS_BY_ROLE.has(role) || handles.length) return this.group(element, role, handles, sight, into);
    const [before, after] = /^(del|s|strike)$/.test(tag) && !this.mute ? ['~~', '~~'] : inline ? gapsOf(sight.style) : ['', ''];
    if (!inline) this.endRun(into);
    this.run.text += before;
    if (namesItsControl(element)) this.muted(element, sight, into);
    else this.children(element, sight, into);
    this.run.text += after;
    if (!inline) this.endRun(into);
  }

  /**
   * Reads a label as the control that the site has hidden behind it.
   * @param {Element} label
   * @param {Element} control
   * @param {Sight} sight
   * @param {Item[]} into
   */
  standIn(label, control, sight, into) {
    const [role, name] = [roleOf(control), squeeze(seenText(label, sight, (text, how) => this.hide(text, how)))];
    if (!name && !hasVisibleBox(label, sight)) return;
    this.endRun(into);
    into.push({ role, name, value: valueOf(control), states: statesOf(control, role), ref: refOf(control), inRow: name });
    this.left -= name.length + role.length;
    const { mute } = this;
    this.mute = true;
    this.children(label, sight, into);
    this.mute = mute;
  }

  /**
   * Reads only the controls in an element.
   * @param {Element} element
   * @param {Sight} sight
   * @param {Item[]} into
   */
  muted(element, sight, into) {
    const { mute } = this;
    if (!mute) seenText(element, sight, (text, how) => this.hide(text, how));
    if (!element.querySelector(OPERABLE) && !element.localName.includes('-')) return;
    this.mute = true;
    this.children(element, sight, into);
    this.mute = mute;
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Sight} sight
   * @param {Item[]} into
   */
  leaf(element, role, sight, into) {
    const operable = WIDGETS_BY_ROLE.has(role) || role === 'listbox';
    if (this.mute && !operable) return this.children(element, sight, into);
    const isField = element.matches('input, select, textarea');
    const seen = isField ? '' : squeeze(seenText(element, sight, (text, how) => this.hide(text, how)));
    const blank = !seen && !element.matches(RESTYLED) && (!hasVisibleBox(element, sight) || (!isField && showsNothing(element, sight)));
    if (blank || (isField && sight.style.visibility !== 'visible')) return;
    const name = accessibleName(element, sight);
    if (!operable && !name && !valueOf(element)) return;
    const bare = (/** @type {string} */ text) => text.replaceAll(' ', '').toLowerCase();
    const holds = valueOf(element) || (bare(name).includes(bare(seen)) && !isEditingHost(element) ? '' : seen);
    const value = shortened(holds, 500).replaceAll('\n', '\\n');
    /** @type {Item} */
    const item = { role, name, value: value + optionsOf(element), states: statesOf(element, role), ref: operable ? refOf(element) : '', inRow: value || (isField ? '' : name) };
    this.left -= Math.min(name.length, 300) + value.length + role.length + (operable ? SHORTEST_REF : 0);
    if (!isField && element.querySelector(OPERABLE)) {
      const { run, mute } = this;
      Object.assign(this, { run: { text: '', own: false, links: [] }, mute: true });
      this.children(element, sight, (item.children = []));
      this.endRun(item.children);
      Object.assign(this, { run, mute });
    }
    if (role === 'link' && sight.style.display === 'inline') {
      this.run.text += seen ? seenText(element, sight) : '';
      this.run.links.push(item);
    } else {
      this.endRun(into);
      into.push(item);
    }
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {string[]} handles
   * @param {Sight} sight
   * @param {Item[]} into
   */
  group(element, role, handles, sight, into) {
    this.endRun(into);
    /** @type {Item[]} */
    const children = [];
    this.children(element, sight, children);
    this.endRun(children);
    const isCell = /cell$|header$/.test(role);
    if (!children.length && !isCell && !(handles.length && hasVisibleBox(element, sight))) return;
    if (!handles.length && children.length === 1 && children[0].ref && /^(listitem|group)$/.test(role)) return void into.push(children[0]);
    // A pointer over nothing but controls is theirs.
    const wrapsControls = handles.join() === 'clickable' && !role && !element.hasAttribute('onclick') && children.length > 0
      && children.every((child) => WIDGETS_BY_ROLE.has(child.role));
    if (wrapsControls) return void into.push(...children);
    const named = !isCell && role !== 'row' && (element.hasAttributes() || element.matches('table, fieldset'));
    const name = named ? accessibleName(element, sight) : '';
    if (name && children[0]?.role === 'text' && children[0].value === name) children.shift();
    const ref = handles.length || GROUPS_WITH_REFS.test(role) ? refOf(element) : '';
    const onlyText = !role && children.every((child) => child.role === 'text');
    into.push({
      role: GROUPS_BY_ROLE.has(role) ? role : 'generic', name, ref, children, states: [...statesOf(element, role), ...handles],
      inRow: onlyText ? children.map((child) => child.value).join(' ') : undefined,
    });
    this.left -= isCell ? 1 : 6;
  }

  /**
   * @param {Element} element
   * @param {Sight} sight
   * @param {Item[]} into
   */
  code(element, sight, into) {
    this.endRun(into);
    const value = seenText(element, sight, (text, how) => this.hide(text, how)).replace(/^\n+|\s+$/g, '');
    if (value) into.push({ role: 'code', value });
    this.left -= value.length;
    this.mute = true;
    if (element.querySelector(OPERABLE)) this.children(element, sight, into);
    this.mute = false;
  }

  /**
   * @param {Element} element
   * @param {Sight} sight
   * @param {Item[]} into
   */
  embedded(element, sight, into) {
    if (!hasVisibleBox(element, sight)) return;
    this.endRun(into);
    const { x, y, width, height } = element.getBoundingClientRect();
    /** @type {Item} */
    const item = { role: element.localName, name: accessibleName(element, sight), ref: refOf(element) };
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
 * Whether a snapshot would have the element.
 * @param {Element} element
 * @returns {boolean}
 */
export function isInSnapshot(element) {
  const label = labelInFront(element);
  if (label) return isInSnapshot(label);
  const outer = sightAround(element);
  const sight = enter(element, outer);
  if (element.matches(RESTYLED)) return !outer.hidden && isRendered(element);
  return !sight.hidden && (hasVisibleBox(element, sight) || seenText(element, sight).trim() !== '');
}

/**
 * A link whose words are all in its background's colour is as hidden as they are.
 * @param {Element} element
 * @param {Sight} sight
 */
function showsNothing(element, sight) {
  return element.localName !== 'button' && sight.style.display === 'inline' && !element.firstElementChild && squeeze(element.textContent) !== '';
}

/** @param {Element} label */
function controlBehind(label) {
  const { control } = /** @type {HTMLLabelElement} */ (label);
  return control?.matches('input:is([type=checkbox], [type=radio], [type=file])') && !isRendered(control) ? control : null;
}

/**
 * The label that a person sees and uses in place of a hidden control.
 * @param {Element} control
 */
export function labelInFront(control) {
  return labelElements(control).find((label) => controlBehind(label) && isRendered(label));
}

/** @param {Element} element */
function namesItsControl(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control !== null && isRendered(control) && !control.matches('[aria-label], [aria-labelledby]');
}

/** @param {Element} element */
function optionsOf(element) {
  if (!(element instanceof HTMLSelectElement)) return '';
  const labels = [...element.options].filter((option) => !option.hidden).map((option) => shortened(squeeze(option.label), 60));
  const more = labels.length > MOST_OPTIONS ? `, and ${labels.length - MOST_OPTIONS} more` : '';
  return ` (options: ${labels.slice(0, MOST_OPTIONS).join(', ')}${more})`;
}

/**
 * What can be done to an element that has no role to say so.
 * @param {Element} element
 * @param {Sight} sight
 * @param {Sight} outer
 */
function gesturesOf(element, { style }, outer) {
  if (element === document.body || element === document.documentElement) return [];
  const handles = element.hasAttribute('inert') ? ['inert'] : [];
  const pointer = style.cursor === 'pointer' && outer.style.cursor !== 'pointer' && !(element instanceof HTMLLabelElement && element.control && isRendered(element.control));
  if (pointer || element.hasAttribute('onclick')) handles.push('clickable');
  if (element.getAttribute('draggable') === 'true' || (/^(grab|move)$/.test(style.cursor) && style.cursor !== outer.style.cursor)) handles.push('draggable');
  if (/auto|scroll/.test(style.overflow) && element.scrollHeight > element.clientHeight + 1) handles.push('scrollable');
  return handles;
}

/**
 * @param {number} handle of the element to start at; 0 for the document
 * @param {number} budget
 * @param {boolean} forChanges whether to pass over what is far from an action, on a large page
 */
export function readTree(handle, budget, forChanges) {
  const reader = new TreeReader(budget, forChanges ? farFromAction : undefined);
  const root = handle ? elementOf(handle) : document.body ?? document.documentElement;
  return reader.result(root ? reader.read(root) : []);
}
