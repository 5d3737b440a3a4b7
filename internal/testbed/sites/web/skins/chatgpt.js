import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, katex, proseMirror, retryButton, screenReader, textarea as plainEditor } from '../parts.js';

const common = {
  keepsDrafts: true,
  throwaway: (key) => `/c/WEB:${key}`,
  idle: () => button('', 'Start Voice'),
  guest: (signIn) => h('button.corner[data-testid=login-button]', signIn, 'Log in'),
  citation: ({ Title, URL }) => h('span[data-testid=webpage-citation-pill]', h('a[target=_blank]', { href: URL }, Title)),
};

const thought = ({ thinking, busy }) => thinking && h('button.dim[type=button]', t(busy ? 'Thinking' : 'Thought for 12s'));

const editor = () => proseMirror(`[data-composer-markdown][aria-label=${t('Ask ChatGPT')}]`);
const unit = (name, { key }, suffix) => ({ [`data-${name}-search-unit-key`]: `${key}:${suffix}` });

// A page that was open earlier stays in the document, composer and answer included.
const stalePage = () =>
  h('[data-app-shell-active-page=false][style=display:none]',
    h('[data-turn-key=stale]', h('[data-talvt-turn-state=complete]',
      h('[data-content-search-unit-key=stale:2:assistant]',
        h('[data-markdown-text-style=assistant-message]', h('p', 'An answer on a page that was left.'))))),
    h('form[data-chatgpt-composer]', editor(), button('[type=submit]', 'Send', 'arrow')));

export const current = {
  ...common,
  editor,
  frame: (main) => h('div', stalePage(), h('[data-app-shell-active-page=true][style=height:100%]', main), stalePage()),
  fileInput: `[aria-label=${t('Attach files')}]`,
  chips: '[data-composer-attachments]',
  marksUploads: true,
  composer: ({ editor, control, controls, picker, chips, input, attach }) =>
    h('form.composer[data-chatgpt-composer]', chips, editor,
      h('.bar', input, controls ?? [button('', 'Add files and more', 'plus', attach), picker], button('', 'Start dictation'), control)),
  send: (attributes) => button('[type=submit]', 'Send', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop streaming', 'square', attributes),
  picker: (content) => h('button', { 'aria-label': t('Select ChatGPT model') }, content),

  exchange: (view, turns) =>
    h('div', { 'data-turn-key': view.key },
      h('div', { 'data-talvt-turn-state': view.finished ? 'complete' : view.busy && 'in_progress' }, turns)),
  user: (view) => [
    screenReader('h4[data-conversation-role=user]', 'You said:'),
    h('div', unit('chatgpt', view, '0:user'),
      h('div', unit('content', view, '0:user'), h('.bubble[data-user-message-bubble]', view.chip, view.prompt)),
      h('.turn-action-controls', button('', 'Copy message'), button('', 'Edit message'))),
  ],
  answer: (view) =>
    h('div', unit('chatgpt', view, '2:assistant'),
      h('div', unit('content', view, '2:assistant'),
        screenReader('h4[data-conversation-role=assistant]', 'ChatGPT said:'),
        h('[data-markdown-copy=exclude]', thought(view)),
        view.blocks.map((block) => h('[data-markdown-text-style=assistant-message]', block)),
        view.product, view.error),
      view.actions && h('.turn-action-controls', button('', 'Copy'), retryButton('', 'Regenerate response'))),
  code: (language, text) =>
    h('[data-markdown-copy=code-block]',
      h('.bar[data-markdown-copy=exclude]', h('span', language), button('', 'Copy')),
      h('.cm-content', { 'data-language': language }, text.split('\n').map((line) => h('.cm-line', line || h('br'))))),
  math: (tex, display) => h(display ? 'div' : 'span', { 'data-math-source': tex }, katex(tex, display)),
};

export const textarea = {
  ...current,
  editor: () => plainEditor('#mobile-composer-prompt', 'Ask ChatGPT'),
  send: (attributes) => button('[data-composer-submit]', 'Send', 'arrow', attributes),
};

const turn = (role, position, ...content) =>
  h('section', { 'data-testid': `conversation-turn-${position}`, 'data-turn': role }, content);
const copyMessage = ({ target }) => navigator.clipboard.writeText(target.closest('section').querySelector('[data-message-author-role]').innerText);
const copyTurn = (label) => button('[data-testid=copy-turn-action-button]', label, undefined, { onclick: copyMessage });

export const earlier = {
  ...common,
  editor: () => proseMirror('#prompt-textarea'),
  fileInput: '#upload-files',
  composer: ({ editor, control, picker, chips, input, attach }) =>
    h('form.composer[data-type=unified-composer]',
      h('input#upload-photos.sr-only[type=file][accept=image/*]'), input, h('input#upload-camera.sr-only[type=file][accept=image/*]'),
      chips, h('textarea[name=prompt-textarea][style=display:none]'), editor,
      h('.bar', button('', 'Add files and more', 'plus', attach), picker, button('', 'Start dictation'), control)),
  send: (attributes) => button('#composer-submit-button[data-testid=send-button]', 'Send prompt', 'arrow', attributes),
  stop: (attributes) => button('#composer-submit-button[data-testid=stop-button]', 'Stop streaming', 'square', attributes),
  picker: (content) => h('button[data-testid=model-switcher-dropdown-button]', content),
  option: (i) => `[role=menuitem][data-testid=model-switcher-${i}]`,

  user: ({ index, prompt }) =>
    turn('user', 2 * index + 1,
      screenReader('h4', 'You said:'), h('.bubble[data-message-author-role=user]', { 'data-message-id': `user-${index}` }, prompt), h('.bar', copyTurn('Copy message'))),
  answer: (view) =>
    turn('assistant', 2 * view.index + 2,
      screenReader('h4', 'ChatGPT said:'),
      view.blocks.map((block, i) => [
        i === view.blocks.length - 1 && thought(view),
        h('[data-message-author-role=assistant]', h('.markdown.prose', block)),
      ]),
      view.error,
      view.actions && h('.bar', copyTurn('Copy response'), button('[data-testid=good-response-turn-action-button]', 'Good response'))),
  code: (language, text) =>
    h('pre',
      h('.sticky.bar', h('.font-medium', language), button('', 'Copy'), h('button[type=button]', 'Run')),
      h('pre.cm-content', h('code', text.split('\n').map((line, i) => [i > 0 && h('br'), h('span', line)])))),
};
