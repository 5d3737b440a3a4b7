// Finds the controls that attach files, and reports on the uploads.
import { anyOf, closestMatch, hintsOf, outermost, parentOf, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { elementOf, handleOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isRendered, isVisible } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON, composerScope } from './composer.js';
import { errorsShown } from './outcome.js';
import { firstMatching } from './site.js';

/** @typedef {import('./site.js').Site} Site */

/**
 * @param {Site} site
 * @param {number} composerHandle
 * @returns {{handle: number, selector: string, multiple: boolean}}
 */
export function findFileInput(site, composerHandle) {
  /** @param {Element} input */
  const usable = (input) => input.matches('input[type=file]') && !closestMatch(input, anyOf(site.avoid))
    && !closestMatch(input, '[data-app-shell-active-page=false]');
  const composer = elementOf(composerHandle);
  const scopes = composer ? pathToRoot(composerScope(composer)) : [];
  const nearest = (/** @type {string[] | undefined} */ selectors, /** @type {number} */ depth) => scopes.slice(0, depth)
    .map((enclosing) => firstMatching(selectors, usable, [enclosing])).find(({ elements }) => elements.length);
  const named = nearest(site.file_input, scopes.length);
  const input = (named ?? nearest(['input[type=file]:not([accept^=image], [capture])', 'input[type=file]'], 3))?.elements[0];
  return { handle: handleOf(input), selector: named?.selector ?? '', multiple: input?.hasAttribute('multiple') ?? false };
}

/** @param {Site} site */
export function namedFileButton(site) {
  return handleOf(firstMatching(site.file_button, isVisible).elements[0]);
}

/**
 * The next control to click in order to open a file chooser.
 * @param {Site} site
 * @param {number} composerHandle
 * @param {number[]} pressed
 */
export function findFileButton(site, composerHandle, pressed) {
  /** @param {Element} control */
  const fresh = (control) => isVisible(control) && !pressed.includes(handleOf(control)) && !closestMatch(control, anyOf(site.avoid));
  const named = firstMatching(site.file_button, fresh).elements[0];
  const composer = elementOf(composerHandle);
  const near = pressed.length ? queryAll('[role=menuitem], [role=menu] button') : composer ? queryAll(BUTTON, composerScope(composer)) : [];
  const worded = near.filter((control) => fresh(control) && /attach|upload|add (photos|files)/i.test(markupName(control) + hintsOf(control)));
  return handleOf(named ?? worded[0]);
}

/**
 * @param {Site} site
 * @param {number} composerHandle
 * @param {string[]} names
 * @returns {{mentions: number[], pictures: number, removers: number, uploading: boolean, errors: string[]}}
 */
export function observeUploads(site, composerHandle, names) {
  const composer = elementOf(composerHandle);
  const scope = composer ? composerScope(composer) : document.body;
  const around = parentOf(scope) ?? scope;
  const labels = queryAll('[aria-label], [title], img[alt]', around).map((element) => ['aria-label', 'title', 'alt'].map((name) => element.getAttribute(name)));
  const text = `${around.textContent} ${labels}`;
  return {
    // A chip may shorten a name, or leave out its extension.
    mentions: names.map((name) => text.split(name.replace(/(?<=.)\.\w+$/, '').slice(0, 12)).length - 1),
    pictures: queryAll('img', scope).length,
    removers: outermost(queryAll(BUTTON, around).filter((control) => isRendered(control) && /\b(remove|delete)\b/i.test(markupName(control) + hintsOf(control)) && !control.querySelector(BUTTON))).length,
    uploading: queryAll(anyOf(site.uploading)).some(isRendered) || queryAll('[role=progressbar], progress, [aria-busy=true]', scope).some(isRendered),
    errors: errorsShown(site, null, null).map(({ text: message }) => message),
  };
}
