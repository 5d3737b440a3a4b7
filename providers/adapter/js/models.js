// Finds the model picker and its options.
import { anyOf, closestMatch, collapseSpaces, hintsOf, outermost, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { canPress } from '../../../internal/browser/dom/js/enabled.js';
import { elementOf, handleOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON } from './composer.js';
import { leavesOf } from './leaves.js';
import { firstMatching } from './site.js';

/** @typedef {import('./site.js').Site} Site */

const MENU_OPTION = '[role=menuitemradio], [role=menuitem], [role=option]';

/**
 * @param {Site} site
 * @returns {{handle: number, selector: string, label: string, native: boolean}}
 */
export function findModelPicker(site) {
  /** @param {Element} control */
  const usable = (control) => isVisible(control) && !closestMatch(control, `${anyOf(site.avoid)}, ${anyOf(site.turn)}, ${MENU_OPTION}`);
  const { elements, selector } = firstMatching(site.model_picker, usable);
  const worded = () => outermost(queryAll(`${BUTTON}, select, [role=combobox]`).filter(usable)
    .filter((control) => /\b(model|modell|modèle|modelo|modello)\b|モデル|模型|모델/i.test(`${control.getAttribute('aria-label')} ${control.getAttribute('name')} ${hintsOf(control)}`)));
  const candidates = elements.length ? elements.slice(0, 1) : worded();
  const picker = candidates.length === 1 ? candidates[0] : null;
  const native = picker instanceof HTMLSelectElement;
  return { handle: handleOf(picker), selector, native, label: native ? collapseSpaces(picker.selectedOptions[0]?.text) : picker ? visibleLine(picker) : '' };
}

/**
 * @param {Site} site
 * @param {number} pickerHandle
 * @returns {{handle: number, title: string, text: string, chosen: boolean, locked: boolean, submenu: boolean}[]}
 */
export function listModels(site, pickerHandle) {
  const picker = elementOf(pickerHandle);
  /** @param {Element} option */
  const offered = (option) => option !== picker && isVisible(option) && !closestMatch(option, anyOf(site.avoid)) && !closestMatch(option, '[role=menu] :is([inert], [aria-hidden=true])');
  const named = firstMatching(site.model_option, offered).elements;
  const worded = queryAll('[role=menu] :is(button, [role=menuitem])').filter((item) => /^(select|more|other|all|change) models?$/i.test(markupName(item)));
  const submenus = [...queryAll(`[role=menuitem][aria-haspopup], ${anyOf(site.model_submenu)}`), ...worded].filter(offered);
  const options = picker instanceof HTMLSelectElement ? [...picker.options] : new Set([...(named.length ? named : queryAll(MENU_OPTION).filter(offered)), ...submenus]);
  return [...options].map((option) => ({
    handle: handleOf(option),
    title: collapseSpaces(leavesOf(option, () => false)[0]?.data) || markupName(option),
    text: visibleLine(option) || markupName(option),
    chosen: option.matches('[aria-checked=true], [aria-selected=true], [data-state=checked], :checked'),
    locked: !canPress(option) || queryAll('button, a', option).some((inner) => /upgrade/i.test(markupName(inner))),
    submenu: option.hasAttribute('aria-haspopup') || submenus.includes(option),
  }));
}

/**
 * The toggle that puts the composer in chat mode, if another mode is on.
 * @param {Site} site
 */
export function findChatModeToggle(site) {
  return handleOf(queryAll(anyOf(site.mode_switch)).find((toggle) => isVisible(toggle) && /^chat$/i.test(markupName(toggle)) && toggle.matches('[aria-pressed=false], [aria-checked=false]')));
}

/** @param {number} optionHandle */
export function selectNativeOption(optionHandle) {
  const option = elementOf(optionHandle);
  if (!(option instanceof HTMLOptionElement)) return;
  option.selected = true;
  for (const type of ['input', 'change']) option.closest('select')?.dispatchEvent(new Event(type, { bubbles: true }));
}
