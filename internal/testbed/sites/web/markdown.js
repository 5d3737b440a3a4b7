// Draws a subset of Markdown in a site's markup: paragraphs, # headings, flat lists, pipe tables,
// fenced code, $$ blocks, **bold**, *italics*, `code`, [links](url) and $maths$.
// A skin may supply paragraph, item, table, link, inlineCode, code and math.
import { h } from './dom.js';
import { codeBlock, katex } from './parts.js';

const BLOCK = /```(.*)\n?([^]*?)(?:\n```|$)|\$\$\s*([^]*?)\s*(?:\$\$|$)|(\S[^]*?)(?=\n\n|\n```|$)/g;
const INLINE = /`([^`]+)`|\*\*(.+?)\*\*|\*(\S.*?)\*|\[([^\]]+)\]\(([^)]+)\)|\$(\S(?:[^$\n]*\S)?)\$|([^][^`*[$]*)/g;
const ITEM = /^(?:-|\d+\.) /;

const plain = {
  paragraph: (content) => h('p', content),
  item: (content) => h('li', content),
  link: (href, content) => h('a[target=_blank]', { href }, content),
  inlineCode: (text) => h('code', text),
  code: codeBlock,
  math: katex,
  table: (head, rows) =>
    h('table',
      h('thead', h('tr', head.map((cell) => h('th', cell)))),
      h('tbody', rows.map((row) => h('tr', row.map((cell) => h('td', cell)))))),
};

export function markdown(source, skin) {
  const draw = { ...plain, ...skin };
  return [...source.matchAll(BLOCK)].map(([, language, code, tex, text]) => {
    if (code !== undefined) return draw.code(language, code);
    return tex !== undefined ? draw.math(tex, true) : textBlock(text, draw);
  });
}

function textBlock(text, draw) {
  const lines = text.trimEnd().split('\n');
  const heading = text.match(/^(#{1,6}) ([^]*)/);
  if (heading) return h(`h${heading[1].length}`, inline(heading[2], draw));
  if (ITEM.test(text)) {
    return h(text[0] === '-' ? 'ul' : 'ol', lines.map((line) => draw.item(inline(line.replace(ITEM, ''), draw))));
  }
  if (text[0] === '|') {
    const [head, , ...rows] = lines.map((line) => line.split('|').slice(1, -1).map((cell) => inline(cell.trim(), draw)));
    return draw.table(head, rows);
  }
  return draw.paragraph(inline(text, draw));
}

function inline(text, draw) {
  return [...text.matchAll(INLINE)].map(([, code, bold, italic, label, href, tex, rest]) => {
    if (code) return draw.inlineCode(code);
    if (bold || italic) return h(bold ? 'strong' : 'em', inline(bold ?? italic, draw));
    if (href) return draw.link(href, label);
    return tex ? draw.math(tex, false) : rest;
  });
}
