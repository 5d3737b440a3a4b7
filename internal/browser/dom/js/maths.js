// Gives the TeX of formulas. Most pages keep the source beside the rendering, and for the rest it is rebuilt.
import { texOfLayout } from './katex.js';
import { texOfMathml } from './mathml.js';
import { texFrom, texOfSymbols } from './tex.js';

export const FORMULA = '[data-math], [data-math-source], [data-latex], .katex-display, .katex, mjx-container, math';

/** Replaces a formula that could not be fully rebuilt, because its bare symbols would mean something else. */
const UNREADABLE = '\\text{[a formula that could not be read]}';

/**
 * @param {Element} element a match of FORMULA
 * @returns {{tex: string, block: boolean} | null}
 */
export function formulaOf(element) {
  const math = element.matches('math') ? element : element.querySelector('math');
  const source = ['data-math', 'data-math-source', 'data-latex'].map((name) => element.getAttribute(name)).find((value) => value && !/^(inline|block|display|true)$/.test(value))
    ?? element.querySelector('annotation[encoding*="tex" i]')?.textContent
    ?? element.querySelector(':is([data-mml-node=math], mjx-math)[data-latex]')?.getAttribute('data-latex');
  const tex = source ?? rebuilt(element, math);
  if (!tex?.trim()) return null;
  const display = '.katex-display, .math-block, .math-display, [display=block], [display=true]';
  return { tex: tex.trim(), block: element.matches(display) || element.querySelector(display) !== null };
}

/**
 * A fraction that a page builds by hand: two short pieces of a line, one above the other, with a rule between.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {{tex: string, block: boolean} | null}
 */
export function fractionOf(element, style) {
  if (element.childElementCount !== 2 || !style.display.startsWith('inline-') || (element.textContent ?? '').length > 40) return null;
  const [above, below] = element.children;
  if (!above.textContent?.trim() || !below.textContent?.trim()) return null;
  const ruled = parseFloat(getComputedStyle(above).borderBottomWidth) > 0 || parseFloat(getComputedStyle(below).borderTopWidth) > 0;
  if (!ruled || above.getBoundingClientRect().bottom > below.getBoundingClientRect().top + 2) return null;
  const parts = [above, below].map((part) => (part.childElementCount ? null : texOfSymbols(part.textContent ?? '')));
  return { tex: texFrom('\\frac{#}{#}', ...parts) ?? UNREADABLE, block: false };
}

/**
 * @param {Element} element
 * @param {Element | null} math
 */
function rebuilt(element, math) {
  const tree = math ?? element.querySelector('mjx-math, [data-mml-node=math]');
  const layout = element.querySelector('.katex-html') ?? (element.matches('.katex, .katex-display') && element.querySelector('.vlist, .mord') ? element : null);
  if (!tree && !layout) return element.textContent;
  const given = math?.getAttribute('alttext') ?? '';
  if (/[\\^_]/.test(given)) return given;
  return (tree ? texOfMathml(tree) : texOfLayout(/** @type {Element} */ (layout))) ?? UNREADABLE;
}
