import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, glyphs, icon, retryButton } from '../parts.js';

const control = (spec, label, name, shape, attributes) =>
  h(`.send-button${spec}`, h('button', { 'aria-label': t(label) }, attributes, h(`mat-icon[fonticon=${name}]`, icon(shape))));

// There is no standing file input: the menu's item opens a chooser.
function uploadMenu(attach) {
  const item = h('button.hidden-local-file-upload-button[role=menuitem][hidden]', t('Upload files'), {
    onclick() {
      item.hidden = true;
      attach.onclick();
    },
  });
  return [button('[aria-haspopup=menu]', 'Open upload file menu', 'plus', { onclick: () => (item.hidden = !item.hidden) }), item];
}

export const current = {
  editor: () => h('.ql-editor[contenteditable=true][role=textbox]', { 'aria-label': t('Enter a prompt for Gemini') }),
  composer: ({ editor, control, controls, picker, chips, attach }) =>
    h('fieldset.composer', chips,
      h('rich-textarea', editor, h('.ql-clipboard[contenteditable=true][tabindex=-1]')),
      h('.bar', controls ?? [uploadMenu(attach), picker], control),
      h('freemium-file-upload-quota-exceeded-disclaimer')),
  idle: () => button('', 'Use voice'),
  send: (attributes) => control('', 'Send message', 'send', 'arrow', attributes),
  stop: (attributes) => control('.stop', 'Stop response', 'stop', 'square', attributes),
  picker: (content) => h('button[data-test-id=bard-mode-menu-button]', content),
  option: () => 'button.bard-mode-list-button[role=menuitemradio]',
  snackbar: (content) => h('mat-snack-bar-container', content),

  exchange: ({ key }, turns) => h('.conversation-container', { id: key }, turns),
  user: ({ prompt }) => h('user-query', h('span.cdk-visually-hidden', t('You said')), h('.bubble', prompt), button('', 'Copy prompt')),
  answer: (view) =>
    h('model-response',
      h('h2.cdk-visually-hidden', t('Gemini said')),
      h('model-thoughts.dim', view.thinking && [h('button', t('Show thinking')), h('message-content', h('.markdown', h('p', view.thinking)))]),
      h('message-content', h('.markdown', { 'aria-busy': !view.unmarked && `${view.busy}` }, view.blocks, view.card, view.product)),
      h(view.finished ? '.response-footer.complete' : '.response-footer', h('sources-list')),
      view.actions && h('message-actions', button('', 'Good response'), retryButton('', 'Regenerate'), button('[data-test-id=copy-button]', 'Copy'))),
  code: (language, text) =>
    h('code-block',
      h('.code-block-decoration.bar', h('span', language.replace(/^./, (first) => first.toUpperCase())), button('.copy-button', 'Copy code')),
      h('pre', h('code[data-test-id=code-content]', text))),
  table: (head, rows) =>
    h('.table-block',
      h('table',
        h('thead', h('tr', head.map((cell) => h('td', cell)))),
        h('tbody', rows.map((row) => h('tr', row.map((cell) => h('td', cell)))))),
      h('.table-footer', h('button', 'Export to Sheets'))),
  math: (tex, display) =>
    h(display ? '.math-block' : 'span.math-inline', { 'data-math': tex }, h('span.katex', h('span.katex-html[aria-hidden=true]', glyphs(tex)))),
  link: (href, content) => h('link-block', h('a[target=_blank]', { href }, content)),
  citation: ({ Title, URL }) => h('source-inline-chip', h('a[target=_blank]', { href: URL }, Title)),
  card: (title, open) => h('immersive-entry-chip', open, h('div', title), h('.dim', 'Jan 17, 1:19 PM')),
  panel: (title, content) => h('immersive-panel', h('h2', title), h('message-content', h('.markdown', content))),
};
