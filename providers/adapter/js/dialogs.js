// Dialogs that stand between the user and the composer.
import { closestMatch, elementOf, holds, lineage, outermost, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { markupName } from '../../../internal/browser/dom/js/names.js';
import { elementAt } from '../../../internal/browser/dom/js/pointer.js';
import { isVisible, shownText } from '../../../internal/browser/dom/js/sight.js';
import { BUTTON } from './composer.js';
import { DECISION_WORDS, DISMISS_WORDS } from './words.js';

export const OPEN_DIALOG = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]';

/**
 * The layer over an element's middle, if that has words and something to press.
 * @param {Element} element
 */
function layerOver(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hit = elementAt(left + width / 2, top + height / 2);
  if (!hit || holds(element, hit) || holds(hit, element)) return null;
  const layer = lineage(hit).findLast((around) => !holds(around, element) && (around.matches(OPEN_DIALOG) || /fixed|absolute/.test(getComputedStyle(around).position)));
  const box = layer?.getBoundingClientRect();
  const veils = box && box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  return layer && (veils || layer.matches(OPEN_DIALOG)) ? layer : null;
}

/**
 * @param {number} composerHandle 0 if none has been found, as when a dialog hides the page
 * @returns {{text: string, announces: boolean} | null}
 */
export function dialogInTheWay(composerHandle) {
  const composer = elementOf(composerHandle);
  const dialogs = outermost(queryAll(OPEN_DIALOG).filter((dialog) => isVisible(dialog) && !(composer && holds(dialog, composer))));
  const layer = composer && layerOver(composer);
  const shutOut = !composer || layer || closestMatch(composer, '[inert], [aria-hidden=true]');
  const dialog = dialogs.findLast((one) => one.matches(':modal') || (shutOut && (composer || one.matches('[aria-modal=true]'))))
    ?? (layer && queryAll(BUTTON, layer).some(isVisible) ? layer : null);
  if (!dialog) return null;
  const text = shownText(dialog).slice(0, 1000);
  const asks = dialog.matches('[role=alertdialog]') || DECISION_WORDS.test(text)
    || queryAll('input:not([type=hidden], [type=button], [type=submit]), textarea, select, [role=checkbox], [role=radio], [role=switch], iframe', dialog).some(isVisible);
  return { text, announces: !asks && queryAll(BUTTON, dialog).filter(isVisible).every((button) => DISMISS_WORDS.test(markupName(button))) };
}
