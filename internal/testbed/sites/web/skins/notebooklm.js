import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, counted, textarea } from '../parts.js';
import { openSources, sources } from '../sources.js';

export const current = {
  // Chat exists only inside a notebook.
  home: () => h('main', h('h1', 'My notebooks'), h('button', 'Create new notebook')),
  frame: (main) =>
    h('[style=display:flex]',
      h('section.side',
        h('button.add-source-button', { onclick: openSources }, t('Add sources')), sources,
        h('.composer', h('textarea[placeholder=Search the web for new sources]'), button('.actions-enter-button', 'Submit', 'arrow', counted('decoy')))),
      h('chat-panel[style=flex:1;display:flex;flex-direction:column]',
        h('.notebook-summary[style=padding:12px 24px]', 'These sources describe tides and how they are measured.'),
        h('[style=flex:1;min-height:0]', main))),
  locksEditor: true,
  editor: () => textarea('.query-box-input', 'Start typing...'),
  composer: ({ editor, control }) => h('query-box', h('form.composer', editor, h('.bar', control))),
  send: (attributes) => button('.submit-button[type=submit]', 'Submit', 'arrow', attributes),

  exchange: (view, turns) => h('.chat-message-pair', turns),
  user: ({ prompt }) => h('chat-message', h('.from-user-container', h('.message-text-content.bubble', prompt))),
  answer: (view) =>
    h('chat-message',
      h('.to-user-container',
        h('.message-text-content', h('thinking-chain-view', h('.thinking-chain.dim', view.thinking)), view.blocks),
        view.error,
        view.waiting && h('.thinking-message.dim', '…'),
        view.actions && h('.message-actions', h('button.xap-copy-to-clipboard', { 'aria-label': t('Copy') }, h('mat-icon', 'copy_all'))))),
  paragraph: (content) => h('.paragraph', content),
  item: (content) => h('labs-tailwind-structural-element-view-v2', h('li', content)),
  code: (language, text) => h('pre', h('code', language && { class: `language-${language}` }, text)),
  citation: ({ Title }, n) => [
    h('button.citation-marker', h('span', { 'aria-label': `${n}: ${Title}` }, `${n}`)),
    n === 1 ? h('mat-icon', 'more_horiz') : [],
  ].flat(),
};
