// Parses and compares colours, to decide whether text can be seen against its background.
import { childrenOf, parentOf, pathToRoot } from './dom.js';

/** @typedef {[number, number, number, number]} Colour red, green and blue from 0 to 255, and alpha from 0 to 1 */

/** @type {Map<string, Colour>} */
const parsedColours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/**
 * Paints the colour and reads it back, which works for every notation.
 * @param {string} css
 * @returns {Colour}
 */
export function parseColour(css) {
  let colour = parsedColours.get(css);
  // Most pages use only rgb() and rgba(), which need no canvas.
  const plain = colour ? null : /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(css);
  if (plain && parsedColours.size <= 4096) parsedColours.set(css, (colour = [Number(plain[1]), Number(plain[2]), Number(plain[3]), Number(plain[4] ?? 1)]));
  if (!colour) {
    palette ??= /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = css;
    palette.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    if (parsedColours.size > 4096) parsedColours.clear();
    parsedColours.set(css, (colour = [red, green, blue, alpha / 255]));
  }
  return colour;
}

/**
 * Either colour may be translucent.
 * @param {Colour} top
 * @param {Colour} bottom
 * @returns {Colour}
 */
export function blend(top, bottom) {
  if (top[3] === 0 && bottom[3] === 1) return bottom;
  const alpha = top[3] + bottom[3] * (1 - top[3]);
  const mix = (/** @type {number} */ i) => (alpha ? (top[i] * top[3] + bottom[i] * bottom[3] * (1 - top[3])) / alpha : 0);
  return [mix(0), mix(1), mix(2), alpha];
}

/** @returns {Colour} */
export function canvasColour() {
  const declared = getComputedStyle(document.documentElement).colorScheme;
  // The browser keeps this list, while a selector that matches nothing walks the whole page each time.
  const meta = [...document.getElementsByTagName('meta')].find(({ name }) => name === 'color-scheme');
  const scheme = declared === 'normal' ? (meta?.content ?? '') : declared;
  const dark = scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/**
 * @param {Colour} a
 * @param {Colour} b
 */
export function looksAlike(a, b) {
  return Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2])) < 20;
}

/**
 * Whether something other than its ancestors' backgrounds is painted where the text is, as with
 * a caption over a picture.
 * @param {Text} text
 * @param {DOMRect} box
 * @param {Colour} ink
 */
export function hasBackdrop(text, box, ink) {
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  /** @param {CSSStyleDeclaration} style */
  const paints = (style) => style.backgroundImage !== 'none' || !looksAlike(blend(parseColour(style.backgroundColor), ink), ink);
  /**
   * @param {Node} node
   * @returns {boolean}
   */
  const covers = (node) => {
    if (!(node instanceof Element)) return false;
    const { left, right, top, bottom } = node.getBoundingClientRect();
    if (x < left || x > right || y < top || y > bottom) return false;
    return node.matches('img, video, canvas, svg') || paints(getComputedStyle(node)) || childrenOf(node).some(covers);
  };
  return pathToRoot(text).slice(0, 6).some((element) => {
    const layers = ['::before', '::after'].map((pseudo) => getComputedStyle(element, pseudo));
    if (layers.some((layer) => layer.content !== 'none' && layer.position === 'absolute' && paints(layer))) return true;
    const parent = parentOf(element);
    const siblings = parent ? childrenOf(parent) : [];
    return siblings.length < 50 && siblings.some((sibling) => sibling !== element && covers(sibling));
  });
}
