// Rules on accessible names.
import { collapseSpaces } from '../../dom/js/dom.js';
import { labelElements, screenReaderName } from '../../dom/js/names.js';

/** @typedef {import('./nodes.js').Rule} Rule */

const PUSH_INPUT = 'input:is([type=button], [type=submit], [type=reset])';
const WORDED_BY_ATTRIBUTE = '[aria-label], [aria-labelledby], [alt], [title]';
const DECORATIVE = '[role=none], [role=presentation]';

/**
 * A glyph that a style sheet generates as an icon does not count as a name.
 * @param {Element} element
 * @param {import('./nodes.js').AuditNode} node
 */
function isNameless(element, { visibility }) {
  const name = screenReaderName(element, visibility);
  const isWritten = () => collapseSpaces(element.textContent) || element.matches(`input, select, textarea, ${WORDED_BY_ATTRIBUTE}`) || element.querySelector(WORDED_BY_ATTRIBUTE);
  return !name || (!/[\p{L}\p{N}]/u.test(name) && !isWritten());
}

/**
 * Whether an element has only the browser's default name, which says nothing of its purpose.
 * @param {Element} element
 */
function hasOnlyDefaultName(element) {
  const labels = [...labelElements(element), ...element.ariaLabelledByElements ?? []];
  return !['alt', 'aria-label', 'title'].some((name) => collapseSpaces(element.getAttribute(name))) && !labels.some((label) => collapseSpaces(label.textContent));
}

/**
 * @param {string} roles
 * @param {string} [except] the elements that another rule covers
 * @returns {Rule}
 */
function namesRoles(roles, except = 'button, input, select, textarea, a[href], img') {
  return { on: `:is(${roles.split(' ').map((role) => `[role=${role}]`)}):not(${except})`, fails: isNameless };
}

/** @type {Record<string, Rule>} */
export const NAME_RULES = {
  'button-name': { on: 'button', fails: isNameless },
  'input-button-name': { on: PUSH_INPUT, fails: isNameless },
  'summary-name': { on: 'details > summary:first-of-type', fails: isNameless },
  'link-name': { on: 'a[href]', fails: isNameless },
  label: {
    on: `input:not(${PUSH_INPUT}, [type=image]), textarea`,
    fails: (element, node) => (element.matches('[type=file]') ? hasOnlyDefaultName(element) : isNameless(element, node)),
  },
  'select-name': { on: 'select', fails: isNameless },
  'image-alt': { on: `img:not([alt=""], ${DECORATIVE})`, fails: isNameless },
  'input-image-alt': { on: 'input[type=image]', fails: hasOnlyDefaultName },
  'role-img-alt': namesRoles('img', 'img, svg'),
  'svg-img-alt': { on: 'svg[role=img]', fails: isNameless },
  'frame-title': { on: `:is(iframe, frame):not([tabindex^="-"], ${DECORATIVE})`, fails: isNameless },
  'aria-command-name': namesRoles('button link menuitem'),
  'aria-input-field-name': namesRoles('textbox searchbox combobox listbox slider spinbutton'),
  'aria-toggle-field-name': namesRoles('checkbox radio switch option menuitemcheckbox menuitemradio'),
  'aria-dialog-name': namesRoles('dialog alertdialog'),
  'empty-heading': { on: 'h1, h2, h3, h4, h5, h6, [role=heading]', fails: (element, node) => node.role === 'heading' && isNameless(element, node) },
};
