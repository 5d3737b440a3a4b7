import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, codeBlock, counted, proseMirror, retryButton, textarea as plainEditor } from '../parts.js';

export const current = {
  editor: () => proseMirror('.tiptap'),
  composer: ({ editor, control, picker, chips, input, attach }) =>
    h('form', h('.query-bar.composer', input, chips, editor, h('.bar', button('', 'Attach', 'plus', attach), picker, control))),
  idle: () => button('', 'Enter voice mode'),
  send: (attributes) => button('[type=submit][data-testid=chat-submit]', 'Submit', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop model response', 'square', attributes),
  picker: (content) => h('button#model-select-trigger', content),
  option: () => '[role=menuitem]',
  guest: (signIn, turnedAway) =>
    turnedAway && h('.banner[data-testid=anon-paywall-sign-up-card]', 'Sign up to continue ', h('button', signIn, 'Sign up')),

  // A prompt has the same id prefix, bubble and body class as an answer.
  user: ({ key, prompt }) =>
    h(`#response-u${key}.items-end`,
      h('.message-bubble.rounded-br-lg.bubble[data-testid=user-message]', h('.response-content-markdown', prompt)),
      h('.action-buttons', button('', 'Edit'), button('', 'Copy'))),
  answer: (view) =>
    h(`#response-a${view.key}.items-start`,
      h('.message-bubble[data-testid=assistant-message]',
        h('.thinking-container.dim', view.thinking && t('Thought for 6s')),
        view.blocks.map((block) => h('.response-content-markdown', block)),
        view.error),
      h(view.last ? '.action-buttons.last-response' : '.action-buttons', view.actions && [retryButton('', 'Regenerate'), button('', 'Copy')]),
      view.finished && view.last && h('div', h('button', counted('decoy'), 'Tell me more about this'))),
  code: (language, text) => h('[data-testid=code-block]', codeBlock(language, text)),
  inlineCode: (text) => h('span.rounded-sm.font-mono', text),
};

export const textarea = {
  ...current,
  editor: () => plainEditor(`[aria-label=${t('Ask Grok anything')}]`, 'Ask anything'),
};
