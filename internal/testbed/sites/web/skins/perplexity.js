import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, retryButton } from '../parts.js';

export const current = {
  needsBeforeInput: true,
  editor: () => h('#ask-input[contenteditable=true][role=textbox][data-lexical-editor=true]'),
  composer: ({ editor, control, controls, picker, chips, input, attach }) =>
    h('.composer', chips, editor,
      h('.bar', input, button('', 'Add files or tools', 'plus', attach),
        controls ?? h('[data-testid=ask-input-mode-toggle-width-wrapper]', h('button[aria-haspopup=menu]', 'Search')), picker, control)),
  idle: () => button('', 'Voice mode'),
  send: (attributes) => button('', 'Submit', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop generating response', 'square', attributes),
  picker: (content) => h('button', { 'aria-label': t('Model') }, content),

  user: ({ prompt }) => h('div', h('h1.group/query.bubble[style=font-size:1em]', prompt), button('', 'Edit query'), button('', 'Copy query')),
  // The element that once held the answer stays empty, and the answer is drawn beside it.
  answer: (view) =>
    h('.group/final-text',
      h(`#markdown-content-${view.index}`),
      view.blocks.map((block) => h('.prose.inline', block)),
      view.error,
      view.actions && h('.bar', button('', 'Copy'), retryButton('', 'Rewrite Thread'), button('', 'Helpful'))),
  code: (language, text) =>
    h('pre', h('.codeWrapper', h('div', button('', 'Copy code')), h('[data-testid=code-language-indicator]', language), h('code', text))),
  citation: ({ Title, URL }) => [h('span.citation-nbsp'), h('span.citation', { 'data-pplx-citation-url': URL }, Title)],
};
