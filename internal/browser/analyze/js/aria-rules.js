// Rules on ARIA roles and attributes, after WAI-ARIA 1.2 and what browsers have of 1.3.
import { collapseSpaces, pathToRoot, queryAll } from '../../dom/js/dom.js';
import { truncate } from '../../dom/js/lines.js';
import { GROUPS_BY_ROLE, WIDGETS_BY_ROLE, roleOf } from '../../dom/js/roles.js';
import { contentOf, hasDescendant, isExposed, isTabStop, takesFocus } from './nodes.js';

const listOf = (/** @type {string} */ words) => words.split(' ');

const ARIA_ROLES = new Set([...WIDGETS_BY_ROLE, ...GROUPS_BY_ROLE, ...listOf('caption code comment definition deletion directory document emphasis '
  + 'generic heading image img insertion mark marquee math meter none note paragraph presentation progressbar rowgroup scrollbar sectionfooter '
  + 'sectionheader separator strong subscript suggestion superscript term text time timer graphics-document graphics-object graphics-symbol')]);

/** @type {[RegExp, string][]} the values that each attribute takes */
const ARIA_VALUES = [
  [/^(true|false)$/, 'atomic busy disabled modal multiline multiselectable readonly required'],
  [/^(true|false|undefined)$/, 'expanded grabbed hidden selected'],
  [/^(true|false|mixed|undefined)$/, 'checked pressed'],
  [/^-?\d+$/, 'colcount colindex colspan level posinset rowcount rowindex rowspan setsize'],
  [/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/, 'valuemax valuemin valuenow'],
  [/^(inline|list|both|none)$/, 'autocomplete'],
  [/^(page|step|location|date|time|true|false)$/, 'current'],
  [/^(true|false|menu|listbox|tree|grid|dialog)$/, 'haspopup'],
  [/^(true|false|grammar|spelling)$/, 'invalid'],
  [/^(off|polite|assertive)$/, 'live'],
  [/^(horizontal|vertical|undefined)$/, 'orientation'],
  [/^((additions|removals|text|all) ?)+$/, 'relevant'],
  [/^(ascending|descending|none|other)$/, 'sort'],
  [/^/, 'actions activedescendant braillelabel brailleroledescription colindextext controls describedby description details dropeffect errormessage '
    + 'flowto keyshortcuts label labelledby owns placeholder roledescription rowindextext valuetext'],
];
const VALUES_OF_ARIA = new Map(ARIA_VALUES.flatMap(([values, names]) => listOf(names).map((name) => [`aria-${name}`, values])));

const RANGE_ROLES = 'meter progressbar scrollbar separator slider spinbutton';
/** The roles that support each of the attributes that are not global. */
const ROLES_WITH_ARIA = new Map(Object.entries({
  'aria-checked': 'checkbox menuitemcheckbox menuitemradio option radio switch treeitem',
  'aria-pressed': 'button',
  'aria-selected': 'gridcell option row tab columnheader rowheader treeitem',
  'aria-expanded': 'application button checkbox combobox gridcell link listbox menuitem menuitemcheckbox menuitemradio row columnheader rowheader switch tab treeitem',
  'aria-level': 'heading listitem row treeitem comment',
  'aria-modal': 'dialog alertdialog',
  'aria-multiline': 'textbox searchbox',
  'aria-multiselectable': 'grid listbox tablist tree treegrid',
  'aria-sort': 'columnheader rowheader',
  'aria-autocomplete': 'combobox textbox searchbox',
  'aria-valuenow': RANGE_ROLES, 'aria-valuemin': RANGE_ROLES, 'aria-valuemax': RANGE_ROLES,
}));
const ARIA_OF_ROLE = new Map(Object.entries({
  checkbox: 'aria-checked', radio: 'aria-checked', switch: 'aria-checked', menuitemcheckbox: 'aria-checked', menuitemradio: 'aria-checked',
  combobox: 'aria-expanded', heading: 'aria-level', slider: 'aria-valuenow', meter: 'aria-valuenow', scrollbar: 'aria-valuenow',
}));
const MENU_ITEMS = 'menuitem menuitemcheckbox menuitemradio';
const CHILD_ROLES = new Map(Object.entries({
  list: 'listitem', listbox: 'option', menu: MENU_ITEMS, menubar: MENU_ITEMS, tablist: 'tab', tree: 'treeitem', feed: 'article',
  table: 'row', grid: 'row', treegrid: 'row', rowgroup: 'row', row: 'cell gridcell columnheader rowheader',
}));

/** @param {Element} element */
function givenRole(element) {
  return listOf(collapseSpaces(element.getAttribute('role')).toLowerCase()).find((role) => ARIA_ROLES.has(role) || role.startsWith('doc-')) ?? '';
}

/**
 * The wrong ARIA attributes, as they are written.
 * @param {Element} element
 * @param {(name: string, value: string) => unknown} isWrong
 */
function wrongAria(element, isWrong) {
  if (!element.hasAttributes()) return '';
  return [...element.attributes].filter(({ name, value }) => name.startsWith('aria-') && isWrong(name, collapseSpaces(value)))
    .slice(0, 3).map(({ name, value }) => `${truncate(name, 30)}="${truncate(collapseSpaces(value), 20)}"`).join(' ');
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function pointsNowhere(element, name, value) {
  // A collapsed control's content is often not created until it opens.
  if (name === 'aria-controls' && element.matches('[aria-expanded=false], [aria-selected=false], [aria-haspopup]')) return false;
  const root = /** @type {Document} */ (element.getRootNode());
  return /^aria-(controls|labelledby|describedby|owns|activedescendant)$/.test(name) && !listOf(value).some((id) => root.getElementById(id));
}

/**
 * The roles of an element's children, skipping wrappers and groups.
 * @param {Element} element
 * @returns {string[]}
 */
function ownedRoles(element) {
  return contentOf(element).flatMap((child) => {
    if (!(child instanceof Element) || !isExposed(child)) return [];
    const role = roleOf(child);
    return /^(|group|rowgroup)$/.test(role) ? ownedRoles(child) : [role];
  });
}

/** @type {Record<string, import('./nodes.js').Rule>} */
export const ARIA_RULES = {
  'aria-roles': { on: '[role]', fails: (element) => collapseSpaces(element.getAttribute('role')) && !givenRole(element) && `role="${truncate(collapseSpaces(element.getAttribute('role')), 20)}"` },
  'aria-valid-attr': { on: '*', fails: (element) => wrongAria(element, (name) => !VALUES_OF_ARIA.has(name)) },
  'aria-valid-attr-value': {
    on: '*',
    fails: (element) => wrongAria(element, (name, value) => value && (VALUES_OF_ARIA.get(name)?.test(value.toLowerCase()) === false || pointsNowhere(element, name, value))),
  },
  'aria-allowed-attr': {
    on: '*',
    fails: (element, { role }) => wrongAria(element, (name) => ROLES_WITH_ARIA.has(name) && !listOf(ROLES_WITH_ARIA.get(name) ?? '').includes(givenRole(element) || role)),
  },
  'aria-required-attr': {
    on: '[role]:not(input:is([type=checkbox], [type=radio], [type=range]), select, meter, h1, h2, h3, h4, h5, h6)',
    fails(element) {
      const needed = ARIA_OF_ROLE.get(givenRole(element));
      return needed && !element.getAttribute(needed) && `lacks ${needed}`;
    },
  },
  'aria-required-parent': {
    on: '[role]',
    fails(element) {
      const parents = [...CHILD_ROLES].filter(([, children]) => listOf(children).includes(givenRole(element))).map(([parent]) => parent);
      if (!parents.length || parents.includes('feed')) return false;
      const around = pathToRoot(element).slice(1).map(roleOf).find((role) => role && !/^(group|treeitem)$/.test(role));
      const adopted = () => element.id && queryAll(`[aria-owns~="${CSS.escape(element.id)}"]`).length;
      return !parents.includes(around ?? '') && !adopted() && `needs to be in a ${parents.join(' or ')}`;
    },
  },
  'aria-required-children': {
    on: '[role]:not([aria-busy=true], [aria-owns])',
    fails(element) {
      const wanted = CHILD_ROLES.get(givenRole(element));
      if (!wanted) return false;
      const allowed = listOf(wanted === MENU_ITEMS ? `${wanted} separator menu` : wanted);
      const owned = ownedRoles(element);
      const stray = owned.find((role) => !allowed.includes(role));
      return stray ? `holds a ${stray}` : !owned.length && collapseSpaces(element.textContent) && `holds no ${allowed[0]}`;
    },
  },
  'aria-hidden-focus': {
    on: '[aria-hidden=true]:not([aria-hidden=true] *)', includeAriaHidden: true,
    fails: (element) => isTabStop(element) || hasDescendant(element, isTabStop),
  },
  'nested-interactive': {
    on: 'button, [role]',
    fails: (element, { role }) => /^(button|checkbox|radio|switch|tab|option|slider|img|progressbar|menuitem(checkbox|radio))$/.test(role)
      && hasDescendant(element, (inner) => takesFocus(inner) && roleOf(inner)),
  },
  tabindex: { on: '[tabindex]', fails: (element) => parseInt(element.getAttribute('tabindex') ?? '') > 0 },
  'scrollable-region-focusable': {
    on: ':not(html, body, select, textarea, input, [role=listbox])',
    fails(element, { visibility: { style } }) {
      // A few pixels come from rounding and padding, and hide nothing.
      const scrolls = (/** @type {string} */ overflow, /** @type {number} */ beyond) => /auto|scroll/.test(overflow) && beyond > 13;
      return /auto|scroll/.test(style.overflow)
        && (scrolls(style.overflowY, element.scrollHeight - element.clientHeight) || scrolls(style.overflowX, element.scrollWidth - element.clientWidth))
        && !isTabStop(element) && !hasDescendant(element, isTabStop);
    },
  },
};
