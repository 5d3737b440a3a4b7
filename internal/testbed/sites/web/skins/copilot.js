import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, retryButton, screenReader, textarea } from '../parts.js';

export const current = {
  editor: () => textarea('#userInput[data-testid=composer-input]', 'Message Copilot'),
  fileInput: '[data-testid=composer-file-input]',
  composer: ({ editor, control, chips, input, attach }) =>
    h('.composer', input, chips, editor,
      h('.bar', button('', 'Attach files', 'plus', attach), h('button[data-testid=composer-chat-mode-smart-button]', 'Smart'), control)),
  idle: () => button('', 'Talk to Copilot'),
  send: (attributes) => button('[data-testid=submit-button]', 'Submit message', 'arrow', attributes),
  stop: (attributes) => button('[data-testid=stop-button]', 'Stop', 'square', attributes),

  user: ({ prompt }) =>
    h('[role=article]',
      screenReader('h5[data-copy=false]', 'You said'),
      h('.bubble[data-content=user-message]', prompt),
      h('[data-copy=false]', button('[data-testid=copy-user-message-button]', 'Copy message'))),
  answer: (view) =>
    h('[role=article][data-testid=ai-message]',
      screenReader('h6[data-copy=false]', 'Copilot said'),
      view.blocks.map((block) => h('.group/ai-message-item', block)),
      view.error,
      view.actions && h('.bar[data-copy=false]', button('[data-testid=copy-ai-message-button]', 'Copy message'), retryButton('', 'Regenerate'))),
  code: (language, text) =>
    h('div',
      h('.rounded-t-xl.bar', h('span.capitalize', language || 'Code'), h('button[data-copy=false]', t('Copy'))),
      h('div', h('pre', h('code', text)))),
};
