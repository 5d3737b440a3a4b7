import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, proseMirror, retryButton } from '../parts.js';

function table(head, rows) {
  const copies = (cell) => cell.map((node) => node.cloneNode?.(true) ?? node);
  const html = h('table',
    h('thead', h('tr', head.map((cell) => h('th', copies(cell))))),
    h('tbody', rows.map((row) => h('tr', row.map((cell) => h('td', copies(cell)))))));
  return h('div', { 'data-rich-table-inner-html': html.outerHTML },
    h('[role=table]', { style: `display:grid;grid-template-columns:repeat(${head.length},auto)` },
      head.map((cell) => h('[role=columnheader]', h('button[type=button]', cell))),
      rows.flat().map((cell) => h('[role=cell]', cell))));
}

export const current = {
  editor: () => proseMirror(''),
  fileInput: '[name=file-upload]',
  composer: ({ editor, control, chips, input, attach }) =>
    h('form.composer', chips, h('button[type=submit][hidden]'), editor, h('.bar', input, button('', 'Add files', 'plus', attach), control)),
  idle: () => button('', 'Voice Mode'),
  send: (attributes) => button('[type=submit]', 'Send question', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop generation', 'square', attributes),

  user: ({ prompt }) =>
    h('[data-message-author-role=user]', h('.bubble', prompt), h('.bar', button('', 'Edit question'), button('', 'Copy to clipboard'))),
  answer: (view) =>
    h('[data-message-author-role=assistant]',
      h('.dim', view.thinking && [
        h('button[type=button]', t('Thought for 3s')),
        h(`#collapsible-content-${view.key}`, h('.markdown-container-style', h('p', view.thinking))),
      ]),
      view.blocks.map((block) => h('.markdown-container-style[data-message-part-type=answer]', block)),
      view.error,
      view.actions && h('.bar', button('', 'Like'), retryButton('', 'Rewrite'), button('', 'Copy to clipboard'))),
  code: (language, text) =>
    h('[data-testid=code-block]',
      h('.sticky.bar', h('span.font-medium', language), h('button[type=button]', t('Copy'))), h('pre', h('code', text))),
  table,
};
