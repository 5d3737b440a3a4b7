// Rebuilds TeX from MathML, or from the same tree as MathJax draws it in HTML or SVG.
import { TEX_ACCENTS, texBase, texFrom, texMatrix, texOfSymbols, texOfWords, texRow } from './tex.js';

const MATHML_NAME = /^(m(ath|row|style|padded|phantom|space|i|n|o|s|text|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|labeledtr|td|fenced|enclose|multiscripts|prescripts|error|action)|none|semantics|annotation(-xml)?|texatom)$/;

/** @param {Element} element */
function mathmlName(element) {
  return (element.getAttribute('data-mml-node') ?? element.localName.replace(/^mjx-/, '')).toLowerCase();
}

/**
 * An element's operands, through the boxes in which MathJax lays them out.
 * @param {Element} element
 * @returns {Element[]}
 */
function operandsOf(element) {
  const drawn = element.localName.startsWith('mjx-') || element.hasAttribute('data-mml-node');
  return [...element.children].flatMap((child) => {
    if (!drawn || child.hasAttribute('data-mml-node') || (MATHML_NAME.test(mathmlName(child)) && !child.matches('mjx-sqrt, mjx-root, mjx-table, mjx-over, mjx-under, mjx-row, mjx-munderover > mjx-box > mjx-munder'))) return [child];
    return child.matches('mjx-surd') ? [] : operandsOf(child);
  });
}

/**
 * MathJax names each glyph by its code point, and has no text.
 * @param {Element} token
 */
function symbolsOf(token) {
  const codes = [...token.querySelectorAll('[data-c], [class*=mjx-c]')].map((glyph) => glyph.getAttribute('data-c') ?? /\bmjx-c([0-9A-F]+)\b/.exec(glyph.getAttribute('class') ?? '')?.[1]);
  return token.textContent?.trim() ? token.textContent : String.fromCodePoint(...codes.filter(Boolean).map((code) => parseInt(code ?? '', 16)));
}

/**
 * @param {Element} element
 * @returns {string | null} null if it has a part that is not known
 */
export function texOfMathml(element) {
  const name = mathmlName(element);
  const html = element.localName.startsWith('mjx-');
  if (/^(mi|mn|mo)$/.test(name)) return texOfToken(element, name);
  if (/^(mtext|ms)$/.test(name)) return texOfWords(symbolsOf(element));
  if (/^(mphantom|annotation|annotation-xml|none)$/.test(name)) return '';
  const operands = operandsOf(element);
  if (name === 'mtable') return texMatrix(operands.map((row) => operandsOf(row).map(texOfMathml)));
  if (name === 'mmultiscripts') return html ? null : texOfMultiscripts(operands);
  const parts = operands.map(texOfMathml);
  // In SVG the sign of a root is drawn last, as an operand.
  const radicand = element.hasAttribute('data-mml-node') && /^m(sqrt|root)$/.test(name) ? parts.filter((part) => part !== '√') : parts;
  const [a, b, c] = radicand;
  switch (name) {
    case 'math': case 'mrow': case 'mstyle': case 'mpadded': case 'mtd': case 'merror': case 'texatom': return texRow(parts);
    case 'semantics': case 'maction': return a ?? null;
    case 'mspace': return '\\ ';
    case 'mfrac': return texFrom(parseFloat(element.getAttribute('linethickness') ?? '1') === 0 ? '{# \\atop #}' : '\\frac{#}{#}', a, b);
    case 'msqrt': return texFrom('\\sqrt{#}', texRow(radicand));
    case 'mroot': return html ? texFrom('\\sqrt[#]{#}', a, b) : texFrom('\\sqrt[#]{#}', b, a);
    case 'msup': return b === "'" ? texFrom('##', texBase(a), b) : texFrom('#^{#}', texBase(a), b);
    case 'msub': return texFrom('#_{#}', texBase(a), b);
    case 'msubsup': case 'munderover': {
      if (html && element.querySelector(':scope > mjx-over')) return texFrom('#_{#}^{#}', texBase(b), c, a);
      // MathJax draws the two scripts in either order.
      const upperFirst = html || (element.hasAttribute('data-mml-node') && heightOf(operands[1]) > heightOf(operands[2]));
      return texFrom('#_{#}^{#}', texBase(a), ...(upperFirst ? [c, b] : [b, c]));
    }
    case 'munder': return /^\\[a-z]+ ?$/.test(a ?? '') ? texFrom('#_{#}', a, b) : texFrom('\\underset{#}{#}', b, a);
    case 'mover': {
      const [base, over] = html ? [1, 0] : [0, 1];
      const accent = operands[over] && TEX_ACCENTS[symbolsOf(operands[over]).trim()];
      return accent ? texFrom(`\\${accent}{#}`, parts[base]) : texFrom('\\overset{#}{#}', parts[over], parts[base]);
    }
    case 'mfenced': {
      const [open, close] = [element.getAttribute('open') ?? '(', element.getAttribute('close') ?? ')'].map(texOfSymbols);
      return texRow([open, ...parts.flatMap((part, i) => (i ? [element.getAttribute('separators')?.[0] ?? ',', part] : [part])), close]);
    }
    case 'menclose': return /box/.test(element.getAttribute('notation') ?? '') ? texFrom('\\boxed{#}', texRow(parts)) : /strike/.test(element.getAttribute('notation') ?? '') ? texFrom('\\cancel{#}', texRow(parts)) : null;
    default: return null;
  }
}

/** @param {Element | undefined} drawn a part of an SVG formula */
function heightOf(drawn) {
  return Number(/translate\([^,]*,([^)]*)\)/.exec(drawn?.getAttribute('transform') ?? '')?.[1] ?? 0);
}

/**
 * @param {Element} token
 * @param {string} name
 */
function texOfToken(token, name) {
  const symbols = symbolsOf(token);
  const tex = texOfSymbols(symbols);
  const font = { bold: 'mathbf', 'double-struck': 'mathbb', script: 'mathcal', fraktur: 'mathfrak' }[token.getAttribute('mathvariant') ?? ''];
  if (font) return `\\${font}{${tex.trim()}}`;
  return name === 'mi' && /^[a-z]{2,}$/i.test(tex) ? `\\mathrm{${tex}}` : tex;
}

/** @param {Element[]} operands a base, pairs of scripts after it, and pairs before it */
function texOfMultiscripts([base, ...scripts]) {
  const divider = scripts.findIndex((script) => mathmlName(script) === 'mprescripts');
  /** @param {Element[]} pairs */
  const texOfPairs = (pairs) => texRow(pairs.map((script, i) => texFrom(i % 2 ? '^{#}' : '{}_{#}', texOfMathml(script))));
  const [after, before] = divider < 0 ? [scripts, []] : [scripts.slice(0, divider), scripts.slice(divider + 1)];
  return texRow([texOfPairs(before), texOfMathml(base), texOfPairs(after)]);
}
