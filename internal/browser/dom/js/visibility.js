// Defines what a person can see, from computed style and geometry. The tests of an element, from weakest and cheapest
// to strongest, are hasLayoutBox, isRendered and isVisible. Text that leaves the page must pass hiddenReason.
import { blend, canvasColour, hasBackdrop, looksAlike, parseColour } from './colour.js';
import { childrenOf, parentOf, pathToRoot } from './dom.js';

/** @typedef {import('./colour.js').Colour} Colour */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

/**
 * The visibility state inside an element, accumulated from its ancestors.
 * @typedef {object} Visibility
 * @property {CSSStyleDeclaration} style
 * @property {string} hidden the reason why all of its content is hidden, or ''
 * @property {number} opacity
 * @property {Area} scrollArea where content can be brought into view
 * @property {Area} absoluteScrollArea the same, for absolutely placed content
 * @property {Colour | null} background null where it is a picture
 * @property {boolean} painted the text is filled with a background, as in a shimmer
 * @property {boolean} placed it is positioned or clips, so its box decides what can be seen of it
 */

const MIN_OPACITY = 0.08;
const MIN_FONT_SIZE = 4;
/** @type {Area} */
const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

/** Labels for screen readers, which are known by name even on a page with no style sheet. */
export const SCREEN_READER_ONLY = '.sr-only, .visually-hidden, .cdk-visually-hidden, .screen-reader-text, .visuallyhidden';

// One reading asks about most nodes several times, but only about those that it has just passed.
const MAX_REMEMBERED = 1000;
/** @type {Map<Node, {outer: Visibility | null, value: unknown}>} */
const remembered = new Map();

/** A script that scrolls or restyles the page must call this before it looks at it again. */
export function forgetLayout() {
  remembered.clear();
}

/**
 * Keeps what is computed of a node until the page's scripts next run.
 * @template {Node} N
 * @template {Visibility | null} O
 * @template V
 * @param {N} node
 * @param {O} outer
 * @param {(node: N, outer: O) => V} compute
 */
function remember(node, outer, compute) {
  const known = remembered.get(node);
  if (known?.outer === outer) return /** @type {V} */ (known.value);
  if (!remembered.size) queueMicrotask(forgetLayout);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const value = compute(node, outer);
  remembered.set(node, { outer, value });
  return value;
}

/**
 * @param {Element | null} element
 * @returns {Visibility} the state inside the element, or that of the bare page for null
 */
export function visibilityIn(element) {
  const page = remember(document, null, pageVisibility);
  return element ? pathToRoot(element).reduceRight((outer, inner) => childVisibility(inner, outer), page) : page;
}

/** @returns {Visibility} */
function pageVisibility() {
  const root = document.scrollingElement ?? document.documentElement;
  const scrollArea = scrollAreaOf(root, viewport(), getComputedStyle(document.body ?? root));
  return {
    style: getComputedStyle(document.documentElement),
    hidden: '', opacity: 1, scrollArea, absoluteScrollArea: scrollArea, background: canvasColour(), painted: false, placed: false,
  };
}

/**
 * @param {Element} element
 * @param {Visibility} outer
 * @returns {Visibility}
 */
export function childVisibility(element, outer) {
  return remember(element, outer, computeVisibility);
}

/**
 * @param {Element} element
 * @param {Visibility} outer
 * @returns {Visibility}
 */
function computeVisibility(element, outer) {
  const style = getComputedStyle(element);
  if (outer.hidden) return { ...outer, style };
  const own = Number(style.opacity);
  const opacity = own < 1 && fadesIn(element) ? outer.opacity : outer.opacity * own * filterOpacity(style.filter);
  const { position } = style;
  let scrollArea = position === 'absolute' ? outer.absoluteScrollArea : outer.scrollArea;
  // A fixed element with an offset parent is inside a transformed element, and scrolls with it.
  if (position === 'fixed') scrollArea = element instanceof HTMLElement && !element.offsetParent ? viewport() : outer.scrollArea;
  const clips = style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display);
  const hasInside = clips && element !== document.body && element !== document.documentElement && !(element instanceof HTMLInputElement);
  if (hasInside) scrollArea = scrollAreaInside(element, style, scrollArea);

  const [colour, pictured] = [parseColour(style.backgroundColor), style.backgroundImage !== 'none'];
  const painted = outer.painted || ((pictured || colour[3] > 0) && style.backgroundClip === 'text');
  const background = pictured ? null : colour[3] === 1 ? colour : outer.background && blend(colour, outer.background);
  return {
    style, opacity, scrollArea, background, painted,
    placed: clips || position !== 'static',
    hidden: elementHiddenReason(element, style, opacity, position),
    absoluteScrollArea: position === 'static' ? outer.absoluteScrollArea : scrollArea,
  };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {number} opacity
 * @param {string} position
 */
function elementHiddenReason(element, style, opacity, position) {
  if (style.display === 'none' || style.contentVisibility === 'hidden') return 'display';
  const parent = parentOf(element);
  if (parent instanceof HTMLDetailsElement && !parent.open && element.localName !== 'summary') return 'display';
  if (opacity < MIN_OPACITY) return 'opacity';
  if (position === 'absolute' && parent && isFarBeyond(element, parent)) return 'offscreen';
  return (clipsAway(element, style, position) && !fadesIn(element)) || element.matches(SCREEN_READER_ONLY) ? 'clipped' : '';
}

/** @returns {Area} */
function viewport() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/**
 * An element placed far to the right or below stretches the page, but nobody scrolls there.
 * @param {Element} element
 * @param {Element} parent
 */
function isFarBeyond(element, parent) {
  const [box, around] = [element.getBoundingClientRect(), parent.getBoundingClientRect()];
  const alone = () => [element.previousElementSibling, element.nextElementSibling].every((near) => !near || getComputedStyle(near).position !== 'absolute');
  return (box.left > Math.max(around.right, innerWidth) + innerWidth / 2 || box.top > around.bottom + 5000) && (around.height > 0 || alone());
}

/** @param {string} filter */
function filterOpacity(filter) {
  return filter === 'none' ? 1 : Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
}

/**
 * Whether an animation will have shown the element within a few seconds.
 * @param {Element} element
 */
function fadesIn(element) {
  return element.getAnimations().some(({ effect, playState }) => {
    if (!(effect instanceof KeyframeEffect) || playState !== 'running') return false;
    const { endTime, localTime } = effect.getComputedTiming();
    return Number(endTime) - Number(localTime) < 10_000 && Number(effect.getKeyframes().at(-1)?.opacity ?? 1) >= MIN_OPACITY;
  });
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 */
function clipsAway(element, style, position) {
  const clip = position === 'absolute' || position === 'fixed' ? style.getPropertyValue('clip') : '';
  if (clip.startsWith('rect')) {
    const [top, right, bottom, left] = clip.slice(5, -1).split(',').map(parseFloat);
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  const { clipPath } = style;
  const [, shape, values] = (clipPath !== 'none' && /^(\w+)\((.*)\)/.exec(clipPath)) || [];
  if (!shape) return false;
  const { width, height } = element.getBoundingClientRect();
  const length = (/** @type {string} */ value, /** @type {number} */ whole) => parseFloat(value) * (value.endsWith('%') ? whole / 100 : 1);
  if (shape === 'inset') {
    const [top, right = top, bottom = top, left = right] = values.split(' round')[0].split(' ');
    return height - length(top, height) - length(bottom, height) <= 1 || width - length(left, width) - length(right, width) <= 1;
  }
  if (shape === 'polygon') {
    const points = values.split(', ').map((point) => point.split(' '));
    return [width, height].some((whole, axis) => new Set(points.map((point) => length(point[axis] ?? '', whole))).size === 1);
  }
  return /^(circle|ellipse)$/.test(shape) && length(values.split(' ')[0], width) <= 1;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Area} outer
 * @returns {Area}
 */
function scrollAreaInside(element, style, outer) {
  const box = element.getBoundingClientRect();
  if (box.width <= 1 || box.height <= 1) return element.getAnimations().length ? outer : NOWHERE;
  if (!overlaps(box, outer)) return NOWHERE;
  const scrollArea = scrollAreaOf(element, box, style);
  const [across, down] = [style.overflowX, style.overflowY].map((overflow) => overflow === 'hidden' || overflow === 'clip');
  const cutsOff = (across && element.scrollWidth > element.clientWidth + 1) || (down && element.scrollHeight > element.clientHeight + 1);
  if (!cutsOff || canExpand(element, style, box)) return scrollArea;
  const [x, y] = [across ? box : scrollArea, down ? box : scrollArea];
  return { left: x.left, right: x.right, top: y.top, bottom: y.bottom };
}

/**
 * Whether a box that cuts its content off has a way for a person to see the rest.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
function canExpand(element, style, box) {
  const showsThereIsMore = style.textOverflow === 'ellipsis' || style.webkitLineClamp !== 'none' || style.maskImage !== 'none';
  // An application's frame or an editor scrolls by script.
  const scrolls = box.height > innerHeight / 2 || element.scrollTop !== 0 || element.scrollLeft !== 0 || element.getAnimations().length > 0;
  if (showsThereIsMore || scrolls || element.closest('pre') || element.querySelector('pre, table, .cm-content, .view-lines')) return true;
  const expander = 'button, [role=button], [aria-expanded]';
  return [element.nextElementSibling, element.previousElementSibling].some((near) => (
    near && (near.matches(expander) || (near.querySelector(expander) && (near.textContent ?? '').length < 40))
  ));
}

/**
 * Reversed columns and right-to-left pages start at the far end, and scroll the other way.
 * @param {Element} scroller
 * @param {Area} box
 * @param {CSSStyleDeclaration} style
 * @returns {Area}
 */
function scrollAreaOf(scroller, box, style) {
  const across = scroller.scrollWidth - scroller.clientWidth;
  const down = scroller.scrollHeight - scroller.clientHeight;
  const leftwards = style.direction === 'rtl' || style.flexDirection === 'row-reverse' || style.writingMode === 'vertical-rl';
  const left = box.left - scroller.scrollLeft - (leftwards || scroller.scrollLeft < 0 ? across : 0);
  const top = box.top - scroller.scrollTop - (style.flexDirection === 'column-reverse' || scroller.scrollTop < 0 ? down : 0);
  return { left, top, right: left + across + box.right - box.left, bottom: top + down + box.bottom - box.top };
}

/**
 * @param {Area} a
 * @param {Area} b
 */
function overlaps(a, b) {
  return a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;
}

const measure = new Range();

/**
 * @param {Text} text
 * @param {Visibility} visibility the state inside its parent
 * @returns {string} how the text is hidden, or ''
 */
export function hiddenReason(text, visibility) {
  return remember(text, visibility, computeHiddenReason);
}

/**
 * @param {Text} text
 * @param {Visibility} visibility
 */
function computeHiddenReason(text, visibility) {
  const { style } = visibility;
  if (visibility.hidden) return visibility.hidden;
  if (style.visibility !== 'visible') return 'visibility';
  if (!/[^\s\p{Cf}\p{M}]/u.test(text.data)) return '';
  if (parseFloat(style.fontSize) < MIN_FONT_SIZE) return 'tiny';
  const parent = /** @type {Element} */ (parentOf(text));
  if (parent instanceof HTMLDetailsElement && !parent.open) return 'display';
  measure.selectNodeContents(text);
  const box = measure.getBoundingClientRect();
  const moving = () => pathToRoot(text).some(fadesIn);
  if (box.width < 1 || box.height < MIN_FONT_SIZE || isSquashed(text, box)) return moving() ? '' : 'zero-size';
  if (!overlaps(box, visibility.scrollArea)) return moving() ? '' : visibility.scrollArea === NOWHERE ? 'clipped' : 'offscreen';
  return blendsIn(text, box, visibility) && !moving() ? 'colour' : '';
}

/**
 * Whether the letters have too little room to be read, as when they are scaled in one direction.
 * @param {Text} text
 * @param {DOMRect} box
 */
function isSquashed(text, box) {
  const room = (box.width * box.height) / (2 * MIN_FONT_SIZE);
  return room < text.length && room < text.data.replace(/[\s\p{Cf}\p{M}]/gu, '').length;
}

/**
 * @param {Text} text
 * @param {DOMRect} box
 * @param {Visibility} visibility
 */
function blendsIn(text, box, { style, background, opacity, painted }) {
  if (painted) return false;
  const [red, green, blue, alpha] = parseColour(style.webkitTextFillColor);
  const outlined = () => {
    const colours = [...style.textShadow.match(/\w+\([^)]*\)/g) ?? [], ...parseFloat(style.webkitTextStrokeWidth) > 0 ? [style.webkitTextStrokeColor] : []];
    return colours.map(parseColour).some((ink) => ink[3] >= MIN_OPACITY && !(background && looksAlike(blend(ink, background), background)));
  };
  if (alpha * opacity < MIN_OPACITY) return !outlined();
  if (!background || !looksAlike(blend([red, green, blue, alpha * opacity], background), background)) return false;
  return !outlined() && !hasBackdrop(text, box, background);
}

/**
 * Whether an element takes part in layout, even if visibility: hidden conceals it until it is hovered over.
 * @param {Element} element
 */
export function hasLayoutBox(element) {
  return element.checkVisibility();
}

/**
 * Whether an element takes part in layout but has an opacity of 0.
 * @param {Element} element
 */
export function isTransparent(element) {
  return hasLayoutBox(element) && !element.checkVisibility({ opacityProperty: true });
}

/**
 * Whether neither display nor visibility hides an element, whatever its size and position.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === 'contents' && childrenOf(element).some((child) => (
    child instanceof Element ? isRendered(child) : Boolean(child.textContent?.trim()) && isRendered(parentOf(element) ?? document.body)
  ));
}

/**
 * Whether an element's box has a size, and lies where scrolling can reach it.
 * @param {Element} element
 * @param {Visibility} visibility
 */
export function hasVisibleBox(element, visibility) {
  const box = element.getBoundingClientRect();
  return visibility.style.visibility === 'visible' && box.width > 1 && box.height > 1 && overlaps(box, visibility.scrollArea);
}

/**
 * Whether a person can see an element, after scrolling if need be.
 * @param {Element} element
 */
export function isVisible(element) {
  if (!isRendered(element)) return false;
  const visibility = visibilityIn(element);
  return !visibility.hidden && hasVisibleBox(element, visibility);
}

/**
 * The visible text of a small element, on one line.
 * @param {Element} element
 * @param {string} [skip] a selector for what to pass over
 */
export function visibleLine(element, skip = ':not(*)') {
  /**
   * @param {Node} node
   * @param {Visibility} visibility
   * @returns {string}
   */
  const read = (node, visibility) => {
    if (node instanceof Text) return hiddenReason(node, visibility) ? '' : node.data;
    if (!(node instanceof Element) || (node !== element && node.matches(skip))) return '';
    const inner = childVisibility(node, visibility);
    if (inner.hidden) return '';
    const text = childrenOf(node).map((child) => read(child, inner)).join('');
    return inner.style.display === 'inline' && node.localName !== 'br' ? text : ` ${text} `;
  };
  return read(element, visibilityIn(parentOf(element))).replace(/\s+/g, ' ').trim();
}

/**
 * The spaces that a person sees before and after an inline element, where its margins are wide.
 * @param {CSSStyleDeclaration} style
 */
export function gapsOf(style) {
  return [style.marginInlineStart, style.marginInlineEnd].map((margin) => (parseFloat(margin) >= 12 ? ' ' : ''));
}

/** @param {Element} element */
export function parentVisibility(element) {
  return visibilityIn(parentOf(element));
}
