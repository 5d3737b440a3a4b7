// Finds the controls of a manifest's settings, and reads their state.
import { anyOf, closestMatch, collapseSpaces, hintsOf, isSelector, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { elementOf, handleOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { leavesOf } from './leaves.js';

/** @typedef {import('./site.js').Site} Site */
/** @typedef {{css: string, text: string}} Target */

const ON = '[aria-checked=true], [aria-selected=true], [aria-pressed=true], [data-state=checked], :checked';

/** @param {Element} element */
const linesIn = (element) => leavesOf(element, (inner) => inner !== element && inner.matches('[aria-hidden=true]:not(mat-icon), [role=tooltip]')).map((leaf) => collapseSpaces(leaf.data));

/**
 * Nothing in a conversation counts, as an answer may have any words and attributes.
 * @param {Site} site
 * @param {Target} target
 */
function matchesOf(site, { css, text }) {
  const elsewhere = `${anyOf(site.turn)}, ${anyOf(site.user_turn)}, [inert]`;
  /** @param {Element} element */
  const hasText = (element) => [markupName(element), ...linesIn(element)].some((line) => line.toLowerCase() === text.toLowerCase());
  return css && isSelector(css) ? queryAll(css).filter((element) => isVisible(element) && !closestMatch(element, elsewhere) && (!text || hasText(element))) : [];
}

/** @param {Element} control */
function descriptionOf(control) {
  return (control.getAttribute('aria-describedby') ?? '').split(' ').map((id) => collapseSpaces(document.getElementById(id)?.textContent)).filter(Boolean).join(' ');
}

/** @param {Element} control */
function describe(control) {
  const lines = linesIn(control);
  const state = [...control.attributes].filter(({ name }) => /^(aria-label|data-selected-.*)$/.test(name)).map(({ value }) => value);
  return {
    handle: handleOf(control),
    title: lines[0] ?? markupName(control),
    text: lines.join(' ') || markupName(control),
    state: state.join(' '),
    chosen: control.matches(ON) || / selected /.test(hintsOf(control)),
    locked: !canPress(control) || control.matches('[data-locked=true]') || queryAll('button, a', control).some((inner) => /upgrade/i.test(markupName(inner))),
    busy: queryAll('[role=progressbar], progress, mat-spinner, [aria-busy=true]', control).some(isRendered) || control.matches('[aria-busy=true]'),
    failed: [control, ...queryAll('[class*=error]', control)].some((part) => / error /.test(hintsOf(part)) && isRendered(part)),
  };
}

/**
 * @param {Site} site
 * @param {Target[]} targets
 */
export function findTargets(site, targets) {
  return targets.map((target) => matchesOf(site, target).map(describe));
}

/**
 * What the page says of a control that cannot be used.
 * @param {number} handle
 */
export function reasonShown(handle) {
  const control = elementOf(handle);
  const tooltip = queryAll('[role=tooltip]').findLast(isVisible);
  return (control && (descriptionOf(control) || collapseSpaces(control.getAttribute('title')))) || (tooltip ? visibleLine(tooltip) : '');
}

/**
 * The thumb is often hidden from assistive technology, and a text that the control refers to names the level.
 * @param {number} handle
 */
export function readSlider(handle) {
  const control = elementOf(handle);
  const thumb = control?.matches('[role=slider], [type=range]') ? control : control && queryAll('[role=slider], [type=range]', control)[0];
  if (!control || !thumb) return null;
  const [now, min, max] = [['aria-valuenow', 'value'], ['aria-valuemin', 'min'], ['aria-valuemax', 'max']].map(([aria, own]) => Number(thumb.getAttribute(aria) ?? Reflect.get(thumb, own)));
  const status = thumb.getAttribute('aria-valuetext') || descriptionOf(control) || descriptionOf(thumb);
  return { now, min, max, status, locked: handleOf(queryAll('[data-locked=true]', control)[0]) };
}

/** How many menus and dialogs are open. */
export function countMenus() {
  return queryAll('[role=menu], [role=listbox], [data-list-navigation-item]').filter(isVisible).length;
}
