// Pieces that several skins share.
import { note } from './backend.js';
import { h } from './dom.js';
import { t } from './labels.js';

const SHAPES = {
  arrow: 'M8 1l6 7h-4v7H6V8H2z',
  square: 'M3 3h10v10H3z',
  plus: 'M7 2h2v5h5v2H9v5H7V9H2V7h5z',
  dot: 'M8 4a4 4 0 110 8 4 4 0 010-8z',
};

export function icon(shape = 'dot') {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg.setAttribute('viewBox', '0 0 16 16');
  path.setAttribute('d', SHAPES[shape]);
  svg.append(path);
  return svg;
}

/** An icon button. The spec is that of h, less the tag. */
export const button = (spec, label, shape, ...rest) =>
  h(`button[type=button]${spec}`, { 'aria-label': t(label) }, icon(shape), rest);

export const counted = (kind) => ({ onclick: () => note(kind) });

export const retryButton = (spec, label) => button(spec, label, 'dot', counted('retry'));

export const screenReader = (tag, label, more = '') => h(`${tag}.sr-only`, `${t(label)} ${more}`.trim());

export const proseMirror = (spec) => h(`.ProseMirror[contenteditable=true][role=textbox]${spec}`);

export const textarea = (spec, placeholder) => h(`textarea${spec}`, { placeholder: t(placeholder) });

export const codeBlock = (language, text) =>
  h('.code', h('.bar', h('span', language), h('button[type=button]', t('Copy'))), h('pre', h('code', text)));

/** What a formula looks like once typeset, which is not its TeX. */
export const glyphs = (tex) => tex.replace(/[\\{}^_ ]/g, '');

export function katex(tex, display) {
  const mathml = (tag, ...children) => {
    const element = document.createElementNS('http://www.w3.org/1998/Math/MathML', tag);
    element.append(...children);
    return element;
  };
  const annotation = mathml('annotation', tex);
  annotation.setAttribute('encoding', 'application/x-tex');
  const formula = h('span.katex',
    h('span.katex-mathml', mathml('math', mathml('semantics', mathml('mrow', mathml('mi', glyphs(tex))), annotation))),
    h('span.katex-html[aria-hidden=true]', glyphs(tex)));
  return display ? h('span.katex-display', formula) : formula;
}

export const failure = (message) =>
  h('.failure[role=alert]', h('p', message), h('button[type=button]', counted('retry'), t('Retry')));

export const sidebar = (titles) =>
  h('nav[aria-label=Chat history]', h('h2', 'Chats'), titles.map((title) => h('a[href=#]', title)));
