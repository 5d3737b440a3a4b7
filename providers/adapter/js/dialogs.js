// Finds a dialog that blocks the composer.
import { closestMatch, contains, elementAt, outermost, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { elementOf } from '../../../internal/browser/dom/js/handles.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { isVisible, visibleLine } from '../../../internal/browser/dom/js/visibility.js';
import { BUTTON } from './composer.js';
import { DECISION_WORDS, DISMISS_WORDS } from './words.js';

export const OPEN_DIALOG = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]';

/**
 * The dialog or full-screen overlay that covers an element's middle.
 * @param {Element} element
 */
function layerOver(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hit = elementAt(left + width / 2, top + height / 2);
  if (!hit || contains(element, hit) || contains(hit, element)) return null;
  const layer = pathToRoot(hit).findLast((ancestor) => !contains(ancestor, element) && (ancestor.matches(OPEN_DIALOG) || /fixed|absolute/.test(getComputedStyle(ancestor).position)));
  const box = layer?.getBoundingClientRect();
  const coversScreen = box && box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  return layer && (coversScreen || layer.matches(OPEN_DIALOG)) ? layer : null;
}

/**
 * @param {number} composerHandle 0 if none has been found, as when a dialog hides the page
 * @returns {{text: string, informational: boolean} | null}
 */
export function blockingDialog(composerHandle) {
  const composer = elementOf(composerHandle);
  const dialogs = outermost(queryAll(OPEN_DIALOG).filter((dialog) => isVisible(dialog) && !(composer && contains(dialog, composer))));
  const layer = composer && layerOver(composer);
  const blocked = !composer || layer || closestMatch(composer, '[inert], [aria-hidden=true]');
  const dialog = dialogs.findLast((one) => one.matches(':modal') || (blocked && (composer || one.matches('[aria-modal=true]'))))
    ?? (layer && queryAll(BUTTON, layer).some(isVisible) ? layer : null);
  if (!dialog) return null;
  const text = visibleLine(dialog).slice(0, 1000);
  const asks = dialog.matches('[role=alertdialog]') || DECISION_WORDS.test(text)
    || queryAll('input:not([type=hidden], [type=button], [type=submit]), textarea, select, [role=checkbox], [role=radio], [role=switch], iframe', dialog).some(isVisible);
  return { text, informational: !asks && queryAll(BUTTON, dialog).filter(isVisible).every((button) => DISMISS_WORDS.test(markupName(button))) };
}
