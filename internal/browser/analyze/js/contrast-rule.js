// The contrast of text with its background, as WCAG 2 defines it.
import { blend, canvasColour, hasBackdrop, parseColour } from '../../dom/js/colour.js';
import { cached, childrenOf, closestMatch, parentOf } from '../../dom/js/dom.js';
import { isDisabled } from '../../dom/js/enabled.js';
import { valueOf } from '../../dom/js/roles.js';
import { hiddenReason } from '../../dom/js/visibility.js';

/** @typedef {import('../../dom/js/colour.js').Colour} Colour */
/** @typedef {{fill: Colour, opacity: number, pictured: boolean, altered: boolean}} Layer */

/**
 * The layers that change a colour, from the element's own to the bare page.
 * @type {(element: Element | null) => Layer[]}
 */
const layersBehind = cached((element) => {
  if (!element) return [{ fill: canvasColour(), opacity: 1, pictured: false, altered: false }];
  const { backgroundColor, backgroundImage, opacity, filter, mixBlendMode } = getComputedStyle(element);
  const own = { fill: parseColour(backgroundColor), opacity: Number(opacity), pictured: backgroundImage !== 'none', altered: filter !== 'none' || mixBlendMode !== 'normal' };
  const layers = layersBehind(parentOf(element));
  return own.fill[3] > 0 || own.opacity < 1 || own.pictured || own.altered ? [own, ...layers] : layers;
});

/**
 * The colours of a letter and of the pixel beside it.
 * @param {Element} element
 * @returns {Colour[] | null} null where a picture or an effect takes part
 */
function paintedColours(element) {
  /** @type {Colour[]} */
  let colours = [parseColour(getComputedStyle(element).webkitTextFillColor), [0, 0, 0, 0]];
  for (const { fill, opacity, pictured, altered } of layersBehind(element)) {
    if (altered || (pictured && colours[1][3] < 1)) return null;
    colours = colours.map((colour) => blend(colour, fill)).map(([red, green, blue, alpha]) => [red, green, blue, alpha * opacity]);
  }
  return colours;
}

/** @param {Colour} colour */
function luminanceOf(colour) {
  const [red, green, blue] = colour.map((channel) => Math.round(channel) / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Colour[]} pair */
function contrastOf(...pair) {
  const [darker, lighter] = pair.map(luminanceOf).sort((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}

/** @param {Colour} colour */
function hexOf(colour) {
  return `#${colour.slice(0, 3).map((channel) => Math.round(channel).toString(16).padStart(2, '0')).join('')}`;
}

/** @param {Element} element */
function isInactive(element) {
  const control = /** @type {HTMLLabelElement | null} */ (closestMatch(element, 'label'))?.control;
  return closestMatch(element, ':disabled') !== null || isDisabled(control ?? element);
}

/** @type {import('./nodes.js').Rule} */
export const CONTRAST_RULE = {
  on: ':not(option, optgroup, svg *, iframe)', includeAriaHidden: true,
  fails(element, { visibility }) {
    const isField = element.matches('input, textarea, select');
    const text = isField ? undefined : childrenOf(element).filter((child) => child instanceof Text)
      .find((child) => /[\p{L}\p{N}]/u.test(child.data) && /^(colour)?$/.test(hiddenReason(child, visibility)));
    const filled = isField && !visibility.hidden && !element.matches('[type=range], [type=color]') && (valueOf(element) || element.matches('[type=submit], [type=button]'));
    if (!text && !filled) return false;
    const colours = visibility.painted ? null : paintedColours(element);
    if (!colours) return isInactive(element) ? false : null;
    const [foreground, background] = colours;
    const ratio = contrastOf(foreground, background);
    const points = parseFloat(visibility.style.fontSize) * 0.75;
    const needed = points >= 18 || (points > 13.99 && Number(visibility.style.fontWeight) >= 700) ? 3 : 4.5;
    if (ratio >= needed || isInactive(element)) return false;
    const shadows = (visibility.style.textShadow.match(/\w+\([^)]*\)/g) ?? []).map(parseColour);
    const outlined = parseFloat(visibility.style.webkitTextStrokeWidth) > 0 || shadows.some((shadow) => contrastOf(foreground, blend(shadow, background)) >= needed);
    const seeThrough = parseColour(visibility.style.backgroundColor)[3] < 1;
    if (outlined || (text && seeThrough && hasBackdrop(text, element.getBoundingClientRect(), background))) return null;
    return `${hexOf(foreground)} on ${hexOf(background)} is ${Math.floor(ratio * 100) / 100}:1, needs ${needed}:1`;
  },
};
