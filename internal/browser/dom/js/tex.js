// Builds pieces of TeX, for formulas that are rebuilt from their rendering.

/** @type {Record<string, string>} */
const TEX_NAMES = Object.fromEntries(('α alpha β beta γ gamma δ delta ϵ epsilon ε varepsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma '
  + 'τ tau υ upsilon ϕ phi φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ∑ sum ∏ prod ∫ int ∬ iint ∮ oint ∞ infty '
  + '∂ partial ∇ nabla × times ⋅ cdot · cdot ÷ div ± pm ∓ mp ≤ le ≥ ge ≠ ne ≈ approx ≡ equiv ∼ sim ∝ propto ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup ∩ cap ∅ emptyset '
  + '∀ forall ∃ exists ¬ neg ∧ land ∨ lor → to ← leftarrow ⇒ Rightarrow ⇔ Leftrightarrow ↦ mapsto … ldots ⋯ cdots ∘ circ ⟨ langle ⟩ rangle ⌊ lfloor ⌋ rfloor '
  + '⌈ lceil ⌉ rceil ‖ Vert ∥ parallel ℏ hbar ℓ ell \\ backslash').match(/\S+ \S+/g)?.map((pair) => pair.split(' ')) ?? []);
/** @type {Record<string, string>} */
const TEX_SPELLINGS = { '−': '-', '∗': '*', '′': "'", '∣': '|', ℝ: '\\mathbb{R}', ℕ: '\\mathbb{N}', ℤ: '\\mathbb{Z}', ℚ: '\\mathbb{Q}', ℂ: '\\mathbb{C}', ℎ: 'h' };
/** @type {Record<string, string>} */
export const TEX_ACCENTS = { '^': 'hat', ˆ: 'hat', '~': 'tilde', '˜': 'tilde', '¯': 'bar', ˉ: 'bar', '‾': 'overline', '―': 'overline', '→': 'vec', '\u20d7': 'vec', '˙': 'dot', '¨': 'ddot', '⏞': 'overbrace' };
const TEX_FUNCTIONS = /^(a?(sin|cos|tan)h?|arc(sin|cos|tan)|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|dim|gcd|arg|deg)$/;

/** @param {string} text symbols, as they are drawn */
export function texOfSymbols(text) {
  const plain = text.replace(/[\u2061-\u2064\u200b]/g, '').replace(/[\u{1d434}-\u{1d467}\u{1d6e2}-\u{1d71b}]/gu, (italic) => italic.normalize('NFKC')).trim();
  if (TEX_FUNCTIONS.test(plain)) return `\\${plain} `;
  return [...plain].map((symbol) => TEX_SPELLINGS[symbol] ?? (TEX_NAMES[symbol] ? `\\${TEX_NAMES[symbol]} ` : symbol.replace(/[{}#$%&_]/, '\\$&'))).join('');
}

/** @param {string} text words in a formula */
export function texOfWords(text) {
  return text.trim() ? `\\text{${text.replaceAll('\u00a0', ' ').replace(/[{}#$%&_\\]/g, '\\$&')}}` : ' ';
}

/**
 * Joins pieces, with a space around each relation. It is null if any of them is.
 * @param {(string | null)[]} pieces
 */
export function texRow(pieces) {
  if (pieces.includes(null)) return null;
  const spaced = pieces.map((piece) => (/^([=<>]|\\(le|ge|ne|approx|equiv|to|in|Rightarrow) ?)$/.test(piece ?? '') ? ` ${piece} ` : piece));
  return spaced.join('').replace(/ +/g, ' ').replace(/ (?=[_^}])/g, '').replaceAll('\\not = ', ' \\ne ');
}

/**
 * Fills each # of a pattern with a piece. It is null if any of them is missing.
 * @param {string} pattern
 * @param {(string | null | undefined)[]} pieces
 */
export function texFrom(pattern, ...pieces) {
  if (pieces.some((piece) => piece == null)) return null;
  return pattern.replace(/#/g, () => pieces.shift()?.trim() ?? '');
}

/**
 * Wraps a base in braces if a subscript or superscript would otherwise apply to only a part of it.
 * @param {string | null | undefined} tex
 */
export function texBase(tex) {
  return tex == null || /^([^\\]|[\d.]+|\\[a-zA-Z]+(\{\w\})?|.*[)\]|])$/u.test(tex.trim()) ? tex : `{${tex.trim()}}`;
}

/** @param {(string | null)[][]} rows */
export function texMatrix(rows) {
  return rows.flat().includes(null) ? null : `\\begin{matrix}${rows.map((cells) => cells.map((cell) => cell?.trim()).join(' & ')).join(' \\\\ ')}\\end{matrix}`;
}
