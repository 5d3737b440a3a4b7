// Defines an element's ARIA role and states, as Chromium computes them.
import { closestMatch } from './dom.js';
import { isDisabled, isReadOnly } from './enabled.js';

const setOf = (/** @type {string} */ words) => new Set(words.split(' '));

/** Roles of the things that a person operates. */
export const WIDGETS_BY_ROLE = setOf('button link checkbox radio switch textbox searchbox spinbutton combobox slider option tab menuitem '
  + 'menuitemcheckbox menuitemradio treeitem');
export const GROUPS_BY_ROLE = setOf('alert alertdialog application article banner blockquote cell columnheader complementary contentinfo dialog '
  + 'feed figure form grid gridcell group list listbox listitem log main menu menubar navigation radiogroup region row rowheader search status '
  + 'table tablist tabpanel toolbar tooltip tree treegrid');
const OTHER_ROLES = setOf('heading img meter progressbar separator paragraph rowgroup generic none');

/** @type {Record<string, string>} */
const ROLE_OF_TAG = {
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', details: 'group', dialog: 'dialog', fieldset: 'group',
  figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', hr: 'separator',
  li: 'listitem', main: 'main', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', option: 'option', output: 'status', p: 'paragraph',
  progress: 'progressbar', search: 'search', summary: 'button', table: 'table', tbody: 'rowgroup', td: 'cell', textarea: 'textbox',
  thead: 'rowgroup', tr: 'row', ul: 'list',
};
/** @type {Record<string, string>} */
const ROLE_OF_INPUT = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox', radio: 'radio', range: 'slider',
  number: 'spinbutton', search: 'searchbox', hidden: '',
};

/**
 * @param {Element} element
 * @returns {string} empty for a plain container
 */
export function roleOf(element) {
  const given = element.getAttribute('role')?.toLowerCase().replace('presentation', 'none').replace('image', 'img').split(/\s+/)
    .find((role) => WIDGETS_BY_ROLE.has(role) || GROUPS_BY_ROLE.has(role) || OTHER_ROLES.has(role));
  if (given && given !== 'none' && given !== 'generic') return given;
  const own = roleOfTag(element);
  return given && !WIDGETS_BY_ROLE.has(own) ? '' : own;
}

/** @param {Element} element */
function roleOfTag(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) {
    const role = ROLE_OF_INPUT[element.type] ?? 'textbox';
    return element.list && /box$|spin/.test(role) && role !== 'checkbox' ? 'combobox' : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : '';
  if (tag === 'img') return element.getAttribute('alt') === '' ? '' : 'img';
  if (tag === 'th') return element.getAttribute('scope') === 'row' || element.nextElementSibling?.localName === 'td' ? 'rowheader' : 'columnheader';
  if (tag === 'section') return element.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
  if (tag === 'header' || tag === 'footer') {
    return closestMatch(element, 'article, aside, main, nav, section') ? '' : { header: 'banner', footer: 'contentinfo' }[tag];
  }
  return isEditingHost(element) ? 'textbox' : Object.hasOwn(ROLE_OF_TAG, tag) ? ROLE_OF_TAG[tag] : '';
}

/** @param {Element} element */
export function isEditingHost(element) {
  return element.hasAttribute('contenteditable') && element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/**
 * @param {Element} element
 * @returns {'true' | 'false' | 'mixed' | ''} empty if it cannot be checked
 */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked ? 'true' : 'false';
  }
  const state = element.getAttribute('aria-checked') ?? (/^(checkbox|radio|switch)$/.test(roleOf(element)) ? 'false' : '');
  return state === 'true' || state === 'mixed' || state === 'false' ? state : '';
}

/** @param {Element} element */
export function headingLevel(element) {
  return parseInt(element.getAttribute('aria-level') ?? '') || Number(/^h(\d)$/.exec(element.localName)?.[1] ?? 2);
}

/**
 * @param {Element} element
 * @param {string} role
 */
export function statesOf(element, role) {
  if (role === 'heading') return [`level=${headingLevel(element)}`];
  const is = (/** @type {string} */ state) => element.getAttribute(`aria-${state}`) === 'true';
  const states = is('selected') ? ['selected'] : [];
  if (role.endsWith('dialog') && (is('modal') || element.matches(':modal'))) states.push('modal');
  if (!WIDGETS_BY_ROLE.has(role) && role !== 'listbox') return states;
  const checked = checkedState(element);
  const expanded = element.localName === 'summary' ? String(element.parentElement?.hasAttribute('open')) : element.getAttribute('aria-expanded');
  if (element instanceof HTMLInputElement && /^(date|time|month|week|color|file|password)/.test(element.type)) states.push(`type=${element.type}`);
  if (checked === 'true' || checked === 'mixed') states.push(checked === 'true' ? 'checked' : 'checked=mixed');
  if (expanded === 'true' || expanded === 'false') states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (isDisabled(element)) states.push('disabled');
  if (is('pressed')) states.push('pressed');
  if ((element.getAttribute('aria-current') ?? 'false') !== 'false') states.push('current');
  if (isReadOnly(element)) states.push('readonly');
  if (is('required') || element.matches(':required')) states.push('required');
  if (is('invalid') || element.matches(':user-invalid')) states.push('invalid');
  return states;
}

/** @type {WeakSet<Element>} */
const onceMasked = new WeakSet();

/**
 * Whether a field's value must never leave the page, even after a click on "Show".
 * @param {Element} element
 */
export function isMasked(element) {
  if (!element.matches('input, textarea')) return false;
  const masked = element.matches('[type=password i], [autocomplete*=password i], [autocomplete*=cc-number i], [autocomplete*=cc-csc i], input:is([name*=passw i], [id*=passw i])')
    || /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (masked || Reflect.get(globalThis, 'passwords')?.has(element)) onceMasked.add(element);
  return onceMasked.has(element);
}

/** @param {Element} element */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement && element.type === 'file') return [...element.files ?? []].map((file) => file.name).join(', ');
  if (element instanceof HTMLInputElement && /^(checkbox|radio|button|submit|reset|image)$/.test(element.type)) return '';
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return isMasked(element) && element.value ? '(masked)' : element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return `${element.value} of ${element.max}`;
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
}
