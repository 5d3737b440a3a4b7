// Defines whether a control takes input.
import { closestMatch } from './dom.js';

/**
 * The disabled attribute counts on any element, because sites put it on their custom controls.
 * @param {Element} element
 */
export function isDisabled(element) {
  return element.matches(':disabled, [disabled]:not([disabled=false])') || closestMatch(element, '[aria-disabled=true]') !== null;
}

/** @param {Element} element */
export function isInert(element) {
  return closestMatch(element, '[inert]') !== null;
}

/** @param {Element} element */
export function isReadOnly(element) {
  return element.matches('input[readonly], textarea[readonly], [aria-readonly=true]');
}

/** @param {Element} element */
export function canPress(element) {
  return !isDisabled(element) && !isInert(element);
}

/** @param {Element} element */
export function canEdit(element) {
  return canPress(element) && !isReadOnly(element);
}
