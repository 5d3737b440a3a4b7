// Formulas, which are drawn as many small pieces but keep their TeX close by.

export const FORMULA = '[data-math], [data-math-source], [data-latex], .katex-display, .katex, mjx-container, math';

/**
 * @param {Element} element a match of FORMULA
 * @returns {{tex: string, block: boolean} | null}
 */
export function formulaOf(element) {
  const tex = ['data-math', 'data-math-source', 'data-latex', 'alttext'].map((name) => element.getAttribute(name)).find(Boolean)
    ?? element.querySelector('annotation[encoding="application/x-tex"]')?.textContent
    ?? (element.querySelector('math') ?? element).textContent;
  if (!tex?.trim()) return null;
  const display = '.katex-display, .math-block, .math-display, [display=block], [display=true]';
  return { tex: tex.trim(), block: element.matches(display) || element.querySelector(display) !== null };
}
