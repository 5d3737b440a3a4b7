import { h } from '../dom.js';
import { t } from '../labels.js';
import { button, proseMirror, retryButton, screenReader } from '../parts.js';

const streaming = ({ busy, unmarked }) => (unmarked ? 'idle' : `${busy}`);
const copy = () => button('[data-testid=action-bar-copy]', 'Copy');
const actions = (view) => view.actions && h('.bar[role=group]', copy(), retryButton('[data-testid=action-bar-retry]', 'Retry'));
const responded = ({ start }) => screenReader('h2', 'Claude responded:', start);

const prompt = (view) => [
  screenReader('h2', 'You said:', view.prompt.slice(0, 30)),
  h('.bubble[data-testid=user-message]', view.prompt),
  h('.bar[role=group]', retryButton('', 'Retry'), button('', 'Edit'), copy()),
];

const common = {
  editor: () => proseMirror(`.tiptap[data-testid=chat-input][aria-label=${t('Write your prompt to Claude')}]`),
  fileInput: '[data-testid=file-upload]',
  chip: '[data-testid=file-thumbnail]',
  composer: ({ editor, control, controls, picker, chips, input, attach }) =>
    h('fieldset.composer', input, chips, editor,
      h('.bar', button('', 'Add files, connectors, and more', 'plus', attach), controls ?? picker, control)),
  idle: () => button('', 'Use voice mode'),
  picker: (content) => h('button[data-testid=model-selector-dropdown]', content),

  code: (language, text) =>
    h('[role=group]', { 'aria-label': `${language} code` },
      h('div', button('', 'Copy to clipboard')), h('.dim', language), h('div', h('pre.code-block__code', h('code', text)))),
  citation: ({ Title, URL }) => h('span.inline-flex', h('a[target=_blank]', { href: URL }, Title)),
  card: (title, open) => h('.artifact-block-cell[role=button]', open, h('div', title), h('.dim', 'Document · MD')),
  // The panel reuses an answer's classes and comes last in the document.
  panel: (title, content) => [h('h2', title), h('[data-skill-file-viewer=true]', h('.standard-markdown.font-claude-response', content))],
};

const row = (role, position, ...content) =>
  h('[data-testid=transcript-row]', { 'data-perf-row': role, 'data-index': `${position}` }, content);
const article = (position, ...content) => h('[role=article]', { 'aria-posinset': `${position + 1}` }, content);

export const current = {
  ...common,
  send: (attributes) => button('[data-testid=chat-input-send]', 'Send message', 'arrow', attributes),
  stop: (attributes) => button('[data-testid=chat-input-stop]', 'Stop response', 'square', attributes),
  user: (view) => row('human', 2 * view.index, { 'data-perf-row-streaming': 'false' }, article(2 * view.index, prompt(view))),
  answer: (view) =>
    row('assistant', 2 * view.index + 1, { 'data-perf-row-streaming': streaming(view) },
      article(2 * view.index + 1,
        responded(view),
        h('[data-testid=assistant-message]',
          view.blocks.map((block, i) => [
            i === view.blocks.length - 1 && view.thinking && h('.dim[data-cds=TurnStatus]', h('[data-cds=Prose]', h('p', view.thinking))),
            h('[data-cds=Prose]', block),
          ]),
          view.card, view.error),
        actions(view))),
};

export const earlier = {
  ...common,
  send: (attributes) => button('', 'Send message', 'arrow', attributes),
  stop: (attributes) => button('', 'Stop response', 'square', attributes),
  user: (view) => h('div', prompt(view)),
  answer: (view) =>
    h('div',
      h('div', { 'data-is-streaming': streaming(view) },
        responded(view),
        h('.font-claude-response',
          h('.grid',
            h('.row-start-1', view.thinking && [h('button.group/status.dim', view.thinking), h('span.sr-only[role=status]', view.thinking)]),
            h('.row-start-2', view.blocks.map((block) => h(view.busy ? '.progressive-markdown' : '.standard-markdown', block)))),
          view.card),
        view.error),
      actions(view)),
};
