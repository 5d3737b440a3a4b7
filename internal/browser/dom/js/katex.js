// Rebuilds TeX from the boxes in which KaTeX lays a formula out, on a page that leaves out its MathML.
import { TEX_ACCENTS, texBase, texFrom, texMatrix, texOfSymbols, texOfWords, texRow } from './tex.js';

/**
 * The levels of the vertical stack in a box, from the top down, each with how far it is raised.
 * @param {Element} box
 */
function levelsOf(box) {
  return [...box.querySelector('.vlist')?.children ?? []].map((level) => {
    const strut = /** @type {HTMLElement | null} */ (level.querySelector(':scope > .pstrut'));
    const given = -parseFloat(/** @type {HTMLElement} */ (level).style.top) - parseFloat(strut?.style.height ?? '');
    return { level, raised: Number.isNaN(given) ? middleOf(box.parentElement?.firstChild ?? box) - middleOf(level) : given };
  }).filter(({ level }) => level.childNodes.length).sort((a, b) => b.raised - a.raised);
}

/** @param {Node} node */
function middleOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  const { top, bottom } = range.getBoundingClientRect();
  return (top + bottom) / 2;
}

/** @param {Element} box */
function texOfChildren(box) {
  return texRow([...box.childNodes].map((child) => (child instanceof Element ? texOfLayout(child) : texOfSymbols(child.textContent ?? ''))));
}

/**
 * @param {Element} box
 * @returns {string | null} null if it has a part that is not known
 */
export function texOfLayout(box) {
  if (box.matches('.strut, .pstrut, .vlist-s, .nulldelimiter, .mspace:empty, .arraycolsep, .katex-mathml') || /** @type {HTMLElement} */ (box).style?.color === 'transparent') return '';
  if (box.matches('svg, .vlist-t, .rlap, .llap')) return box.textContent === '\ue020' ? '\\not ' : null;
  if (box.matches('.text')) return texOfWords(box.textContent ?? '');
  if (box.matches('.mop') && /^[a-z]{2,}$/.test(box.textContent ?? '') && !box.querySelector('.vlist')) return texOfSymbols(box.textContent ?? '');
  if (box.matches('.mathbb, .mathbf, .mathcal, .mathfrak')) return texFrom(`\\${[...box.classList].find((name) => /^math(bb|bf|cal|frak)$/.test(name))}{#}`, texOfChildren(box));
  if (box.matches('.mtable')) {
    const columns = [...box.querySelectorAll(':scope > [class*=col-align]')].map((column) => levelsOf(column).map(({ level }) => texOfChildren(level)));
    return columns.every((column) => column.length === columns[0].length) ? texMatrix(columns[0].map((_, row) => columns.map((column) => column[row]))) : null;
  }
  return box.matches('.msupsub, .mfrac, .sqrt, .op-limits, .accent, .overline, .underline') ? texOfStack(box) : texOfChildren(box);
}

/** @param {Element} box */
function texOfStack(box) {
  const index = box.querySelector(':scope > .root');
  const levels = levelsOf(box.querySelector(':scope > .vlist-t') ?? box);
  const drawn = ':scope > :is(.frac-line, .hide-tail, .overline-line, .underline-line, .accent-body)';
  const parts = levels.filter(({ level }) => !level.querySelector(drawn)).map(({ level, raised }) => ({ tex: texOfChildren(level), raised, level }));
  const [first, second] = parts.map(({ tex }) => tex);
  if (!parts.length || parts[0].raised === (parts[1]?.raised ?? (box.matches('.msupsub') ? 0 : NaN))) return null;
  if (box.matches('.msupsub')) return texRow(parts.toReversed().map(({ tex, raised }) => texFrom(raised > 0 ? '^{#}' : '_{#}', tex)));
  if (box.matches('.mfrac')) return texFrom(levels.length > parts.length ? '\\frac{#}{#}' : '{# \\atop #}', first, second);
  if (box.matches('.sqrt')) return index ? texFrom('\\sqrt[#]{#}', texOfChildren(levelsOf(index)[0]?.level ?? index), first) : texFrom('\\sqrt{#}', first);
  if (box.matches('.op-limits')) {
    const at = parts.findIndex(({ level }) => !level.querySelector(':scope > .sizing'));
    return at < 0 ? null : texRow([texBase(parts[at].tex) ?? null, at + 1 < parts.length ? texFrom('_{#}', parts[at + 1].tex) : '', at ? texFrom('^{#}', first) : '']);
  }
  const mark = box.querySelector('.accent-body');
  const accent = box.matches('.accent') ? (mark?.querySelector('svg') ? 'vec' : TEX_ACCENTS[mark?.textContent ?? '']) : box.matches('.overline') ? 'overline' : 'underline';
  return accent && parts.length === 1 ? texFrom(`\\${accent}{#}`, first) : null;
}
