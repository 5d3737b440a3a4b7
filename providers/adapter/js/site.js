// A manifest's selectors, as the page scripts receive them.
import { isSelector, outermost, queryAll } from '../../../internal/browser/dom/js/dom.js';

/**
 * The parts are those of providers.Selectors.
 * @typedef {Partial<Record<'composer' | 'send' | 'avoid' | 'generating' | 'finished' | 'user_turn' | 'turn' | 'body'
 *   | 'leave_out' | 'code_block' | 'code_language' | 'inline_code' | 'citation' | 'artifact_card' | 'artifact_panel'
 *   | 'file_input' | 'file_button' | 'uploading' | 'model_picker' | 'model_option' | 'signed_out' | 'consent'
 *   | 'limit' | 'error' | 'result' | 'mode_switch' | 'thinking' | 'background_work' | 'model_submenu' | 'chip'
 *   | 'more_pictures' | 'picture_download' | 'research_start' | 'research_working' | 'research_report' | 'research_sources', string[]>>} Site
 */

/**
 * The accepted matches of the first selector that has any.
 * @param {string[] | undefined} selectors
 * @param {(element: Element) => boolean} accept
 * @param {Element[]} [scopes]
 * @returns {{elements: Element[], selector: string}}
 */
export function firstMatching(selectors, accept, scopes) {
  for (const selector of (selectors ?? []).filter(isSelector)) {
    const found = scopes?.flatMap((scope) => (scope.matches(selector) ? [scope] : queryAll(selector, scope))) ?? queryAll(selector);
    const elements = outermost(found.filter(accept));
    if (elements.length) return { elements, selector };
  }
  return { elements: [], selector: '' };
}
